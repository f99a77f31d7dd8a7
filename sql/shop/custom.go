package shop

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"tidelta/sql"
)

// Watch is a table that a custom query depends on. A "-- capture:" comment in the query's file names the table,
// so that it gets capture triggers.
type Watch struct {
	Table, Column string // Table may be prefixed with a schema
	Subject       Subject
	Line          int // the line in the query's file that names this table
}

// Report describes what the table's capture trigger writes to the outbox when a row changes.
func (w Watch) Report() Report { return Report{w.Subject, pgx.Identifier{w.Column}.Sanitize()} }

// BareName is a table's name without its schema.
func BareName(table string) string { return table[strings.LastIndex(table, ".")+1:] }

// QuoteTable quotes a table's name for SQL. A name without a schema is qualified with the given schema, if there is one.
func QuoteTable(schema, table string) string {
	name := pgx.Identifier(strings.Split(table, "."))
	if len(name) == 1 && schema != "" {
		name = pgx.Identifier{schema, table}
	}
	return name.Sanitize()
}

const (
	// customParts is how many parts a failed batch is split into. Halving would take more attempts, and each may be slow.
	customParts = 8
	// maxOverruns limits how long a slow query delays a batch. After this many timeouts, the remaining ids fail untried.
	maxOverruns = 5
)

// CustomQuery is a shop's own SELECT, which adds fields to documents.
type CustomQuery struct {
	Name, File, Text string
	TimeLimit        time.Duration
	Watches          []Watch
}

// CustomRow is a row of a CustomQuery.
type CustomRow struct {
	ID              int64
	Language, Store *int64   // nil means every language or store
	Values          []string // the JSON of each column
}

// CustomResult is what a CustomQuery returned for a batch of ids.
type CustomResult struct {
	Columns  []CustomColumn
	Rows     []CustomRow
	Failures map[int64]error // the ids for which the query fails or times out
}

// ReadCustom runs a custom query for a batch of ids. If the query fails, smaller parts are retried to find the ids at fault.
func ReadCustom(ctx context.Context, s *sql.Snapshot, q CustomQuery, ids []int64) (CustomResult, error) {
	start := time.Now()
	shape, err := describeCustom(ctx, s, q)
	if err != nil {
		return CustomResult{}, err
	}
	r := customRead{Snapshot: s, query: q, text: Queries.Render("custom/read", shape).Text}
	r.Columns, r.Failures = shape.Columns, map[int64]error{}
	err = r.read(ctx, ids)
	s.Timings = append(s.Timings, sql.Timing{Query: "custom/" + q.Name, Execution: time.Since(start)})
	return r.CustomResult, err
}

type customRead struct {
	*sql.Snapshot
	CustomResult
	query    CustomQuery
	text     string
	overruns int
}

func (r *customRead) read(ctx context.Context, ids []int64) error {
	tooSlow := fmt.Errorf("%s: the query took longer than %s", r.query.File, r.query.TimeLimit)
	if r.overruns == maxOverruns {
		r.fail(ids, fmt.Errorf("%w for others in the batch, which left no time for this one", tooSlow))
		return nil
	}
	err := guarded(ctx, r.Snapshot, r.query, func(ctx context.Context) error {
		// Use no prepared statement: PostgreSQL then plans for these exact ids, and ALTER TABLE cannot break a cached statement.
		rows, _ := r.Conn().Query(ctx, r.text, pgx.QueryExecModeDescribeExec, ids) // CollectRows returns the error
		found, err := pgx.CollectRows(rows, sql.Metered(r.Snapshot, pgx.RowToStructByName[CustomRow]))
		r.Rows = append(r.Rows, found...)
		return err
	})
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sql.ErrTooLarge): // the result is too large; no single id is at fault, so the caller must split the batch
		return sql.Describe(r.query.File, err)
	case sql.IsTimeout(err) && ctx.Err() == nil:
		r.overruns++
		err = tooSlow
	case failsOnRows(err) && len(ids) > 0:
		err = fmt.Errorf("%s: %w", r.query.File, err)
	default:
		return sql.Describe(r.query.File, err)
	}
	if len(ids) <= 1 {
		r.fail(ids, err)
		return nil
	}
	// Read the parts in random order. Otherwise every retry of the batch would hit maxOverruns and skip the same ids.
	parts := slices.Collect(slices.Chunk(ids, (len(ids)+customParts-1)/customParts))
	for _, i := range rand.Perm(len(parts)) {
		if err := r.read(ctx, parts[i]); err != nil {
			return err
		}
	}
	return nil
}

func (r *customRead) fail(ids []int64, err error) {
	for _, id := range ids {
		r.Failures[id] = err
	}
}

// failsOnRows reports whether err was caused by particular rows, so that the query may succeed for other ids. That covers data
// errors, a subquery that returns several rows, an attempt to write, and an exception raised in a function.
func failsOnRows(err error) bool {
	return sql.IsDataError(err) || slices.ContainsFunc([]string{"21", "25006", "2F", "38", "39", "P0"}, func(class string) bool {
		return strings.HasPrefix(sql.Code(err), class)
	})
}

// The guarded function runs the callback under the query's time limit. It sets a savepoint, so that a failed query does not
// abort the batch's transaction.
func guarded(ctx context.Context, s *sql.Snapshot, q CustomQuery, run func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, sql.CallTimeout)
	defer cancel()
	if _, err := s.Conn().Exec(ctx, Queries.Render("custom/begin", q.TimeLimit.Milliseconds()).Text); err != nil {
		return err
	}
	err := run(ctx)
	if _, lost := s.Conn().Exec(ctx, query("custom/end").Text); lost != nil {
		return errors.Join(lost, err)
	}
	return err
}
