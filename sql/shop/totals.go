package shop

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"tidelta/sql"
)

// TotalledTables lists the tables that Totals can count.
func TotalledTables() (tables []string) {
	for _, name := range Queries.Names(sql.Statement) {
		if table, ok := strings.CutPrefix(name, "total/"); ok {
			tables = append(tables, table)
		}
	}
	return tables
}

// Totals counts a table's rows. The keys of the result are labels in a rebuild's report. Each table has its own statement, so
// that a slow count blocks the shop's DDL on only one table.
func Totals(ctx context.Context, db *sql.DB, table string) (map[string]int64, error) {
	rows, err := sql.Scanned(ctx, db, pgx.RowToMap, query("total/"+table))
	if err != nil {
		return nil, err
	}
	totals := map[string]int64{}
	for name, count := range rows[0] {
		totals[name] = count.(int64)
	}
	return totals, nil
}
