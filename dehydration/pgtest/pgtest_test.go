package pgtest_test

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weir-engine/weir/dehydration/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func execute(t *testing.T, url, statement string) error {
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		return err
	}
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), statement)
	return err
}

func TestDatabasesAreSeparate(t *testing.T) {
	t.Parallel()
	for range 2 {
		if err := execute(t, pgtest.Database(t), "create table once (n int)"); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCommitsSurviveACrash(t *testing.T) {
	t.Parallel()
	server := pgtest.Server(t)
	if err := execute(t, server.URL(), "create table kept (n int)"); err != nil {
		t.Fatal(err)
	}
	server.Crash()
	if execute(t, server.URL(), "select 1") == nil {
		t.Fatal("a crashed server answered")
	}
	server.Restart()
	if err := execute(t, server.URL(), "select from kept"); err != nil {
		t.Fatal(err)
	}
}
