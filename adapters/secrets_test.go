package adapters

import (
	"errors"
	"html"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/weir-engine/weir/domains"
	"github.com/weir-engine/weir/engine"
)

func folderOf(t *testing.T, files map[string]string) Secrets {
	t.Helper()
	dir := t.TempDir()
	for name, value := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(value), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return Secrets{Dir: dir}
}

func TestWhereSecretsAreFound(t *testing.T) {
	t.Setenv("WEIR_SECRET_EU__SHOP_API__KEY", "from the environment")
	secrets := folderOf(t, map[string]string{"eu-shop/api-key": "overridden", "eu-shop/saved": "\ufeffas saved\r\n", "saved": "no", "shared": "the node's\n"})
	for name, want := range map[string]string{"api-key": "from the environment", "saved": "as saved", "shared": "the node's", "eu-shop": ""} {
		r := Revealer{secrets: secrets, domain: "eu-shop", nodeWide: true}
		if got := r.Text("${secret:" + name + "}"); got != want || (r.Err() != nil) != (want == "") {
			t.Errorf("%s: got %q, %v", name, got, r.Err())
		}
	}
	confined := Revealer{secrets: secrets, domain: "eu-shop"}
	confined.Text("${secret:shared}")
	want := "secret shared is not set; it was looked for in WEIR_SECRET_EU__SHOP_SHARED, " + filepath.Join(secrets.Dir, "eu-shop", "shared")
	if err := confined.Err(); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestNoTwoDomainsShareAPlace(t *testing.T) {
	t.Parallel()
	owners := map[place]string{}
	for _, domain := range []string{"", "a", "A", "a-b", "a_b", "a.b", "a-", "a--b", "_a", "b", "a-b-c"} {
		r := Revealer{secrets: Secrets{Dir: "secrets"}, domain: domain, nodeWide: domain == ""}
		for _, name := range []string{"c", "b", "b-c", "b_c", "a_b", "a_c", "a-b_c"} {
			for _, p := range r.places(name) {
				if owner, taken := owners[p]; taken && owner != domain {
					t.Errorf("%v belongs to both %q and %q", p, owner, domain)
				}
				owners[p] = domain
			}
		}
	}
}

func TestRevealAndScrub(t *testing.T) {
	t.Parallel()
	const value = `Zq81 &/?#"<x>`
	secrets := folderOf(t, map[string]string{"shop/key": value, "shop/lines": "a\nb"})
	endpoint := domains.Endpoint{
		URL: "https://partner.test/${secret:key}?k=${secret:key}", Headers: map[string]string{"X-Key": "Bearer ${secret:key}"},
		UsernameToken: &domains.UsernameToken{Username: "weir", Password: "${secret:key}"},
	}
	call := Call{Endpoint: endpoint, Configured: endpoint, Version: &domains.Version{Domain: "shop"}}
	revealed, scrub, err := secrets.Reveal(call)
	if err != nil {
		t.Fatal(err)
	}
	u, err := url.Parse(revealed.URL)
	if err != nil || u.Path != "/"+value || u.Query().Get("k") != value || revealed.Headers["X-Key"] != "Bearer "+value || revealed.UsernameToken.Password != value {
		t.Errorf("got %+v, %v", revealed, err)
	}
	for _, echo := range []string{value, revealed.URL, url.QueryEscape(value), strconv.Quote(value), html.EscapeString(value), "cut off: " + value[:6]} {
		clean := scrub(engine.RemoteFault("", echo, echo))
		if shown := clean.Detail + clean.Data.String(); strings.Contains(shown, value[:4]) || !strings.Contains(shown, hidden) {
			t.Errorf("%s became %s", echo, shown)
		}
	}

	call.URL = "https://partner.test/from-a-message/${secret:key}"
	if revealed, _, err = secrets.Reveal(call); err != nil || revealed.URL != call.URL {
		t.Errorf("an address from a message became %s, %v", revealed.URL, err)
	}
	call.Headers = map[string]string{"X-Key": "${secret:lines}"}
	if _, _, err = secrets.Reveal(call); err == nil || !strings.Contains(err.Error(), "line end") {
		t.Errorf("got %v", err)
	}
}
