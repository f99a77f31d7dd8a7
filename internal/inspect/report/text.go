package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"tidelta/sql/state"
)

// Text formats the report for a terminal.
func (r *Report) Text() string {
	var page strings.Builder
	w := tabwriter.NewWriter(&page, 0, 0, 2, ' ', 0)
	row := func(cells ...any) {
		texts := make([]string, len(cells))
		for i, cell := range cells {
			texts[i] = strings.Map(printable, fmt.Sprint(cell))
		}
		_, _ = fmt.Fprintln(w, strings.Join(texts, "\t"))
	}
	heading := func(rows int, cells ...any) {
		if rows > 0 {
			row()
			row(cells...)
		}
	}

	start, p := time.Time(r.Start), r.Progress
	row("Run", r.Run)
	row("What", fmt.Sprintf("%s of store %s (%s)", r.Parameters.Operation, cmp.Or(r.Parameters.Store, "all"), r.Parameters.Reason))
	row("Start", start.UTC().Format(time.DateTime+" MST"))
	if r.End == nil {
		row("State", fmt.Sprintf("%s, %d%%", p.Phase, p.Percent))
	} else {
		row("State", fmt.Sprintf("%s after %s", p.Phase, time.Time(*r.End).Sub(start).Round(100*time.Millisecond)))
	}
	if r.Failure != "" {
		row("Because", r.Failure)
	}
	row("Written", fmt.Sprintf("%d documents, for %d of %d ids", p.Documents, p.Done, p.Total))
	if p.Failed > 0 {
		row("Failed", fmt.Sprintf("%d records", p.Failed))
	}
	if r.Advice != "" {
		row("Next", r.Advice)
	}

	heading(len(r.stages), "Stage, slowest first", "Execution ms", "Fetch ms", "Batches", "Slowest query")
	for _, s := range r.stages {
		row(strings.TrimSuffix(s.name, " (Database)"), s.total.Execution.Milliseconds(), s.total.Fetch.Milliseconds(), s.total.Batches, s.slowest)
	}

	heading(len(r.Codes), "Code", "Count", "Message")
	for _, code := range slices.Sorted(maps.Keys(r.Messages)) {
		row(code, r.Codes[string(code)], message(state.RunNote{Code: code, Subject: "...", Detail: "..."}))
		var listed int64
		for _, note := range r.Details {
			if note.Code == code {
				row("", "", note.Location+": "+message(note))
				listed++
			}
		}
		if more := r.Codes[string(code)] - listed; listed > 0 && more > 0 {
			row("", "", fmt.Sprintf("and %d more", more))
		}
	}

	heading(len(r.Attributes), "Attribute", "Value")
	for _, name := range slices.Sorted(maps.Keys(r.Attributes)) {
		row(name, r.Attributes[name])
	}
	heading(len(r.Database), "Database", "Total")
	for _, name := range slices.Sorted(maps.Keys(r.Database)) {
		row(strings.TrimPrefix(name, "total."), r.Database[name])
	}
	_ = w.Flush() // a strings.Builder never fails
	return page.String()
}

func message(note state.RunNote) string {
	return strings.NewReplacer("{0}", note.Subject, "{1}", note.Detail).Replace(state.Messages[note.Code])
}

// printable replaces control characters, so that a shop's text cannot move the terminal's cursor or break a column.
func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}
