package dehydration

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// FaultFile is a domain's fault policies, or its bindings.
type FaultFile struct {
	Domain, Name string
	Content      []byte
	Override     bool // the domain's policies are asked before its bundles' own
}

const selectFaultFiles = `select domain, name, content, override from fault_file `

// FaultFiles are a domain's files, as the change has left them so far.
func (c *CatalogChange) FaultFiles(ctx context.Context, domain string) ([]FaultFile, error) {
	rows, _ := c.tx.Query(ctx, selectFaultFiles+`where domain = $1`, domain) // CollectRows gives the error
	files, err := pgx.CollectRows(rows, pgx.RowToStructByPos[FaultFile])
	return files, failed("reading the fault policies", err)
}

// SaveFaultFile replaces a file or, if it has no Content, deletes it.
func (c *CatalogChange) SaveFaultFile(ctx context.Context, f FaultFile) error {
	_, err := c.tx.Exec(ctx, `delete from fault_file where domain = $1 and name = $2`, f.Domain, f.Name)
	if err == nil && f.Content != nil {
		_, err = c.tx.Exec(ctx, `insert into fault_file values ($1, $2, $3, $4)`, f.Domain, f.Name, f.Content, f.Override)
	}
	return failed("saving the fault policies", err)
}
