package rules_test

import (
	"bytes"
	"flag"
	"maps"
	"os"
	"regexp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tidelta/internal/index"
	"tidelta/internal/testing/model/edits"
	"tidelta/sql/shop"
)

// TestMain makes the random test quick and repeatable. To try more cases, run:
//
//	go test ./internal/index/rules -run Random -rapid.seed 0 -rapid.checks 2000
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "8")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func TestDocumentsEqualTheModelAfterRandomEdits(t *testing.T) {
	t.Parallel()
	s := openSample(t)
	// The nested slices make rapid generate many edits on average, yet still let it shrink a failing case to one edit.
	history := rapid.SliceOfN(rapid.SliceOfN(rapid.SliceOfN(edits.AnyTable(), 1, -1), 1, -1), 1, -1)
	rapid.Check(t, func(t *rapid.T) {
		s.exec(t, "CALL restore()")
		for _, edit := range slices.Concat(slices.Concat(history.Draw(t, "edits")...)...) {
			s.exec(t, edit.SQL)
		}
		s.options.NoFallback = rapid.Bool().Draw(t, "no fallback")
		batchSize := rapid.IntRange(1, 7).Draw(t, "batch size")

		var whole, inBatches documents
		s.read(t, func(r reading) {
			whole = r.build(together, index.Kinds()...)
			requireEqual(t, s.modelled(t, r.snap.Now), whole)
			r.requireCountsOf(whole)
		})
		s.exec(t, "CALL reverse_rows()")
		s.read(t, func(r reading) { inBatches = r.build(batchSize, index.Kinds()...) })
		requireSameBytes(t, whole, inBatches)
	})
}

func (r reading) requireCountsOf(built documents) {
	r.t.Helper()
	for _, kind := range index.Kinds() {
		for _, store := range r.stores {
			var want shop.Tally
			sources := map[int64]bool{}
			for id := range built[alias(kind, store.ID)] {
				if owner, source := idParts(id); owner == store.ID {
					want.Documents++
					sources[source] = true
				}
			}
			want.Sources = int64(len(sources))
			if kind == index.Store {
				want.Sources = min(want.Documents, 1)
			}
			got, err := r.builder.Count(r.t.Context(), r.snap, kind, store)
			must(r.t, err)
			if got != want {
				r.t.Fatalf("Count of %s in store %d is %+v, want %+v", kind, store.ID, got, want)
			}
		}
	}
}

var builtAt = regexp.MustCompile(`"__meta":\{"modified":"[^"]*"\}`)

func requireSameBytes(t failer, want, got documents) {
	t.Helper()
	for _, alias := range slices.Sorted(maps.Keys(want)) {
		if len(got[alias]) != len(want[alias]) {
			t.Fatalf("%s has %d documents one way and %d the other", alias, len(want[alias]), len(got[alias]))
		}
		for _, id := range slices.Sorted(maps.Keys(want[alias])) {
			a, b := builtAt.ReplaceAll(want[alias][id], nil), builtAt.ReplaceAll(got[alias][id], nil)
			if !bytes.Equal(a, b) {
				t.Fatalf("%s/%s differs for equal data:\n%s\n%s", alias, id, a, b)
			}
		}
	}
}
