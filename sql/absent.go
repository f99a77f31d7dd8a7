package sql

import (
	"context"
	"log/slog"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"
)

// standIns names the tables of ours that documents are built from. Each has a file under
// queries/absent that gives the columns that are read.
func standIns() (tables []string) {
	files, _ := queryFiles.ReadDir("queries/absent") // embedded
	for _, file := range files {
		tables = append(tables, strings.TrimSuffix(file.Name(), ".sql"))
	}
	return tables
}

// ForReading returns the database for a command that must also work before the first `run`, or
// with a role that cannot read our schema. To its snapshots, those tables are then empty.
func (db *DB) ForReading(ctx context.Context) (*DB, error) {
	readable, err := one(ctx, db, pgx.RowTo[*bool], "installation/readable", standIns())
	if err != nil || readable != nil && *readable {
		return db, err
	}
	if readable != nil {
		slog.Warn("the role cannot read the schema tidelta, so pushed categories and extracted text are left out")
	}
	without := *db
	without.schemaAbsent = true
	return &without, nil
}

// withStandIns rewrites a SELECT to read empty tables in place of ours. A temporary table would
// need a right that a read-only role lacks.
func withStandIns(text string) string {
	var empty []string
	for _, table := range standIns() {
		if ours := regexp.MustCompile(`\btidelta\.` + table + `\b`); ours.MatchString(text) {
			text = ours.ReplaceAllString(text, table)
			empty = append(empty, table+" AS NOT MATERIALIZED ("+query("absent/"+table)+" WHERE false)")
		}
	}
	if len(empty) == 0 {
		return text
	}
	return "WITH " + strings.Join(empty, ", ") + " SELECT * FROM (" + text + "\n) whole"
}
