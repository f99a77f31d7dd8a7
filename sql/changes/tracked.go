package changes

import (
	"fmt"
	"hash/fnv"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"tidelta/sql/shop"
)

// Tracked says which columns of a table to check for changes, and which Subject and Key to report when a row changes. It is
// shared by capture, the sweep and the mirror. The SQL that uses it is in queries/tracked.sql.
//
// The mirror compares a row's old and new values. Capture and the sweep compare digests instead. A key's digest is the sum of
// the hashes of the rows with that key, so it can be updated by adding new rows' hashes and subtracting old ones.
type Tracked struct {
	ID        int64        `json:"id"`
	Table     string       `json:"name"`      // the name as declared, including the schema if it has one
	Relations []string     `json:"relations"` // the table's quoted SQL name, in lower case and in upper case
	Optional  bool         `json:"optional"`
	Subject   shop.Subject `json:"subject"`
	Key       string       `json:"key"` // SQL that gives the key to report for a changed row; see shop.Report
	// Changed is the table name to put in change events, so that consumers can skip the dependents that the table cannot affect.
	// It is empty for custom fields, since they can affect any document.
	Changed string `json:"changed,omitempty"`

	// Columns lists the columns to read, each as "name:type". The type "custom" marks columns that custom fields may use,
	// which are hashed together. The name "*" means every column.
	Columns []string `json:"columns"`
	// MainColumns and DetailColumns are SQL lists of the columns to check for changes. If only detail columns change, fewer
	// dependents are rebuilt: see shop.Table.Details.
	MainColumns   string `json:"digest"`
	DetailColumns string `json:"details,omitempty"`

	Small    bool `json:"-"`
	Cascades bool `json:"-"` // deleting the row that Key identifies also deletes the rows that refer to it
}

// Track returns one Tracked for each shop.Report of each table. It adds more for the tables that custom queries read or watch.
// A table name with no schema is looked up in `schema`, or on the search_path if `schema` is empty.
func Track(schema string, tables []shop.Table, custom []shop.CustomQuery) (all []Tracked) {
	for _, table := range tables {
		for _, report := range table.Reports {
			t := track(schema, table, report, nil)
			t.Changed, t.Cascades = table.Name, table.Cascades == report.Subject
			t.MainColumns, t.DetailColumns = comparedColumns(table)
			all = append(all, t)
			if words := wordsOfQueriesOn(table.Name, custom); words != nil {
				all = append(all, track(schema, table, report, words))
			}
		}
	}
	for _, query := range custom {
		for _, watch := range query.Watches {
			table := shop.Table{Name: watch.Table, Key: []shop.Column{{Name: watch.Column, Type: "bigint"}}}
			t := track(schema, table, watch.Report(), []string{"*"})
			if !slices.ContainsFunc(all, func(other Tracked) bool { return other.ID == t.ID }) {
				all = append(all, t)
			}
		}
	}
	return all
}

// track returns the Tracked for one of a table's Reports. If customWords is not nil, only the primary key and the columns
// named in customWords are checked for changes.
func track(schema string, table shop.Table, report shop.Report, customWords []string) Tracked {
	id := fnv.New64a()
	_, _ = fmt.Fprintln(id, table.Name, report.Subject, report.Key, customWords != nil) // writing to a hash never fails
	bare := shop.BareName(table.Name)
	upper := strings.TrimSuffix(table.Name, bare) + strings.ToUpper(bare)
	t := Tracked{
		ID: int64(id.Sum64() >> 1), Table: table.Name, Optional: table.Optional, Small: table.Small,
		Relations: []string{shop.QuoteTable(schema, table.Name), shop.QuoteTable(schema, upper)},
		Subject:   report.Subject, Key: report.Key, MainColumns: "custom_columns",
	}
	for _, column := range table.Columns() {
		t.Columns = append(t.Columns, column.Name+":"+column.Type)
	}
	if customWords != nil {
		for _, column := range table.Key {
			customWords = append(slices.Clip(customWords), column.Name)
		}
	}
	for _, word := range customWords {
		t.Columns = append(t.Columns, word+":custom")
	}
	return t
}

// comparedColumns lists the main and the detail columns. Both lists have the primary key, so that a digest changes if two rows
// swap their values.
func comparedColumns(table shop.Table) (mainList, detailList string) {
	var main, details []string
	for i, column := range table.Columns() {
		isDetail := slices.Contains(table.Details, column.Name)
		if !isDetail {
			main = append(main, `"`+column.Name+`"`)
		}
		if isDetail || i < len(table.Key) && table.Details != nil {
			details = append(details, `"`+column.Name+`"`)
		}
	}
	return strings.Join(main, ", "), strings.Join(details, ", ")
}

var word = regexp.MustCompile(`\w+|\*`)

// wordsOfQueriesOn returns every word in the custom queries that mention the table. The words include the names of
// the columns that those queries use, so there is no need to parse SQL.
func wordsOfQueriesOn(table string, custom []shop.CustomQuery) (words []string) {
	for _, query := range custom {
		text := strings.ReplaceAll(strings.ToLower(query.Text), "count(*)", "")
		if found := word.FindAllString(text, -1); slices.Contains(found, table) {
			words = append(words, found...)
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func asJSON(tracked []Tracked) string {
	text, _ := json.Marshal(append([]Tracked{}, tracked...)) // cannot fail for these field types
	return string(text)
}
