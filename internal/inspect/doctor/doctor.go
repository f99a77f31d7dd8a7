// Package doctor looks for problems that stop an installation from working. It leaves nothing behind on any server:
// it deletes the index that it creates as a test, and it checks its Kafka rights without changing anything (see producer.Try).
//
//	doctor.go  the report, and the order of the checks
//	mirror.go  database.go  data.go  contracts.go  the database and its data
//	kafka.go  engine.go  clusters.go  Kafka and the search engine
package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/internal/words"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/shop"
)

// Level says how much a finding matters.
type Level string

const (
	OK      Level = "ok"
	Warning Level = "warning"
	Blocks  Level = "blocks" // indexing cannot work until the finding is mended
)

const mendAndRerun = "mend this, and run doctor again"

const namesPerFinding = 8 // keeps a finding to a line or two

// Finding is the outcome of one check. Advice is set unless the level is OK.
type Finding struct {
	Level  Level    `json:"level"`
	Area   string   `json:"area"`
	Text   string   `json:"text"`
	Advice string   `json:"advice,omitempty"`
	SQL    []string `json:"sql,omitempty"` // statements for a DBA to run
}

// Report is what `doctor --json` prints.
type Report struct {
	OK       bool      `json:"ok"` // true if no finding prevents indexing
	Findings []Finding `json:"findings"`
}

// Doctor has the settings and clients that the checks use. If a server's client is nil, that server is not checked.
type Doctor struct {
	Env     string
	Deltas  string // TIDELTA_DELTAS: own, share, mirror, or empty
	DB      *sql.DB
	Kafka   *producer.Producer
	Engine  *search.Client
	Builder *index.Builder
	Custom  []shop.CustomQuery
	Indexes search.IndexOptions
	Unset   []error // one for each setting that is missing or wrong
}

// An exam checks one area, such as the database, and collects the findings.
type exam struct {
	Doctor
	area     string
	findings []Finding
}

func (e *exam) add(level Level, text, advice string, statements ...string) {
	e.findings = append(e.findings, Finding{level, e.area, text, advice, statements})
}

func (e *exam) ok(format string, args ...any) { e.add(OK, fmt.Sprintf(format, args...), "") }

func (e *exam) warnIfAny(names []string, text, advice string) {
	if len(names) > 0 {
		e.add(Warning, text+words.FirstFew(names, namesPerFinding), advice)
	}
}

// Examine checks the database, Kafka and the search engine concurrently, so that one being down does not delay the others.
func (d Doctor) Examine(ctx context.Context) Report {
	newExam := func(area string) *exam { return &exam{Doctor: d, area: area} }
	settings, database, mirror := newExam("settings"), newExam("database"), newExam("mirror")
	data, kafka, engine := newExam("data"), newExam("kafka"), newExam("engine")
	for _, err := range d.Unset {
		settings.add(Blocks, "a setting is missing or wrong", err.Error())
	}
	var servers sync.WaitGroup
	if d.DB != nil {
		servers.Go(func() {
			if mirror.examineMirror(ctx) && database.examineDatabase(ctx) {
				database.checkCapture(ctx)
				if err := data.examineData(ctx); err != nil {
					data.add(Blocks, err.Error(), mendAndRerun)
				}
			}
		})
	}
	if d.Kafka != nil {
		servers.Go(func() { kafka.examineKafka(ctx) })
	}
	if d.Engine != nil {
		servers.Go(func() { engine.examineEngine(ctx) })
	}
	servers.Wait()
	findings := slices.Concat(settings.findings, database.findings, mirror.findings, data.findings, kafka.findings, engine.findings)
	return Report{!slices.ContainsFunc(findings, func(f Finding) bool { return f.Level == Blocks }), findings}
}

// Text formats the report for a terminal.
func (r Report) Text() string {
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
	return page.String()
}
