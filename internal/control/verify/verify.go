// Package verify compares the indexes with the database, and repairs them by reporting changes.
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
	// pageSize is how many ids are compared under one snapshot.
	pageSize = 200
	// maxSuspects bounds memory: this many are rechecked before the search goes on.
	maxSuspects = 5000
)

// Problem is what is wrong with a document.
type Problem string

const (
	Missing     Problem = "missing"
	Extra       Problem = "extra"
	Different   Problem = "different"
	Unbuildable Problem = "unbuildable" // the database holds something past a limit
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

// Summary counts documents.
type Summary struct {
	Checked  int64 `json:"checked"`
	Wrong    int64 `json:"wrong"`
	Repaired int64 `json:"repaired"`
}

// Verifier holds what a comparison needs.
type Verifier struct {
	Env     string
	DB      *sql.DB
	Kafka   *producer.Producer
	Engine  *search.Client
	Builder *index.Builder
	Brake   *brake.Brake
	// Settle waits for the changes in flight, so that they are not taken for faults. It is nil when
	// nothing is running, and so nothing is in flight.
	Settle func(context.Context) error
}

// Options choose what is compared, and what is done about it.
type Options struct {
	Stores []int64 // nil: all
	Run    string  // if set, that run's incoming indexes are compared in place of the serving ones
	Repair bool
	Force  bool // repair even what the brake would hold
	Report func(Finding)
}

// pass is one comparison.
type pass struct {
	*Verifier
	Options
	Summary
	suspects []suspect
	pageSize int
	// afterPage is called between pages with the number of documents in the last one.
	afterPage func(kind event.Kind, after int64, documents int) error
}

// Run compares every document, in flat memory.
func (v *Verifier) Run(ctx context.Context, options Options) (Summary, error) {
	p := &pass{Verifier: v, Options: options, pageSize: pageSize, afterPage: func(event.Kind, int64, int) error { return nil }}
	if err := p.reportUnbuilt(ctx); err != nil {
		return p.Summary, err
	}
	if err := p.resume(ctx, index.Kinds()[0], math.MinInt64); err != nil || !p.forcesServing() {
		return p.Summary, err
	}
	forced, err := p.chosenIndexes(ctx)
	if err != nil {
		return p.Summary, err
	}
	if err := p.Brake.Accept(ctx, forced); err != nil || p.Settle == nil {
		return p.Summary, err
	}
	return p.Summary, p.Settle(ctx) // which has the held stores reviewed
}

// resume compares from an id of one kind to the end of the last kind.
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
	// The repair has tried every wrong document again, so the letters that are still dropped are those of right ones.
	if err := state.ReviveDroppedLetters(ctx, p.DB); err != nil {
		return err
	}
	return p.dropVanishedLinks(ctx)
}

// compareSources goes through the database's ids, and so finds what is missing or different.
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
	if p.suspects = append(p.suspects, suspects...); len(p.suspects) >= maxSuspects {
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
