package debezium

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-json"
)

// SignalTable is the source table in which a connector writes its snapshots' watermarks.
const SignalTable = "tidelta_signal"

// Signal asks a connector for an incremental snapshot, which is read in chunks while changes keep streaming. A snapshot's
// row is never older than a change sent before it.
type Signal struct {
	ID     string
	Schema string // the default schema of Tables; if empty, any schema matches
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
	// Unlike a plain name, a pattern can ignore case, and causes no error if an optional table is missing.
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
