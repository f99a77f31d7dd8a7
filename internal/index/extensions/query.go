package extensions

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"tidelta/internal/event"
	"tidelta/sql/shop"
)

// Query is an SQL file whose result columns become custom fields of documents.
type Query struct {
	shop.CustomQuery
	Ordered bool // the query has an outer ORDER BY; otherwise the order of its rows is arbitrary
}

var (
	queryName      = regexp.MustCompile(`^[\pL\pN_-]+$`)
	commentOrQuote = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|\b[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|\$\$.*?\$\$`)
	innerBrackets  = regexp.MustCompile(`\([^()]*\)`)
	orderBy        = regexp.MustCompile(`(?i)\border\s+by\b`)
	captureLine    = regexp.MustCompile(`(?im)^[ \t]*--[ \t]*capture[ \t]*:(.*)$`)
	watchedTable   = regexp.MustCompile(`^\s*((?:[a-z_]\w*\.)?[a-z_]\w*)\s*(?:\(\s*([a-z_]\w*)\s*\))?\s*$`)
)

func parseQuery(kind event.Kind, idColumn string, file shop.CustomQuery) (q Query, err error) {
	q.CustomQuery = file
	code := strings.TrimRight(blankOut(q.Text), "; \t\n")
	switch {
	case !queryName.MatchString(q.Name):
		return q, errors.New("the name becomes a field, so it may have only letters, digits, _ and -")
	case code == "":
		return q, errors.New("the file has no query")
	case !strings.Contains(code, "$1"):
		return q, errors.New("the query must keep to the batch's ids: add WHERE " + idColumn + " = ANY($1)")
	}
	q.Watches, err = parseWatches(kind, idColumn, file)
	q.Text = q.Text[:len(code)]
	for innerBrackets.MatchString(code) {
		code = innerBrackets.ReplaceAllString(code, " ")
	}
	q.Ordered = orderBy.MatchString(code)
	return q, err
}

// blankOut overwrites SQL's comments and quoted strings with filler, so that offsets stay valid.
func blankOut(text string) string {
	return commentOrQuote.ReplaceAllStringFunc(text, func(found string) string {
		if found[0] == '-' || found[0] == '/' {
			return strings.Repeat(" ", len(found))
		}
		return strings.Repeat("'", len(found))
	})
}

// parseWatches finds the tables to watch in a query's comments of the form "-- capture: table (column), schema.table".
func parseWatches(kind event.Kind, idColumn string, q shop.CustomQuery) (watches []shop.Watch, err error) {
	for _, at := range captureLine.FindAllStringSubmatchIndex(q.Text, -1) {
		line := lineAt(q.Text, at[0])
		for item := range strings.SplitSeq(q.Text[at[2]:at[3]], ",") {
			names := watchedTable.FindStringSubmatch(strings.ToLower(item))
			if names == nil {
				return nil, &shop.FileError{File: q.File, Line: line, Err: fmt.Errorf("%q is not a table to watch: write \"-- capture: table (%s)\"", strings.TrimSpace(item), idColumn)}
			}
			watches = append(watches, shop.Watch{Table: names[1], Column: cmp.Or(names[2], idColumn), Subject: shop.Subject(kind), Line: line})
		}
	}
	return watches, nil
}
