package dehydration

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weir-engine/weir/problem"
)

// failed wraps a statement's error, and passes nil through. A lost database becomes a
// problem.Unavailable, which callers may retry; anything else would fail the same way again.
func failed(doing string, err error) error {
	if err == nil {
		return nil
	}
	if _, known := errors.AsType[*problem.Problem](err); known {
		return err
	}
	if unreachable(err) {
		// The cause names hosts and users, so it goes to the log and not into the detail.
		return fmt.Errorf("%w (%s: %w)", errUnavailable, doing, err)
	}
	return fmt.Errorf("%s: %w", doing, err)
}

var errUnavailable = problem.New(problem.Unavailable, "database_unavailable",
	"Postgres cannot be reached; try again, with the same Idempotency-Key if the call had one")

func unreachable(err error) bool {
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		const stalled = "25P03"  // this node froze in a transaction, and was cut off
		const readOnly = "25006" // a standby, after a failover
		// Classes: connection exception, insufficient resources, operator intervention, system error.
		return pgErr.Code == readOnly || pgErr.Code == stalled || slices.Contains([]string{"08", "53", "57", "58"}, pgErr.Code[:2])
	}
	_, network := errors.AsType[net.Error](err)
	return network || pgconn.SafeToRetry(err) || errors.Is(err, pgconn.ErrConnClosed) ||
		errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, context.DeadlineExceeded)
}
