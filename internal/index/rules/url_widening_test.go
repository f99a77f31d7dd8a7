package rules_test

import (
	"bytes"
	"flag"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/index/dependents"
	"tidelta/internal/testing/model/edits"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
)

var wideningEdits = flag.Int("url-edits", 250, "how many edits the test of URL widening makes")

// urlIndex simulates the consumers, but only for URL documents. If it handled other index types too, their
// updates could hide a URL that was missed.
type urlIndex struct {
	*testShop
	t       *testing.T
	indexed documents
}

func indexURLs(t *testing.T) *urlIndex {
	u := &urlIndex{testShop: openShop(t, testbed.Sample()), t: t, indexed: documents{}}
	var ids []int64
	u.read(t, func(r reading) {
		var err error
		ids, err = shop.SourceIDs(t.Context(), r.snap, index.URL, math.MinInt64, together)
		must(t, err)
	})
	u.rebuild(ids)
	return u
}

func (u *urlIndex) rebuild(ids []int64) {
	for _, docs := range u.indexed {
		maps.DeleteFunc(docs, func(id string, _ []byte) bool { _, source := idParts(id); return slices.Contains(ids, source) })
	}
	var missing changes.Unrecorded
	u.read(u.t, func(r reading) {
		must(u.t, r.snap.LookUp(u.t.Context(), func(reads *sql.Reads) {
			index.Of(index.URL).Needs.CollectUnrecorded(reads, &missing, ids, r.snap.Now)
		}))
		r.buildInto(u.indexed, index.URL, ids)
	})
	must(u.t, missing.Record(u.t.Context(), u.reader))
}

// The reach method expands the events to their dependents, recursively, and returns the ids of the URL keywords among them.
func (u *urlIndex) reach(queue ...event.Event) (ids []int64) {
	for ; len(queue) > 0; queue = queue[1:] {
		e := queue[0]
		if e.Kind == index.URL {
			ids = append(ids, e.IDs...)
		}
		steps := slices.DeleteFunc(slices.Clone(index.Of(e.Kind).Dependents), func(s dependents.Step) bool {
			return s.Kind != index.URL && s.Action != event.Next
		})
		followUps, err := dependents.Widen(u.t.Context(), u.reader, e.Kind, steps, queue[:1])
		must(u.t, err)
		queue = append(queue, followUps...)
	}
	return ids
}

func (u *urlIndex) takeDeltaRows() (events []event.Event) {
	for _, table := range shop.DeltaTables {
		rows, _ := u.Conn.Query(u.t.Context(), "DELETE FROM "+table.Name+" RETURNING "+table.Column) // CollectRows returns the error
		ids, err := pgx.CollectRows(rows, pgx.RowTo[int64])
		must(u.t, err)
		events = append(events, event.Event{Kind: event.Kind(table.Subject), IDs: ids, Action: event.Update}.Pages(1)...)
	}
	return events
}

func TestOneDeltaRowReachesEveryURLThatItsEditChanges(t *testing.T) {
	t.Parallel()
	u, generator, changed := indexURLs(t), edits.Reported(), 0
	for seed := range *wideningEdits {
		edit := generator.Example(seed)
		u.exec(t, edit.SQL)
		events := u.takeDeltaRows()
		if len(events) == 0 {
			continue
		}
		before := digestOf(u.indexed)
		if ids := u.reach(events...); len(ids) > 0 {
			u.rebuild(ids)
		}
		var fresh documents
		u.read(t, func(r reading) { fresh = r.build(together, index.URL) })
		if got, want := digestOf(u.indexed), digestOf(fresh); !bytes.Equal(got, want) {
			t.Fatalf("after edit %d, %#v\nthe index has\n%s\nand should have\n%s", seed, edit, got, want)
		} else if !bytes.Equal(before, want) {
			changed++
		}
	}
	if changed < *wideningEdits/20 {
		t.Errorf("only %d edits changed a URL", changed)
	}
}

func digestOf(built documents) (lines []byte) {
	for _, alias := range slices.Sorted(maps.Keys(built)) {
		for _, id := range slices.Sorted(maps.Keys(built[alias])) {
			lines = append(append(lines, builtAt.ReplaceAll(built[alias][id], nil)...), '\n')
		}
	}
	return lines
}

func TestACategoryReachesTheURLsOfItsEntriesOnlyIfThereAreDefinitions(t *testing.T) {
	t.Parallel()
	const tents, keywordOfTent = 6, 5
	u := indexURLs(t)
	reaches := func() bool {
		return slices.Contains(u.reach(event.Event{Kind: index.Category, IDs: []int64{tents}, Action: event.Update}), keywordOfTent)
	}
	with := reaches()
	u.exec(t, "DROP TABLE seopagedefovr")
	u.openReader(t, sql.Config{URL: u.URL})
	if without := reaches(); !with || without {
		t.Errorf("it reaches them with definitions: %t, and without: %t", with, without)
	}
}

func TestAPriceOrStockChangeReachesNoURLWhenItIsKnownAsOne(t *testing.T) {
	t.Parallel()
	u := indexURLs(t)
	for changed, want := range map[string][]int64{"inventory": nil, "offerprice": nil, "catentdesc": {5, 8}, "": {5, 8}} {
		got := u.reach(event.Event{Kind: index.Product, IDs: []int64{300}, Action: event.Update, Changed: changed})
		got = slices.Compact(slices.Sorted(slices.Values(got)))
		if !slices.Equal(got, want) {
			t.Errorf("a change of %q reaches the keywords %v, want %v", changed, got, want)
		}
	}
}
