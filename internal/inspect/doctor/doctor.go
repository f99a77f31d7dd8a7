// Package doctor looks for what would keep an installation from working. It leaves nothing behind.
package doctor

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/shop"
)

// Level says how much a finding matters.
type Level string

const (
	OK      Level = "ok"
	Warning Level = "warning"
	Blocks  Level = "blocks" // indexing cannot work until it is mended
)

// Finding is the outcome of one check. Any but OK says what to do.
type Finding struct {
	Level  Level    `json:"level"`
	Area   string   `json:"area"`
	Text   string   `json:"text"`
	Advice string   `json:"advice,omitempty"`
	SQL    []string `json:"sql,omitempty"` // for a DBA to run
}

// Report is what `doctor --json` prints.
type Report struct {
	OK       bool      `json:"ok"` // nothing blocks
	Findings []Finding `json:"findings"`
}

// Doctor holds the settings to examine. A server that is nil is left out.
type Doctor struct {
	Env     string
	Deltas  string // own, share, mirror, or empty if it is not chosen yet
	DB      *sql.DB
	Kafka   *producer.Producer
	Engine  *search.Client
	Builder *index.Builder
	Custom  []shop.CustomQuery
	Indexes search.IndexOptions
	// Unset has an error for each setting that is missing or wrong.
	Unset []error
}

// notes gathers the findings of one area.
type notes struct {
	area     string
	findings []Finding
}

func (n *notes) ok(format string, args ...any) { n.add(OK, fmt.Sprintf(format, args...), "") }

func (n *notes) add(level Level, text, advice string, statements ...string) {
	n.findings = append(n.findings, Finding{level, n.area, text, advice, statements})
}

// Examine asks the three servers at once, so that one that is down hides nothing about the others.
func (d Doctor) Examine(ctx context.Context) Report {
	settings, database, data, kafka, engine := notes{area: "settings"}, notes{area: "database"}, notes{area: "data"}, notes{area: "kafka"}, notes{area: "engine"}
	mirror := notes{area: "mirror"}
	for _, err := range d.Unset {
		settings.add(Blocks, "a setting is missing or wrong", err.Error())
	}
	var asking sync.WaitGroup
	if d.DB != nil {
		asking.Go(func() {
			if d.examineMirror(ctx, &mirror) && d.examineDatabase(ctx, &database) {
				d.checkCapture(ctx, &database)
				d.examineData(ctx, &data)
			}
		})
	}
	if d.Kafka != nil {
		asking.Go(func() { d.examineKafka(ctx, &kafka) })
	}
	if d.Engine != nil {
		asking.Go(func() { d.examineEngine(ctx, &engine) })
	}
	asking.Wait()
	findings := slices.Concat(settings.findings, database.findings, mirror.findings, data.findings, kafka.findings, engine.findings)
	return Report{!slices.ContainsFunc(findings, func(f Finding) bool { return f.Level == Blocks }), findings}
}

// Print writes the report for a terminal.
func (r Report) Print(out io.Writer) error {
	var page strings.Builder
	for _, f := range r.Findings {
		fmt.Fprintf(&page, "%-8s %s: %s\n", f.Level, f.Area, f.Text)
		if f.Advice != "" {
			fmt.Fprintf(&page, "%8s %s\n", "->", f.Advice)
		}
		for _, statement := range f.SQL {
			fmt.Fprintf(&page, "%10s %s\n", "", statement)
		}
	}
	if r.OK {
		page.WriteString("Nothing blocks indexing.\n")
	}
	_, err := io.WriteString(out, page.String())
	return err
}

// some lists the first few of a number of names.
func some(names []string, total int64) string {
	const shown = 8
	names = names[:min(len(names), shown)]
	if more := total - int64(len(names)); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}
