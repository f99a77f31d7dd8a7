// Package random makes random edits to a shop that is being indexed, and compares the index with the
// expected documents from package model. For a long run:
//
//	go test ./internal/testing/e2e/random -v -timeout 0 -for 20m -seed 1000
//
// The flags -unclaimed and -no-receipts each remove one of tidelta's safeguards, so such a run must fail.
package random

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/model/edits"
	"tidelta/internal/testing/testbed"
)

var (
	duration   = flag.Duration("for", 0, "go on with further seeds for this long")
	firstSeed  = flag.Int("seed", 1, "the first seed")
	unclaimed  = flag.Bool("unclaimed", false, "keep a skip from claiming its id in the ledger, which must fail the run")
	noReceipts = flag.Bool("no-receipts", false, "recheck nothing after a state has passed, which must fail the run")
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.checks", "12")
	_ = flag.Set("rapid.nofailfile", "true")
	e2e.Main(m)
}

// editedShop returns an indexed shop for random edits. Its brake is off, because the stores are so small that one edit can
// remove most of their entries.
func editedShop(t *testing.T) *e2e.Shop {
	s := e2e.NewShop(t, testbed.Sample())
	s.Set("TIDELTA_BRAKE", "0")
	s.Start()
	s.Wait()
	s.Exec(edits.SlowSwings)
	if *unclaimed {
		s.Exec(testbed.SkipsDoNotClaim)
	}
	return s
}

// The swing function changes a category and an entry, and then changes each back. It runs while the shop is idle, so that no
// other change can hide a wrong document by repairing it.
func swing(t *testing.T, s *e2e.Shop, round int) {
	there, back := edits.CategorySwing(int64(1 + round%7))
	s.Exec(there)
	s.Change(back)
	entry := s.Int("SELECT coalesce((SELECT catentry_id FROM catgpenrel ORDER BY md5(catentry_id::text || $1::int) LIMIT 1), 0)", round)
	testbed.Must(t, edits.Swing(t.Context(), s.Conn, int64(entry)))
}

// The sweep and healing are off in this test, so they cannot hide a missed change or a missed dependent.
func TestIndexEqualsTheModelAfterRandomEdits(t *testing.T) {
	captured := editedShop(t)
	captured.Must("capture", "install")
	captured.Wait()
	reported := editedShop(t)

	// Each round makes only a few edits before comparing, because a later edit can hide a bug by repairing a stale document.
	// The shops are not reset between rounds, so that the test also covers old rows in tidelta.link.
	modes := []struct {
		name  string
		shop  *e2e.Shop
		round *rapid.Generator[[]edits.Edit]
		edits int
	}{
		{name: "with capture, on any table", shop: captured, round: rapid.SliceOfN(edits.AnyTable(), 4, 20)},
		{name: "with one delta row each", shop: reported, round: rapid.SliceOfN(edits.Reported(), 4, 20)},
	}
	rounds, end := 0, time.Now().Add(*duration)
	for seed := *firstSeed; seed == *firstSeed || time.Now().Before(end); seed++ {
		testbed.Must(t, flag.Set("rapid.seed", fmt.Sprint(seed*1_000_003)))
		rapid.Check(t, func(r *rapid.T) {
			rounds++
			drawn := make([][]edits.Edit, len(modes))
			waits := make([]*e2e.Process, len(modes))
			for i := range modes {
				drawn[i] = modes[i].round.Draw(r, modes[i].name)
				for j := range drawn[i] {
					if rounds%2 == 0 && j%4 > 0 {
						drawn[i][j] = drawn[i][j].InFeed()
					}
					modes[i].shop.Exec(drawn[i][j].SQL)
				}
				modes[i].edits += len(drawn[i])
				waits[i] = modes[i].shop.Launch("wait", "--timeout", e2e.Patience.String())
			}
			for i, mode := range modes {
				if waits[i].Exit() != 0 {
					t.Fatalf("seed %d, %s, after %#v\n%s", seed, mode.name, drawn[i], waits[i].Log())
				}
				// Fail the outer test, not rapid's: the edits cannot be undone, so rapid cannot shrink a failing case.
				if wrong := mode.shop.Differences(); len(wrong) > 0 {
					t.Fatalf("seed %d, %s, after %#v\n%s", seed, mode.name, drawn[i], strings.Join(wrong[:min(len(wrong), 15)], "\n"))
				}
			}
			if rounds%3 == 0 {
				shop := modes[rounds/3%len(modes)].shop
				swing(t, shop, rounds)
				shop.Wait()
				shop.ExpectModel()
			}
		})
	}
	for _, mode := range modes {
		t.Logf("%s: %d edits in %d rounds", mode.name, mode.edits, rounds)
	}
}
