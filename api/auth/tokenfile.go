package auth

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// TokenFile is where a node with no WEIR_TOKEN keeps its admin token.
func TokenFile(dataDir string) string { return filepath.Join(dataDir, "token") }

// ReadToken reads the admin token of a data folder. The error wraps fs.ErrNotExist if it has none.
func ReadToken(dataDir string) (string, error) {
	data, err := os.ReadFile(TokenFile(dataDir))
	if err != nil {
		return "", fmt.Errorf("reading the admin token: %w", err)
	}
	secret := strings.TrimSpace(string(data))
	if secret == "" {
		return "", fmt.Errorf("%s is empty; delete it, and the next start makes a new admin token", TokenFile(dataDir))
	}
	return secret, nil
}

// EnsureToken gives the admin token of a data folder, making one if it has none.
func EnsureToken(dataDir string) (string, error) {
	if secret, err := ReadToken(dataDir); !errors.Is(err, fs.ErrNotExist) {
		return secret, err
	}
	if err := writeToken(dataDir); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("keeping an admin token: %w; name another --data-dir, or set WEIR_TOKEN", err)
	}
	return ReadToken(dataDir)
}

// writeToken links a finished file into place, so that neither a crash nor a race leaves half a token, or two.
func writeToken(dataDir string) error {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dataDir, ".token-") // mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = fmt.Fprintln(draft, newSecret())
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Link(draft.Name(), TokenFile(dataDir))
}
