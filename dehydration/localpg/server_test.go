package localpg

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
	"github.com/jackc/pgx/v5"

	"github.com/weir-engine/weir/problem"
)

// nodeVariable makes the test binary act as a node with the data folder that it names.
const nodeVariable = "LOCALPG_TEST_NODE"

func TestMain(m *testing.M) {
	dir := os.Getenv(nodeVariable)
	if dir == "" {
		m.Run()
		return
	}
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt)
	server, err := Start(context.Background(), dir)
	if err != nil {
		panic(err)
	}
	fmt.Println(server.URL())
	go func() { fmt.Println(<-interrupted) }()
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func start(t *testing.T, dir string) *Server {
	t.Helper()
	server, err := Start(t.Context(), dir)
	must(t, err)
	t.Cleanup(func() { must(t, server.Stop()) })
	return server
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ask(t *testing.T, url, query string) (answer string, err error) {
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		return "", err
	}
	defer conn.Close(t.Context())
	return answer, conn.QueryRow(t.Context(), query).Scan(&answer)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			t.Fatal("never happened: ", what)
		}
	}
}

const startTime = "select pg_postmaster_start_time()::text"

func TestAwkwardFolderIsPrivateDurableAndExclusive(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "my data, 'quoted'", strings.Repeat("long", 40))
	// What an initdb that was killed leaves.
	must(t, os.MkdirAll(filepath.Join(dir, homeName, unreadyName, "base"), 0o755))
	server := start(t, dir)

	got, err := ask(t, server.URL(),
		"select concat_ws('|', current_setting('listen_addresses'), current_setting('fsync'), current_setting('synchronous_commit'))")
	if must(t, err); got != "|on|on" {
		t.Errorf("listen_addresses|fsync|synchronous_commit = %q", got)
	}
	for _, private := range []string{dir + "/" + homeName, server.cluster.spareDir} {
		info, err := os.Stat(private)
		if must(t, err); info.Mode().Perm() != 0o700 {
			t.Errorf("%s has mode %v", private, info.Mode())
		}
	}
	if _, err := Start(t.Context(), dir); !problem.Is(err, problem.Conflict) {
		t.Errorf("a second node got %v", err)
	}

	before, err := ask(t, server.URL(), startTime)
	must(t, err)
	recorded, err := os.ReadFile(filepath.Join(dir, lockName))
	must(t, err)
	pid, err := strconv.Atoi(string(recorded))
	must(t, err)
	must(t, syscall.Kill(pid, syscall.SIGKILL))
	eventually(t, "a killed server is restarted", func() bool {
		after, err := ask(t, server.URL(), startTime)
		return err == nil && after != before
	})
}

func TestServerFollowsItsNode(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	runNode := func() (*exec.Cmd, *bufio.Scanner) {
		node := exec.CommandContext(t.Context(), os.Args[0])
		node.Env = append(os.Environ(), nodeVariable+"="+dir)
		node.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		node.Stderr = os.Stderr
		_, err := node.StdinPipe()
		must(t, err)
		out, err := node.StdoutPipe()
		must(t, err)
		must(t, node.Start())
		t.Cleanup(func() { _ = node.Wait() })
		lines := bufio.NewScanner(out)
		if !lines.Scan() {
			t.Fatal("the node did not start")
		}
		return node, lines
	}

	node, lines := runNode()
	url := lines.Text()
	before, err := ask(t, url, startTime)
	must(t, err)
	must(t, syscall.Kill(-node.Process.Pid, syscall.SIGINT)) // as a terminal's Ctrl-C does
	lines.Scan()
	if after, err := ask(t, url, startTime); err != nil || after != before {
		t.Fatalf("Ctrl-C reached Postgres: started %s, then %s, %v", before, after, err)
	}

	must(t, node.Process.Kill())
	node, _ = runNode() // with no wait for the old server to go
	must(t, node.Process.Kill())
	eventually(t, "the server ends with its node", func() bool {
		_, err := os.Stat(filepath.Join(dir, homeName, pidFileName))
		return err != nil
	})
}

func TestChoiceOfBinaries(t *testing.T) {
	t.Parallel()
	found := []installation{{"/13", 13}, {"/16", 16}, {"/14", 14}}
	offline := func(embedded.PostgresVersion) (string, error) { return "", errors.New("no network") }
	online := func(v embedded.PostgresVersion) (string, error) { return "/fetched/" + string(v), nil }
	for _, c := range []struct {
		major int
		found []installation
		fetch func(embedded.PostgresVersion) (string, error)
		want  string
	}{
		{0, found, offline, "/16"},
		{14, found, offline, "/14"},
		{15, found, online, "/fetched/15."},
		{15, found, offline, "made with Postgres 15, which is not installed, and it could not be downloaded (no network); install it (apt install postgresql-15"},
		{0, found[:1], offline, "no Postgres 14 or later is installed"},
	} {
		bin, err := choose(c.major, c.found, c.fetch)
		if got := fmt.Sprint(bin, err); !strings.Contains(got, c.want) {
			t.Errorf("major %d: got %s, want %s", c.major, got, c.want)
		}
	}
}
