// Package pgtest gives tests a real Postgres.
package pgtest

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weir-engine/weir/dehydration/localpg"
)

// shared is the test binary's one server.
var shared struct {
	inMain    bool
	start     sync.Once
	dir       string
	cluster   *localpg.Cluster
	err       error
	databases atomic.Int64
}

// Main runs the tests, and then removes the server that Database started. Call it from TestMain.
func Main(m *testing.M) {
	shared.inMain = true
	m.Run()
	if shared.cluster != nil {
		shared.cluster.Crash() // nothing is worth a checkpoint
		if err := shared.cluster.Close(); err != nil {
			log.Print(err)
		}
	}
	if err := os.RemoveAll(shared.dir); err != nil {
		log.Print(err)
	}
}

// Database gives the URL of a new, empty database, which is dropped when the test ends.
func Database(t testing.TB) string {
	t.Helper()
	if !shared.inMain {
		t.Fatal("pgtest.Database needs: func TestMain(m *testing.M) { pgtest.Main(m) }")
	}
	shared.start.Do(func() {
		if shared.dir, shared.err = os.MkdirTemp("", "weir-test-"); shared.err == nil {
			shared.cluster, shared.err = localpg.Open(context.Background(), shared.dir, localpg.Options{Scratch: true})
		}
	})
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	name := fmt.Sprint("test", shared.databases.Add(1))
	administer(t, "create database "+name)
	t.Cleanup(func() { administer(t, "drop database "+name+" with (force)") })
	return strings.Replace(shared.cluster.URL(), "/postgres?", "/"+name+"?", 1)
}

func administer(t testing.TB, statement string) {
	t.Helper()
	ctx := context.Background() // the test's own has ended by the time of clean-up
	conn, err := pgx.Connect(ctx, shared.cluster.URL())
	if err == nil {
		defer conn.Close(ctx)
		_, err = conn.Exec(ctx, statement)
	}
	if err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
}

// Own is a server that one test has to itself, and so may crash.
type Own struct {
	t       testing.TB
	cluster *localpg.Cluster
}

// Server starts a server that is removed when the test ends.
func Server(t testing.TB) *Own {
	t.Helper()
	cluster, err := localpg.Open(t.Context(), t.TempDir(), localpg.Options{Scratch: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := cluster.Close(); err != nil {
			t.Error(err)
		}
	})
	return &Own{t: t, cluster: cluster}
}

// URL is that of the server's one database. It is the same after Restart.
func (o *Own) URL() string { return o.cluster.URL() }

// Crash stops the server at once. What was committed is there after Restart.
func (o *Own) Crash() { o.cluster.Crash() }

// Restart starts the server again, after a crash if it was running, and returns when it takes connections.
func (o *Own) Restart() {
	o.t.Helper()
	o.Crash()
	if err := o.cluster.Run(o.t.Context()); err != nil {
		o.t.Fatal(err)
	}
}
