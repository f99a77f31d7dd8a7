package extensions

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"tidelta/internal/event"
	"tidelta/sql"
)

// Query is a file of custom fields.
type Query struct {
	sql.CustomQuery
	// Ordered says that it ends in ORDER BY. If not, the order of its rows is chance.
	Ordered bool
}

// idColumns has the kinds that take custom fields, and the column that capture reads by default.
var idColumns = map[event.Kind]string{event.Product: "catentry_id", event.Category: "catgroup_id"}

var (
	queryName      = regexp.MustCompile(`^[\pL\pN_-]+$`)
	commentOrQuote = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|\b[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|\$\$.*?\$\$`)
	innerBrackets  = regexp.MustCompile(`\([^()]*\)`)
	orderBy        = regexp.MustCompile(`(?i)\border\s+by\b`)
	captureLine    = regexp.MustCompile(`(?im)^[ \t]*--[ \t]*capture[ \t]*:(.*)$`)
	watchedTable   = regexp.MustCompile(`^\s*((?:[a-z_]\w*\.)?[a-z_]\w*)\s*(?:\(\s*([a-z_]\w*)\s*\))?\s*$`)
)

func parseQuery(kind event.Kind, file sql.CustomQuery) (q Query, err error) {
	q.CustomQuery = file
	code := strings.TrimRight(blankOut(q.Text), "; \t\n")
	switch {
	case !queryName.MatchString(q.Name):
		return q, errors.New("the name becomes a field, so it may have only letters, digits, _ and -")
	case code == "":
		return q, errors.New("the file has no query")
	case !strings.Contains(code, "$1"):
		return q, errors.New("the query must keep to the batch's ids: add WHERE " + idColumns[kind] + " = ANY($1)")
	}
	q.Watches, err = parseWatches(kind, file)
	q.Text = q.Text[:len(code)]
	for innerBrackets.MatchString(code) {
		code = innerBrackets.ReplaceAllString(code, " ")
	}
	q.Ordered = orderBy.MatchString(code)
	return q, err
}

// blankOut hides comments and quoted text, and keeps every offset.
func blankOut(text string) string {
	return commentOrQuote.ReplaceAllStringFunc(text, func(found string) string {
		if found[0] == '-' || found[0] == '/' {
			return strings.Repeat(" ", len(found))
		}
		return strings.Repeat("'", len(found))
	})
}

// parseWatches reads the lines "-- capture: table (column), schema.table".
func parseWatches(kind event.Kind, q sql.CustomQuery) (watches []sql.Watch, err error) {
	for _, at := range captureLine.FindAllStringSubmatchIndex(q.Text, -1) {
		line := lineAt(q.Text, at[0])
		for item := range strings.SplitSeq(q.Text[at[2]:at[3]], ",") {
			names := watchedTable.FindStringSubmatch(strings.ToLower(item))
			if names == nil {
				return nil, &sql.FileError{File: q.File, Line: line, Err: fmt.Errorf("%q is not a table to watch: write \"-- capture: table (%s)\"", strings.TrimSpace(item), idColumns[kind])}
			}
			watches = append(watches, sql.Watch{Table: names[1], Column: cmp.Or(names[2], idColumns[kind]), Subject: sql.Subject(kind), Line: line})
		}
	}
	return watches, nil
}
