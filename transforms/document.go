// Package transforms turns rows into documents. It does no I/O and reads no clock, so equal rows give equal documents.
// documents.md and contracts.md in docs/reference state the rules. In a row, a NULL text is the empty string. In reading order:
//
//   - document.go, store.go, view.go, description.go and dictionary.go have what all documents share.
//   - hierarchy.go and path.go turn category links into trees and paths.
//   - store_document.go, catalog.go, synonym.go, location.go, attribute.go, category*.go and url*.go each build one index type.
//   - product.go builds product documents from the parts in product_*.go.
//   - contract.go builds contract documents. filter*.go and entitlement.go decide what they allow, and price_rule*.go the prices.
package transforms

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// ID is the common part of every document's "id". Ids are strings, because JavaScript cannot read integers above 2^53 exactly.
type ID struct {
	Store    string `json:"store"`
	Language string `json:"language"`
}

// Identifier is the common part of every document's "identifier".
type Identifier struct {
	Specification string `json:"specification"`
	Store         string `json:"store,omitempty"`
	Language      string `json:"language,omitempty"`
}

// baseWorkspace names the Commerce workspace that has the approved content. No other workspace is indexed.
const baseWorkspace = "Base"

// Text is a document's text field. The engine indexes each subfield differently, so a value may be copied into several.
type Text struct {
	Raw        string `json:"raw,omitempty"`
	Normalized string `json:"normalized,omitempty"`
	Text       string `json:"text,omitempty"`
	Long       string `json:"long,omitempty"`
}

func exact(text string) Text      { return Text{Raw: text} }
func sortable(text string) Text   { return Text{Raw: text, Normalized: text} }
func searchable(text string) Text { return Text{Raw: text, Normalized: text, Text: text} }

// URL is the "url" field of a document: its images and its SEO URL keyword.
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

// FormatIDs converts ids to the decimal strings that documents use.
func FormatIDs(ids []int64) []string { return mapSlice(ids, formatID) }

func oneOrMany(values []string) any {
	switch len(values) {
	case 0:
		return nil
	case 1:
		return values[0]
	}
	return values
}

// finite returns nil for NaN and infinity, which JSON cannot represent.
func finite(number *float64) *float64 {
	if number == nil || math.IsNaN(*number) || math.IsInf(*number, 0) {
		return nil
	}
	return number
}

// compareSequences compares two SEQUENCE values in PostgreSQL's sort order: numbers, then NaN, then NULL.
func compareSequences(a, b *float64) int {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return 1
	case b == nil:
		return -1
	}
	return cmp.Compare(-*b, -*a) // cmp.Compare sorts NaN first; negating and swapping the operands sorts it last
}

// groupBy keeps the rows' order within each group. For speed, it appends adjacent rows with the same key together.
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

func mapSlice[T, U any](list []T, convert func(T) U) []U {
	converted := make([]U, len(list))
	for i, member := range list {
		converted[i] = convert(member)
	}
	return converted
}

// AppendNew appends each of the values that the list does not have yet.
func AppendNew[T comparable](list []T, values ...T) []T {
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}

func sortedSet[T cmp.Ordered](list []T) []T {
	slices.Sort(list)
	return slices.Compact(list)
}

func indexBy[T any, K comparable](rows []T, key func(T) K) map[K]*T {
	index := make(map[K]*T, len(rows))
	for i, row := range rows {
		index[key(row)] = &rows[i]
	}
	return index
}
