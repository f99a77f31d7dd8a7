package transforms

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A catalog filter can test an attribute's value. A contract's document lists the ids of the values that pass the test, but that
// list misses values created later. So an entry's document also has "keys": search terms made from the text or number of each value
// of a tested attribute. A search can apply the filter's test to those keys directly.

// longestComparedText keeps a key within the engine's limit on a term's length. Commerce's standard column is shorter anyway.
const longestComparedText = 32_000

// textKey returns the key for an attribute value's text. A nil language stands for any language.
func textKey(attribute int64, language *int64, text string) string {
	return keyText.of(formatID(attribute) + ":" + formatOptionalID(language) + ":" + text)
}

// numberKey returns the key for a numeric attribute value, encoded so that the keys sort in numeric order.
func numberKey(attribute int64, number float64) string {
	const signBit = 1 << 63
	bits := math.Float64bits(math.Abs(number)) | signBit
	if number < 0 {
		bits = ^bits
	}
	return keyNumber.of(fmt.Sprintf("%d:%016x", attribute, bits))
}

func (v ComparedValueRow) keys() []string {
	text := v.text()
	keys := []string{textKey(v.Attribute, &v.Language, text), textKey(v.Attribute, nil, text)}
	if number, isNumber := parseNumber(text); isNumber {
		keys = append(keys, numberKey(v.Attribute, number))
	}
	return keys
}

// comparedKeys returns the text and number keys for an entry's attribute values, but skips texts that are too long.
// If none of an attribute's texts was skipped, it adds a "compared" key, which tells searches that the attribute's keys are complete.
func comparedKeys(values []ComparedValueRow) (keys []string) {
	for attribute, rows := range groupBy(values, func(v ComparedValueRow) int64 { return v.Attribute }) {
		count := len(rows)
		rows = slices.DeleteFunc(rows, func(v ComparedValueRow) bool { return len(v.text()) > longestComparedText })
		for _, row := range rows {
			keys = append(keys, row.keys()...)
		}
		if len(rows) == count {
			keys = append(keys, keyCompared.of(formatID(attribute)))
		}
	}
	return keys
}

// KeyMatch is a pattern for the keys in an entry's document (see the top of this file). By default, only the exact Key matches.
type KeyMatch struct {
	Key        string `json:"key"`
	Containing string `json:"containing,omitempty"` // if set, a key must start with Key, and the rest must contain this
	UpTo       string `json:"up_to,omitempty"`      // if set, a key must lie between Key and UpTo inclusive
}

func (m KeyMatch) finds(keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		switch {
		case m.Containing != "":
			rest, starts := strings.CutPrefix(key, m.Key)
			return starts && strings.Contains(rest, m.Containing)
		case m.UpTo != "":
			return m.Key <= key && key <= m.UpTo
		}
		return key == m.Key
	})
}

var wildcardEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`)

func matchesQuery(field string, keys []string, matches []KeyMatch) Query {
	var ways []Query
	for _, m := range matches {
		switch {
		case m.Containing != "":
			ways = append(ways, Query{"wildcard": Query{field: m.Key + "*" + wildcardEscaper.Replace(m.Containing) + "*"}})
		case m.UpTo != "":
			ways = append(ways, Query{"range": Query{field: Query{"gte": m.Key, "lte": m.UpTo}}})
		default:
			keys = append(slices.Clip(keys), m.Key)
		}
	}
	if len(keys) > 0 || len(ways) == 0 {
		ways = append(ways, hasTerm(field, keys))
	}
	return anyOf(ways...)
}
