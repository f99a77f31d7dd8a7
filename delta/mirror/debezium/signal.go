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
// streaming. A row of the snapshot is never older than a change that was sent before the row.
type Signal struct {
	ID     string
	Schema string // the schema of the Tables that name none; if empty, any schema matches
	Tables []string
	// If there are Keys, the snapshot has only the rows whose Column is one of them.
	Column string
	Keys   []int64
}

// Encode returns the value of the signal's record.
func (s Signal) Encode() ([]byte, error) {
	tables := slices.Clone(s.Tables)
	for i, table := range tables {
		if s.Schema != "" && !strings.Contains(table, ".") {
			tables[i] = s.Schema + "." + table
		}
	}
	// A pattern ignores case, and is no error if the source lacks an optional table.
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
