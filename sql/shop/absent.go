package shop

import (
	"context"
	"log/slog"
	"regexp"
	"strings"

	"tidelta/sql"
)

// standIns names the tables of ours that documents are built from. Each has a query in absent.sql
// that gives the columns that are read.
func standIns() (tables []string) {
	for _, name := range Queries.Names(sql.Statement) {
		if table, ok := strings.CutPrefix(name, "absent/"); ok {
			tables = append(tables, table)
		}
	}
	return tables
}

// ForReading returns the database for a command that must also work before the first `run`, or
// with a role that cannot read our schema. To its snapshots, those tables are then empty.
func ForReading(ctx context.Context, db *sql.DB) (*sql.DB, error) {
	readable, err := sql.Value[*bool](ctx, db, query("doctor/ours_readable"), standIns())
	if err != nil || readable != nil && *readable {
		return db, err
	}
	if readable != nil {
		slog.Warn("the role cannot read the schema tidelta, so pushed categories and extracted text are left out")
	}
	return db.Rewriting(withStandIns), nil
}

// withStandIns rewrites a SELECT to read empty tables in place of ours. A temporary table would
// need a right that a read-only role lacks.
func withStandIns(text string) string {
	var empty []string
	for _, table := range standIns() {
		if ours := regexp.MustCompile(`\btidelta\.` + table + `\b`); ours.MatchString(text) {
			text = ours.ReplaceAllString(text, table)
			empty = append(empty, table+" AS NOT MATERIALIZED ("+query("absent/"+table).Text+" WHERE false)")
		}
	}
	if len(empty) == 0 {
		return text
	}
	return "WITH " + strings.Join(empty, ", ") + " SELECT * FROM (" + text + "\n) whole"
}
