// Package dehydration is Weir's use of Postgres: every SQL statement, and the group commit.
package dehydration

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/weir-engine/weir/problem"
)

const (
	connectTimeout = 3 * time.Second
	poolSize       = 12
)

// Store is one node's access to the cluster's database. It is safe for concurrent use.
type Store struct {
	pool *pgxpool.Pool
}

// Open connects to Postgres and brings its schema up to date.
func Open(ctx context.Context, url string) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, problem.New(problem.Malformed, "bad_database_url", "the database URL cannot be read: %v", err)
	}
	config.MaxConns = poolSize
	config.ConnConfig.ConnectTimeout = connectTimeout
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("connecting to Postgres: %w", err)
	}
	if err := migrate(ctx, pool); err != nil {
		pool.Close()
		return nil, err
	}
	return &Store{pool: pool}, nil
}

// Close waits for statements in flight, and disconnects.
func (s *Store) Close() { s.pool.Close() }
