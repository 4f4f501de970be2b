package dehydration

import (
	"context"
	"time"
)

// AddSession stores a session, or a link that can be used once, and forgets those that have expired.
func (s *Store) AddSession(ctx context.Context, hash, tokenHash []byte, link bool, lasts time.Duration) error {
	_, err := s.pool.Exec(ctx, `
		with expired as (delete from session where expires_at < now())
		insert into session values ($1, $2, $3, now() + $4::interval)`, hash, tokenHash, link, lasts)
	return failed("storing a session", err)
}

// Session gives the hash of the token that a session stands for, or nil.
func (s *Store) Session(ctx context.Context, hash []byte) (tokenHash []byte, err error) {
	err = s.pool.QueryRow(ctx, `select (select token_hash from session where hash = $1 and not link and expires_at > now())`, hash).Scan(&tokenHash)
	return tokenHash, failed("reading a session", err)
}

// EndSession deletes a session or a link, and gives the hash of its token, or nil if it had ended.
func (s *Store) EndSession(ctx context.Context, hash []byte, link bool) (tokenHash []byte, err error) {
	err = s.pool.QueryRow(ctx, `
		with ended as (delete from session where hash = $1 and link = $2 and expires_at > now() returning token_hash)
		select (select token_hash from ended)`, hash, link).Scan(&tokenHash)
	return tokenHash, failed("ending a session", err)
}
