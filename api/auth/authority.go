// Package auth says who is calling and what they may do.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/domains"
	"github.com/weir-engine/weir/problem"
)

// secretPrefix marks the tokens that Weir makes, for people and for secret scanners.
const secretPrefix = "weir_"

// digest is a token's hash. Tokens are random, so a fast hash with no salt gives nothing away,
// and the time that a look-up takes tells nothing about a secret.
type digest = [sha256.Size]byte

var errUnknownToken = problem.New(problem.Unauthenticated, "unknown_token",
	"the token is unknown or has been revoked; ask an admin for another")

// Authority checks, makes and revokes tokens. It is safe for concurrent use.
type Authority struct {
	catalog    *domains.Catalog
	principals atomic.Pointer[map[digest]*Principal]
}

// New follows the catalog's tokens. adminSecret, unless empty, is an admin token of this node alone.
func New(catalog *domains.Catalog, adminSecret string) *Authority {
	a := &Authority{catalog: catalog}
	catalog.OnChange(func(view *domains.View) {
		principals := map[digest]*Principal{}
		for _, token := range view.Tokens {
			principals[digest(token.Hash)] = &Principal{Name: token.Name, Role: Role(token.Role), Domains: token.Domains}
		}
		// A header cannot carry the line end that a mounted secret often has.
		if secret := strings.TrimSpace(adminSecret); secret != "" {
			principals[hash(secret)] = &Principal{Name: "(node admin)", Role: Admin}
		}
		a.principals.Store(&principals)
	})
	return a
}

func hash(secret string) digest {
	var onStack [64]byte
	return sha256.Sum256(append(onStack[:0], secret...))
}

func newSecret() string { return secretPrefix + rand.Text() }

// Authenticate finds whose secret it is. A known one costs no I/O and no allocation.
func (a *Authority) Authenticate(ctx context.Context, secret string) (*Principal, error) {
	key := hash(secret)
	principal := (*a.principals.Load())[key]
	if principal == nil && strings.HasPrefix(secret, secretPrefix) { // another node may just have made it
		if err := a.catalog.Refresh(ctx); err != nil {
			return nil, err
		}
		principal = (*a.principals.Load())[key]
	}
	if principal == nil {
		return nil, errUnknownToken
	}
	return principal, nil
}

// Grant describes a token to make.
type Grant struct {
	Name    string   `json:"name"`
	Role    Role     `json:"role" enum:"admin,operator,invoker,viewer"`
	Domains []string `json:"domains,omitempty" maxItems:"1000" doc:"The domains that it is for; all, if there are none"`
}

// Token is a token without its secret.
type Token struct {
	Grant
	CreatedAt time.Time `json:"createdAt"`
}

// Issued is a new token, with the secret that is never shown again.
type Issued struct {
	Token
	Secret string `json:"token" doc:"Shown only this once"`
}

// Issue makes a token. Its domains need not exist yet.
func (a *Authority) Issue(ctx context.Context, grant Grant) (Issued, error) {
	if err := grant.check(); err != nil {
		return Issued{}, err
	}
	grant.Domains = slices.Compact(slices.Sorted(slices.Values(grant.Domains))) // nil if there are none
	issued := Issued{Token: Token{Grant: grant, CreatedAt: time.Now().UTC().Truncate(time.Second)}, Secret: newSecret()}
	key := hash(issued.Secret)
	return issued, a.catalog.Change(ctx, func(tx *dehydration.CatalogChange) error {
		added, err := tx.AddToken(ctx, dehydration.Token{
			Name: grant.Name, Hash: key[:], Role: string(grant.Role), Domains: grant.Domains, CreatedAt: issued.CreatedAt,
		})
		if err == nil && !added {
			return problem.New(problem.Conflict, "token_name_taken", "there is already a token %q; revoke it, or choose another name", grant.Name)
		}
		return err
	})
}

func (g Grant) check() error {
	if !slices.Contains(grants[Discover].roles, g.Role) {
		return problem.New(problem.Invalid, "unknown_role", "there is no role %q; give %s", g.Role, Discover)
	}
	for _, domain := range g.Domains {
		if err := domains.CheckName("domain", domain); err != nil {
			return err
		}
	}
	return domains.CheckName("token", g.Name)
}

// Revoke ends a token: on this node before it returns, and on the others at their next refresh.
func (a *Authority) Revoke(ctx context.Context, name string) error {
	return a.catalog.Change(ctx, func(tx *dehydration.CatalogChange) error {
		found, err := tx.DeleteToken(ctx, name)
		if err == nil && !found {
			return problem.New(problem.NotFound, "unknown_token_name", "there is no token %q; list the tokens to see their names", name)
		}
		return err
	})
}

// Tokens lists the cluster's tokens, in the order of their names.
func (a *Authority) Tokens(ctx context.Context) ([]Token, error) {
	if err := a.catalog.Refresh(ctx); err != nil {
		return nil, err
	}
	tokens := []Token{}
	for _, t := range a.catalog.Current().Tokens {
		tokens = append(tokens, Token{Grant: Grant{Name: t.Name, Role: Role(t.Role), Domains: t.Domains}, CreatedAt: t.CreatedAt.UTC()})
	}
	return tokens, nil
}
