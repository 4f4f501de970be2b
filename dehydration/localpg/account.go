package localpg

import (
	"errors"
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// nobodyID is the usual id of nobody, for systems whose list of users cannot be read.
const nobodyID = 65534

// account is who runs Postgres, which refuses to run as root. The zero value is the present user.
type account struct{ credential *syscall.Credential }

// makeHome makes the server's private folder, and returns the account that owns it.
func makeHome(home string) (account, error) {
	if err := os.Mkdir(home, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return account{}, err
	}
	info, err := os.Lstat(home)
	if err != nil {
		return account{}, err
	}
	if !info.IsDir() {
		return account{}, errors.New("a file or link is in its place; move that away, or name another --data-dir")
	}
	var owner account
	if os.Geteuid() == 0 {
		// Data stays with whoever made it, even if a postgres user has been added since.
		stat := info.Sys().(*syscall.Stat_t)
		owner.credential = &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}
		if stat.Uid == 0 {
			owner.credential = unprivileged()
		}
	}
	return owner, errors.Join(os.Chmod(home, 0o700), owner.take(home))
}

func unprivileged() *syscall.Credential {
	for _, name := range []string{"postgres", "nobody"} {
		if found, err := user.Lookup(name); err == nil {
			uid, _ := strconv.Atoi(found.Uid)
			gid, _ := strconv.Atoi(found.Gid)
			return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		}
	}
	return &syscall.Credential{Uid: nobodyID, Gid: nobodyID}
}

// take makes the account the owner of a folder.
func (a account) take(dir string) error {
	if a.credential == nil {
		return nil
	}
	return os.Lchown(dir, int(a.credential.Uid), int(a.credential.Gid))
}
