package dehydration

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

type plan struct {
	Node      string `json:"Node Type"`
	Table     string `json:"Relation Name"`
	Index     string `json:"Index Name"`
	IndexCond string `json:"Index Cond"`
	Plans     []plan
}

// wholeScan names a table or index that the plan reads from end to end, and that grows with the load.
func (p plan) wholeScan() string {
	small := []string{"cluster", "node", "instance_by_owner", "instance_by_wake"}
	scanned := p.Index
	if p.Node == "Seq Scan" {
		scanned = p.Table
	}
	if scanned != "" && p.IndexCond == "" && !slices.Contains(small, strings.TrimSuffix(scanned, "_pkey")) {
		return scanned
	}
	for _, child := range p.Plans {
		if scanned := child.wholeScan(); scanned != "" {
			return scanned
		}
	}
	return ""
}

// checkPlans looks at every statement that a test has sent on the dispatcher's pool. They were
// planned for empty tables, and must stay cheap on full ones.
func (b bench) checkPlans() {
	ctx := context.Background()
	for _, conn := range b.work.AcquireAllIdle(ctx) {
		defer conn.Release()
		rows, _ := conn.Query(ctx, `
			select name, statement, cardinality(parameter_types) from pg_prepared_statements
			where statement !~ 'river_job|pg_prepared'`)
		statements, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct {
			Name, Text string
			Parameters int
		}])
		b.check(err)
		for _, s := range statements {
			arguments := ""
			if s.Parameters > 0 {
				arguments = "(null" + strings.Repeat(", null", s.Parameters-1) + ")"
			}
			var text string
			b.check(conn.QueryRow(ctx, fmt.Sprintf(`explain (format json) execute %q%s`, s.Name, arguments), pgx.QueryExecModeSimpleProtocol).Scan(&text))
			var plans []struct{ Plan plan }
			b.check(json.Unmarshal([]byte(text), &plans))
			if scanned := plans[0].Plan.wholeScan(); scanned != "" {
				b.t.Errorf("this reads all of %s: %s", scanned, s.Text)
			}
		}
	}
}
