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

// Tracked is one table as capture and the sweep see it: its rows grouped by the key of one report.
// Each key has a digest, which is the sum of a hash of each of its rows. Being a sum, it can be
// kept up to date from the rows that come and go.
type Tracked struct {
	ID        int64        `json:"id"`
	Table     string       `json:"name"` // as it is declared, with any schema
	Relations []string     `json:"relations"`
	Optional  bool         `json:"optional"`
	Subject   shop.Subject `json:"subject"`
	Key       string       `json:"key"`
	// Changed is the event.Event.Changed of its reports. It is empty for custom fields, which may depend on anything.
	Changed string `json:"changed,omitempty"`

	// Columns has "name:type" for each column that is read. Those of the type "custom" are read as one, and "*" is all.
	Columns []string `json:"columns"`
	// Digest and Details list the columns that are hashed. Only a table with shop.Table.Details has the second.
	Digest  string `json:"digest"`
	Details string `json:"details,omitempty"`

	Small    bool `json:"-"`
	Cascades bool `json:"-"` // see shop.Table.Cascades
}

// Track lists all that is tracked: the reports of shop.Tables, and what custom queries read.
// Tables that have no schema are in schema, or else on the search path.
func Track(schema string, custom []shop.CustomQuery) (all []Tracked) {
	for _, table := range shop.Tables {
		for _, report := range table.Reports {
			t := track(schema, table, report, nil)
			t.Changed, t.Cascades = table.Name, table.Cascades == report.Subject
			t.Digest, t.Details = hashedColumns(table)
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

// track hashes the columns of customWords, if there are any.
func track(schema string, table shop.Table, report shop.Report, customWords []string) Tracked {
	name := fnv.New64a()
	_, _ = fmt.Fprintln(name, table.Name, report.Subject, report.Key, customWords != nil) // a hash takes all
	bare := shop.BareName(table.Name)
	upper := strings.TrimSuffix(table.Name, bare) + strings.ToUpper(bare)
	t := Tracked{
		ID: int64(name.Sum64() >> 1), Table: table.Name, Optional: table.Optional, Small: table.Small,
		Relations: []string{shop.QuoteTable(schema, table.Name), shop.QuoteTable(schema, upper)},
		Subject:   report.Subject, Key: report.Key, Digest: "custom_columns",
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

// hashedColumns puts the table's key in both lists, so that values cannot move between rows unseen.
func hashedColumns(table shop.Table) (digest, details string) {
	var main, minor []string
	for i, column := range table.Columns() {
		isDetail := slices.Contains(table.Details, column.Name)
		if !isDetail {
			main = append(main, `"`+column.Name+`"`)
		}
		if isDetail || i < len(table.Key) && table.Details != nil {
			minor = append(minor, `"`+column.Name+`"`)
		}
	}
	return strings.Join(main, ", "), strings.Join(minor, ", ")
}

var word = regexp.MustCompile(`\w+|\*`)

// wordsOfQueriesOn returns the words of the queries that name a table. The columns that they use are among them.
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

// asJSON encodes tracked tables as the queries of tracked.sql take them.
func asJSON(tracked []Tracked) string {
	text, _ := json.Marshal(append([]Tracked{}, tracked...)) // only strings, numbers and flags
	return string(text)
}
