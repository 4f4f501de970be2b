package auth_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/weir-engine/weir/api/auth"
	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/dehydration/pgtest"
	"github.com/weir-engine/weir/domains"
	"github.com/weir-engine/weir/problem"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTokensAcrossNodes(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	store := must(dehydration.Open(ctx, pgtest.Database(t)))
	defer store.Close()
	farCatalog := must(domains.Open(ctx, store))
	near, far := auth.New(must(domains.Open(ctx, store)), "from-the-environment\n"), auth.New(farCatalog, "")
	refused := func(a *auth.Authority, secret string) {
		t.Helper()
		if _, err := a.Authenticate(ctx, secret); !problem.Is(err, problem.Unauthenticated) {
			t.Errorf("%q got %v", secret, err)
		}
	}
	refused(far, "from-the-environment")
	refused(far, "")

	issued := must(near.Issue(ctx, auth.Grant{Name: "shop", Role: auth.Invoker, Domains: []string{"orders"}}))
	if caller := must(far.Authenticate(ctx, issued.Secret)); caller.Name != "shop" || !caller.Sees("orders") || caller.Sees("default") {
		t.Errorf("the other node knows it as %+v", caller)
	}
	if stored := farCatalog.Current().Tokens[0].Hash; strings.Contains(string(stored), issued.Secret[5:]) {
		t.Error("the secret is stored")
	}
	for kind, grant := range map[problem.Kind]auth.Grant{
		problem.Conflict: {Name: "shop", Role: auth.Viewer},
		problem.Invalid:  {Name: "root", Role: "root"},
	} {
		if _, err := near.Issue(ctx, grant); !problem.Is(err, kind) {
			t.Errorf("%+v got %v", grant, err)
		}
	}

	if err := errors.Join(near.Revoke(ctx, "shop"), farCatalog.Refresh(ctx)); err != nil {
		t.Fatal(err)
	}
	refused(near, issued.Secret)
	refused(far, issued.Secret)

	everywhere := must(near.Issue(ctx, auth.Grant{Name: "all", Role: auth.Admin, Domains: []string{}}))
	store.Close() // a known token needs no database
	for _, secret := range []string{everywhere.Secret, "from-the-environment"} {
		if err := must(near.Authenticate(ctx, secret)).Can(auth.Administer); err != nil {
			t.Error(err)
		}
	}
}

func TestTokenFileIsMadeOnceAndPrivate(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "new")
	if _, err := auth.ReadToken(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("before the first start: %v", err)
	}
	var secrets [4]string
	var group sync.WaitGroup
	for i := range secrets {
		group.Go(func() { secrets[i] = must(auth.EnsureToken(dir)) })
	}
	group.Wait()
	if kept := must(auth.ReadToken(dir)); secrets != [4]string{kept, kept, kept, kept} {
		t.Errorf("got %v, and the file has %s", secrets, kept)
	}
	if mode := must(os.Stat(auth.TokenFile(dir))).Mode(); mode != 0o600 {
		t.Errorf("its mode is %v", mode)
	}
}
