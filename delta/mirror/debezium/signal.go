package debezium

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-json"
)

// SignalTable is the table in the source through which a connector marks its place in the log.
const SignalTable = "tidelta_signal"

// Signal asks for an incremental snapshot, which a connector reads in chunks while it goes on
// streaming. A row that it sends is never older than a change that was sent before.
type Signal struct {
	ID     string
	Schema string // of the tables that name none; empty: any
	Tables []string
	// Column and Keys, if there are any, keep the snapshot to some rows.
	Column string
	Keys   []int64
}

// Encode returns the value of the signal's record.
func (s Signal) Encode() ([]byte, error) {
	type condition struct {
		Collection string `json:"data-collection"`
		Filter     string `json:"filter"`
	}
	type request struct {
		Type        string      `json:"type"`
		Collections []string    `json:"data-collections"`
		Conditions  []condition `json:"additional-conditions,omitempty"`
	}
	tables := slices.Clone(s.Tables)
	for i, table := range tables {
		if s.Schema != "" && !strings.Contains(table, ".") {
			tables[i] = s.Schema + "." + table
		}
	}
	// A pattern finds the tables in any case, and passes over those that the source lacks.
	pattern := "(?i)(.*[.])?" + oneOf(tables)
	data := request{Type: "incremental", Collections: []string{pattern}}
	if len(s.Keys) > 0 {
		data.Conditions = []condition{{pattern, s.filter()}}
	}
	return json.Marshal(struct {
		ID   string  `json:"id"`
		Type string  `json:"type"`
		Data request `json:"data"`
	}{s.ID, "execute-snapshot", data})
}

func (s Signal) filter() string {
	const longestList = 1000 // that Oracle takes
	var lists []string
	for keys := range slices.Chunk(s.Keys, longestList) {
		var numbers []string
		for _, key := range keys {
			numbers = append(numbers, strconv.FormatInt(key, 10))
		}
		lists = append(lists, s.Column+" IN ("+strings.Join(numbers, ",")+")")
	}
	return "(" + strings.Join(lists, " OR ") + ")"
}

// oneOf is a pattern that matches any of some names.
func oneOf(names []string) string {
	var quoted []string
	for _, name := range names {
		quoted = append(quoted, strings.ReplaceAll(regexp.QuoteMeta(name), `\.`, "[.]"))
	}
	return "(" + strings.Join(quoted, "|") + ")"
}
