package index

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"tidelta/internal/event"
	"tidelta/internal/index/extensions"
	"tidelta/internal/retry"
	"tidelta/internal/search"
	"tidelta/sql"
	"tidelta/sql/shop"
)

// customLeaves maps a custom column's SQL type to the name of a field mapping in leaves.json.
var customLeaves = map[shop.CustomType]string{
	shop.CustomText: "any_text", shop.CustomInteger: "whole_number", shop.CustomDecimal: "number", shop.CustomFloat: "number",
	shop.CustomBoolean: "flag", shop.CustomDate: "date", shop.CustomTimestamp: "date", shop.CustomJSON: "source",
}

// A custom is the result of one custom-field query for a batch.
type custom struct {
	name     string
	columns  []shop.CustomColumn
	fields   []search.Field
	rows     map[int64][]shop.CustomRow
	failures map[int64]error
}

func (b *Builder) readCustom(ctx context.Context, snap *sql.Snapshot, kind event.Kind, ids []int64) ([]custom, error) {
	var all []custom
	for _, query := range b.options.Extensions.Queries[kind] {
		result, err := shop.ReadCustom(ctx, snap, query.CustomQuery, ids)
		if err != nil {
			return nil, err
		}
		all = append(all, newCustom(query, result))
	}
	return all, nil
}

func newCustom(query extensions.Query, result shop.CustomResult) custom {
	c := custom{name: query.Name, columns: result.Columns, rows: map[int64][]shop.CustomRow{}, failures: result.Failures}
	if !query.Ordered { // sort the rows, or `tidelta verify` would report a difference whenever their order changed
		slices.SortFunc(result.Rows, func(a, b shop.CustomRow) int { return slices.Compare(a.Values, b.Values) })
	}
	for _, row := range result.Rows {
		for i, value := range row.Values {
			row.Values[i] = strings.ToValidUTF8(value, "\uFFFD") // values are raw JSON, so the encoder would not fix invalid UTF-8
		}
		c.rows[row.ID] = append(c.rows[row.ID], row)
	}
	for _, column := range c.columns {
		c.fields = append(c.fields, search.CustomField(c.name+"."+column.Name, customLeaves[column.Type]))
	}
	return c
}

// The values method returns a document's custom fields. If the query returned several rows for the document, each field is a
// list with one value per row, including nulls.
func (c custom) values(id, store, language int64) map[string]any {
	rows := slices.DeleteFunc(slices.Clone(c.rows[id]), func(row shop.CustomRow) bool {
		return row.Store != nil && *row.Store != store || row.Language != nil && *row.Language != language
	})
	values := map[string]any{}
	for i, column := range c.columns {
		list, present := make([]json.RawMessage, len(rows)), false
		for j, row := range rows {
			list[j] = json.RawMessage(row.Values[i])
			present = present || row.Values[i] != "null"
		}
		if present && len(list) == 1 {
			values[column.Name] = list[0]
		} else if present {
			values[column.Name] = list
		}
	}
	return values
}

func (w *writer) customPart(position int, source int64) *part {
	p, language := &w.custom, w.viewAt(position).Language.ID
	p.reset()
	members := map[string]map[string]any{}
	for _, c := range w.batch.custom {
		p.err = c.failures[source]
		if p.err != nil {
			return p
		}
		if values := c.values(source, w.store.ID, language); len(values) > 0 {
			members[c.name] = values
			p.fields = append(p.fields, c.fields...)
		}
	}
	if len(members) > 0 {
		w.encode(p, map[string]any{"custom": members})
	}
	return p
}

// CheckCustom tries each custom query on the database. A mistake in a query is a fatal error.
func (b *Builder) CheckCustom(ctx context.Context, db *sql.DB) error {
	var mistakes []error
	for _, query := range b.options.Extensions.CustomQueries() {
		err := db.WithSnapshot(ctx, func(snap *sql.Snapshot) error { return shop.CheckCustom(ctx, snap, query) })
		if errors.As(err, new(*shop.FileError)) {
			mistakes = append(mistakes, err)
		} else if err != nil {
			return err
		}
	}
	if len(mistakes) > 0 {
		return retry.Fatal(errors.Join(mistakes...))
	}
	return nil
}

// CustomColumns lists the names and types of a kind's custom fields. If the list changes, the index is rebuilt.
func (b *Builder) CustomColumns(ctx context.Context, db *sql.DB, kind event.Kind) (string, error) {
	if len(b.options.Extensions.Queries[kind]) == 0 {
		return "", nil
	}
	var columns []string
	err := db.WithSnapshot(ctx, func(snap *sql.Snapshot) error {
		files, err := b.readCustom(ctx, snap, kind, []int64{})
		columns = nil
		for _, file := range files {
			for _, column := range file.columns {
				columns = append(columns, fmt.Sprintf("%s.%s:%s:%t", file.name, column.Name, column.Type, column.Array))
			}
		}
		return err
	})
	return strings.Join(columns, " "), err
}

// WithoutExtensions returns a builder that ignores the shop's custom fields, index settings and mappings.
func (b *Builder) WithoutExtensions() *Builder {
	plain := *b
	plain.options.Extensions = extensions.Set{}
	return &plain
}
