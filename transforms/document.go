// Package transforms turns rows into documents. It does no I/O and reads no clock, so equal rows
// give equal documents. docs/reference/documents.md states the rules.
//
// Rows come in the order that their type states, and a NULL text is the empty string.
package transforms

import (
	"cmp"
	"math"
	"strconv"
)

// ID is the part of "id" that all documents have. Ids are strings, because many exceed 2^53.
type ID struct {
	Store    string `json:"store"`
	Language string `json:"language"`
}

// Identifier is the part of "identifier" that all documents have.
type Identifier struct {
	Specification string `json:"specification"`
	Store         string `json:"store,omitempty"`
	Language      string `json:"language,omitempty"`
}

// baseWorkspace is the only workspace that is indexed: approved content.
const baseWorkspace = "Base"

// Text holds one value under each leaf that it is queried by. The engine does the normalizing.
type Text struct {
	Raw        string `json:"raw,omitempty"`
	Normalized string `json:"normalized,omitempty"`
	Text       string `json:"text,omitempty"`
	Long       string `json:"long,omitempty"`
}

func exact(text string) Text      { return Text{Raw: text} }
func sortable(text string) Text   { return Text{Raw: text, Normalized: text} }
func searchable(text string) Text { return Text{Raw: text, Normalized: text, Text: text} }

// URL holds a thing's images and its address in the shop.
type URL struct {
	Thumbnail string `json:"thumbnail,omitempty"`
	Image     string `json:"image,omitempty"`
	SEO       string `json:"seo,omitempty"`
}

func formatID(id int64) string { return strconv.FormatInt(id, 10) }

func formatOptionalID(id *int64) string {
	if id == nil {
		return ""
	}
	return formatID(*id)
}

func formatIDs(ids []int64) []string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = formatID(id)
	}
	return texts
}

// oneOrMany is a string for one value, a list for several, and nil for none.
func oneOrMany(values []string) any {
	switch len(values) {
	case 0:
		return nil
	case 1:
		return values[0]
	}
	return values
}

// finite leaves out the numbers that JSON cannot hold.
func finite(number *float64) *float64 {
	if number == nil || math.IsNaN(*number) || math.IsInf(*number, 0) {
		return nil
	}
	return number
}

// compareSequences orders as PostgreSQL does: numbers, then NaN, then NULL.
func compareSequences(a, b *float64) int {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return 1
	case b == nil:
		return -1
	}
	return cmp.Compare(-*b, -*a) // cmp puts NaN first, so compare the other way round
}

// groupBy keeps the order of the rows within each group. A key's rows mostly come together, and are appended at once.
func groupBy[T any, K comparable](rows []T, key func(T) K) map[K][]T {
	groups := map[K][]T{}
	for len(rows) > 0 {
		k, end := key(rows[0]), 1
		for end < len(rows) && key(rows[end]) == k {
			end++
		}
		groups[k], rows = append(groups[k], rows[:end]...), rows[end:]
	}
	return groups
}

func indexBy[T any, K comparable](rows []T, key func(T) K) map[K]*T {
	index := make(map[K]*T, len(rows))
	for i, row := range rows {
		index[key(row)] = &rows[i]
	}
	return index
}
