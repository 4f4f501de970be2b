package dehydration

import (
	"context"
	"time"
)

// Token is what is kept of an access token: never the secret itself.
type Token struct {
	Name      string
	Hash      []byte
	Role      string
	Domains   []string // nil for all
	CreatedAt time.Time
}

// AddToken stores a token, unless one has its name.
func (c *CatalogChange) AddToken(ctx context.Context, t Token) (added bool, err error) {
	tag, err := c.tx.Exec(ctx, `
		insert into token (name, hash, role, domains, created_at) values ($1, $2, $3, $4, $5)
		on conflict (name) do nothing`, t.Name, t.Hash, t.Role, t.Domains, t.CreatedAt)
	return tag.RowsAffected() == 1, failed("storing a token", err)
}

// DeleteToken removes a token, if one has that name.
func (c *CatalogChange) DeleteToken(ctx context.Context, name string) (found bool, err error) {
	tag, err := c.tx.Exec(ctx, `delete from token where name = $1`, name)
	return tag.RowsAffected() == 1, failed("deleting a token", err)
}
