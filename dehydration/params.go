package dehydration

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// Digest condenses its parts to 16 bytes, which index well however long the parts are.
func Digest(parts ...string) uuid.UUID {
	h := sha256.New()
	var scratch [sha256.Size]byte
	for _, part := range parts {
		h.Write(binary.AppendUvarint(scratch[:0], uint64(len(part))))
		_, _ = io.WriteString(h, part) // a hash cannot fail
	}
	return uuid.UUID(h.Sum(scratch[:0]))
}

// pluck makes one array parameter of a multi-row statement.
func pluck[Row, Field any](rows []Row, field func(Row) Field) []Field {
	out := make([]Field, len(rows))
	for i := range rows {
		out[i] = field(rows[i])
	}
	return out
}

// located joins the target of an update or delete to rows named u, which each pick one of its rows
// by the condition. A plain join would let the planner put the table on the outside while it
// believes it empty, and that plan reads the whole table once it is not.
func located(table, rows, condition string) string {
	return `(select u.*, (select ctid from ` + table + ` where ` + condition + `) row_at from ` + rows + ` offset 0) u
		where ` + table + `.ctid = u.row_at`
}

// pgUUID passes id in binary, where pgx would use its text. The zero id is NULL.
func pgUUID(id uuid.UUID) pgtype.UUID { return pgtype.UUID{Bytes: id, Valid: id != uuid.Nil} }

func pgTime(t time.Time) pgtype.Timestamptz { return pgtype.Timestamptz{Time: t, Valid: !t.IsZero()} }

// pgList is an array of numbers or ids as text, since unnest cannot give each row an array. None is NULL.
func pgList[T int64 | uuid.UUID](items []T) pgtype.Text {
	if len(items) == 0 {
		return pgtype.Text{}
	}
	return pgtype.Text{String: "{" + strings.Join(pluck(items, func(item T) string { return fmt.Sprint(item) }), ",") + "}", Valid: true}
}

// scanID reads a uuid in binary, and NULL as the zero id.
type scanID uuid.UUID

func (id *scanID) ScanUUID(v pgtype.UUID) error {
	*id = v.Bytes
	return nil
}

// scanTime reads NULL as the zero time.
type scanTime time.Time

func (t *scanTime) ScanTimestamptz(v pgtype.Timestamptz) error {
	*t = scanTime(v.Time.UTC())
	return nil
}

func toIDs(raw []scanID) []uuid.UUID {
	return pluck(raw, func(id scanID) uuid.UUID { return uuid.UUID(id) })
}

// countsOf reads rows of a key and its count.
func countsOf[K comparable, N int | int64](rows pgx.Rows, doing string) (map[K]N, error) {
	counts := map[K]N{}
	var key K
	var count N
	_, err := pgx.ForEachRow(rows, []any{&key, &count}, func() error {
		counts[key] = count
		return nil
	})
	return counts, failed(doing, err)
}

// collect appends the rows of a queued query to out.
func collect[T any](query *pgx.QueuedQuery, out *[]T, scan pgx.RowToFunc[T]) {
	query.Query(func(rows pgx.Rows) (err error) {
		*out, err = pgx.AppendRows(*out, rows, scan)
		return err
	})
}

// storable makes words from a partner or an operator fit a text column.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
