// Package random makes random edits to a shop that is being indexed, and holds the index to the
// model. For a long search:
//
//	go test ./internal/testing/e2e/random -v -timeout 0 -for 20m -seed 1000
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
	duration  = flag.Duration("for", 0, "go on with further seeds for this long")
	firstSeed = flag.Int("seed", 1, "the first seed")
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.checks", "12")
	_ = flag.Set("rapid.nofailfile", "true")
	e2e.Main(m)
}

func TestIndexEqualsTheModelAfterRandomEdits(t *testing.T) {
	captured, _ := e2e.Indexed(t, testbed.Sample())
	captured.Must("capture", "install")
	captured.Wait()
	reported, _ := e2e.Indexed(t, testbed.Sample())

	// Rounds are short, because a later edit can hide what an earlier one left stale. The shops are
	// not reset between them, so that yesterday's links pile up.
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
				for _, edit := range drawn[i] {
					modes[i].shop.Exec(edit.SQL)
				}
				modes[i].edits += len(drawn[i])
				waits[i] = modes[i].shop.Launch("wait", "--timeout", e2e.Patience.String())
			}
			for i, mode := range modes {
				if waits[i].Exit() != 0 {
					t.Fatalf("seed %d, %s, after %#v\n%s", seed, mode.name, drawn[i], waits[i].Log())
				}
				// The shop has moved on, so the round cannot be shrunk: the outer test fails at once.
				if wrong := mode.shop.Differences(); len(wrong) > 0 {
					t.Fatalf("seed %d, %s, after %#v\n%s", seed, mode.name, drawn[i], strings.Join(wrong[:min(len(wrong), 15)], "\n"))
				}
			}
		})
	}
	for _, mode := range modes {
		t.Logf("%s: %d edits in %d rounds", mode.name, mode.edits, rounds)
	}
}
