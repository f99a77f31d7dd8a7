package debezium

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-json"
)

// SignalTable is the table in the source database where Debezium marks the start and end of each incremental snapshot chunk.
const SignalTable = "tidelta_signal"

// Signal asks a Debezium connector for an incremental snapshot, which the connector reads in chunks while it keeps streaming
// changes. Debezium guarantees that a row from such a snapshot is at least as new as any change that it sent earlier.
type Signal struct {
	ID     string
	Schema string // the schema for unqualified names in Tables; if empty, any schema matches
	Tables []string
	// If Keys is not empty, the snapshot has only the rows in which the column named Column has one of those values.
	Column string
	Keys   []int64
}

// Encode returns the signal as JSON, to be sent as a Kafka record's value.
func (s Signal) Encode() ([]byte, error) {
	tables := slices.Clone(s.Tables)
	for i, table := range tables {
		if s.Schema != "" && !strings.Contains(table, ".") {
			tables[i] = s.Schema + "." + table
		}
	}
	// The tables are given as a regular expression.
	// Unlike a list of names, it can ignore case, and Debezium does not fail if an optional table is missing.
	pattern := "(?i)(.*[.])?" + oneOf(tables)
	data := map[string]any{"type": "incremental", "data-collections": []string{pattern}}
	if len(s.Keys) > 0 {
		data["additional-conditions"] = []map[string]string{{"data-collection": pattern, "filter": s.filter()}}
	}
	return json.Marshal(map[string]any{"id": s.ID, "type": "execute-snapshot", "data": data})
}

func (s Signal) filter() string {
	const longestList = 1000 // Oracle refuses a longer IN list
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

func oneOf(names []string) string {
	var quoted []string
	for _, name := range names {
		quoted = append(quoted, strings.ReplaceAll(regexp.QuoteMeta(name), `\.`, "[.]"))
	}
	return "(" + strings.Join(quoted, "|") + ")"
}
