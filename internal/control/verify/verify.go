// Package verify compares the indexes with the database, and repairs wrong documents by reporting their ids for reindexing.
//
//	verify.go   one pass over every document
//	scope.go    which indexes can be compared
//	compare.go  finds missing and different documents, with fields.go
//	extras.go   finds documents that should not exist
//	judge.go    decides whether a difference is real, or only a change in flight
//	repair.go   gets wrong documents rebuilt
//	heal.go     repeats slow passes in the background
//	print.go    writes the findings
package verify

import (
	"context"
	"fmt"
	"math"
	"slices"

	"tidelta/internal/control/brake"
	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

const (
	// pageSize is how many ids are compared in one database snapshot. It is small so that no snapshot stays open long.
	pageSize = 200
	// maxSuspects bounds memory: once a pass has found this many differing documents, it rechecks and repairs them.
	maxSuspects = 5000
)

// Problem is what is wrong with a document.
type Problem string

const (
	Missing     Problem = "missing"
	Extra       Problem = "extra"
	Different   Problem = "different"
	Unbuildable Problem = "unbuildable" // the rows are unreadable or exceed a limit
	NotBuilt    Problem = "not built"   // the whole index awaits a rebuild
)

// Finding is one wrong document, or an index that cannot be compared.
type Finding struct {
	Alias    string   `json:"alias"`
	ID       string   `json:"id,omitempty"`
	Problem  Problem  `json:"problem"`
	Fields   []string `json:"fields,omitempty"`
	Detail   string   `json:"detail,omitempty"`
	Repaired bool     `json:"repaired,omitempty"`
}

func (f Finding) String() string {
	line := fmt.Sprintf("%s %s", f.Alias, f.Problem)
	if f.ID != "" {
		line += fmt.Sprintf(" %q", f.ID)
	}
	if len(f.Fields) > 0 {
		line += fmt.Sprintf(" in %q", f.Fields)
	}
	if f.Detail != "" {
		line += ": " + f.Detail
	}
	if f.Repaired {
		line += " (repaired)"
	}
	return line
}

// Summary counts the documents of one comparison.
type Summary struct {
	Checked, Wrong, Repaired int64
}

// Verifier compares the indexes of one env with the database.
type Verifier struct {
	Env     string
	DB      *sql.DB
	Kafka   *producer.Producer
	Engine  *search.Client
	Builder *index.Builder
	Brake   *brake.Brake
	// Settle waits until pending changes are indexed, so that their documents are not mistaken for wrong ones.
	// Settle is nil if tidelta is stopped or paused.
	Settle func(context.Context) error
}

// Options choose which indexes are compared, and whether they are repaired.
type Options struct {
	Stores []int64 // nil means every store
	Run    string  // if set, this run's incoming indexes are compared instead of the serving indexes
	Repair bool
	Force  bool // repair even a store that the brake would hold
	Report func(Finding)
}

type pass struct {
	*Verifier
	Options
	Summary
	suspects []suspect
	pageSize int
	// afterPage is called after each page of ids is compared, with the page's last id and its number of documents.
	afterPage func(kind event.Kind, after int64, documents int) error
}

// Run compares every document in the chosen indexes with the database. Its memory use does not grow with the catalog.
func (v *Verifier) Run(ctx context.Context, options Options) (Summary, error) {
	p := &pass{Verifier: v, Options: options, pageSize: pageSize, afterPage: func(event.Kind, int64, int) error { return nil }}
	if err := p.reportUnbuilt(ctx); err != nil {
		return p.Summary, err
	}
	if err := p.resume(ctx, index.Kinds()[0], math.MinInt64); err != nil || !p.forcesServing() {
		return p.Summary, err
	}
	forced, err := p.chosenIndexes(ctx)
	if err == nil {
		err = p.Brake.Accept(ctx, forced)
	}
	if err != nil || p.Settle == nil {
		return p.Summary, err
	}
	return p.Summary, p.Settle(ctx) // p.Settle also makes the brake check the held stores again, so that it releases them
}

// The resume method runs the rest of a pass. It starts in the index type `from`, at the first id above `after`.
func (p *pass) resume(ctx context.Context, from event.Kind, after int64) error {
	for _, kind := range index.Kinds()[slices.Index(index.Kinds(), from):] {
		if err := p.compareSources(ctx, kind, after); err != nil {
			return err
		}
		if err := p.findExtras(ctx, kind); err != nil {
			return err
		}
		if err := p.judge(ctx); err != nil {
			return err
		}
		after = math.MinInt64
	}
	if !p.Repair || p.Options.Run != "" {
		return nil
	}
	// `dead drop` stops a dead letter's retries but keeps its row. After a repair, one more retry should succeed and remove the row.
	if err := state.ReviveDroppedLetters(ctx, p.DB); err != nil {
		return err
	}
	return p.dropVanishedLinks(ctx)
}

func (p *pass) compareSources(ctx context.Context, kind event.Kind, after int64) error {
	for {
		var ids []int64
		err := p.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) (err error) {
			ids, err = shop.SourceIDs(ctx, snap, kind, after, p.pageSize)
			return err
		})
		if err != nil || len(ids) == 0 {
			return err
		}
		suspects, checked, err := p.compare(ctx, kind, ids)
		if err != nil {
			return err
		}
		p.Checked += int64(checked)
		after = ids[len(ids)-1]
		if err := p.endPage(ctx, kind, after, checked, suspects); err != nil {
			return err
		}
	}
}

func (p *pass) endPage(ctx context.Context, kind event.Kind, after int64, documents int, suspects []suspect) error {
	p.suspects = append(p.suspects, suspects...)
	if len(p.suspects) >= maxSuspects {
		if err := p.judge(ctx); err != nil {
			return err
		}
	}
	return p.afterPage(kind, after, documents)
}

func (p *pass) report(f Finding) {
	p.Wrong++
	if f.Repaired {
		p.Repaired++
	}
	if p.Report != nil {
		p.Report(f)
	}
}
