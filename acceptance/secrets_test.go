package acceptance

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weir-engine/weir/dehydration/pgtest"
)

// everyRow is all that a database holds, as text, with binary columns in hexadecimal.
func everyRow(t *testing.T, database string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), database)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	var rows string
	if err := conn.QueryRow(t.Context(), `
		select string_agg(query_to_xml(format('select t::text from %I t', tablename), false, false, '')::text, '')
		from pg_tables where schemaname = current_schema()`).Scan(&rows); err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestSecretsAreSentAndNeverKept(t *testing.T) {
	t.Parallel()
	const mark = "Zq81vv"
	var heard atomic.Value
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		said := r.Header.Get("Authorization") + " " + r.RequestURI
		if !strings.HasPrefix(r.URL.Path, "/hook") {
			heard.Store(said)
		}
		http.Error(w, "refused: "+said, http.StatusUnauthorized)
	}))
	defer echo.Close()
	dir, database, post := t.TempDir(), pgtest.Database(t), newMailServer(t)
	keep := func(name, value string) {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(value+"\n"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	keep("ops", mark+"-ops")
	n := launch(t, "serve", "--listen", "127.0.0.1:0", "--database-url", database, "--secrets-dir", dir, "--config", writeFile(t, "weir.yaml", fmt.Sprintf(`
domains: {default: {partners: {P/partner: {url: "%s/${secret:key}?k=${secret:key}", headers: {Authorization: "Bearer ${secret:key}"}}}}}
alerts:
  webhooks: {ops: {url: "%[1]s/hook/${secret:ops}"}}
  smtp: {host: 127.0.0.1, port: %d, tls: none, user: weir, password: "${secret:ops}", from: weir@example.com}`, echo.URL, post.port)))
	n.deploy("default", "p", process("P", echo.URL, invoke("work", "first"), reply("answer")))
	n.invoke("default/P/start", withID(1)).expect(t, 500, "secret key is not set", "WEIR_SECRET_DEFAULT_KEY", filepath.Join(dir, "default", "key"))

	var shown strings.Builder
	for i, value := range []string{mark + "-old", mark + "-new"} {
		keep("default/key", value)
		shown.WriteString(n.invoke("default/P/start", withID(2+i)).expect(t, 500, "(hidden)").body)
		want(t, "what the partner heard", heard.Load(), any(fmt.Sprintf("Bearer %s /%[1]s/work?k=%[1]s", value)))
	}
	n.bindToAll(parkAndTell)
	n.deploy("default", "p", process("P", echo.URL, invoke("work", "first")))
	n.accept("default/P/start", withID(4))
	want(t, "the login", post.await(t, "owner@example.com").login, "\x00weir\x00"+mark+"-ops")
	eventually(t, "both channels to fail twice", func() bool {
		return bytes.Contains(n.logged(), []byte("channel=ops attempt=2")) && bytes.Contains(n.logged(), []byte("channel=unknown@example.com attempt=2"))
	})
	paths := []string{"/recovery", "/settings", "/breakers"}
	for _, instance := range get[list[item]](n, "/instances").Items {
		paths = append(paths, "/instances/"+instance.ID, "/instances/"+instance.ID+"/audit")
	}
	for _, path := range paths {
		shown.WriteString(n.call("GET", path, "").expect(t, 200).body)
	}
	for place, text := range map[string]string{"the API": shown.String(), "the log": string(n.logged()), "the database": everyRow(t, database)} {
		if strings.Contains(text, mark) || strings.Contains(text, hex.EncodeToString([]byte(mark))) || !strings.Contains(text, "(hidden)") {
			t.Errorf("%s has a secret, or nothing that held one:\n%s", place, text)
		}
	}
}
