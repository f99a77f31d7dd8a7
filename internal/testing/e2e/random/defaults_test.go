package random

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/model/edits"
	"tidelta/internal/testing/testbed"
)

// The brake, the sweep and healing are all on in this test. Each round of edits must wait for the sweep and its rechecks, which
// is slow. So there are few rounds, with many edits in each.
func TestIndexEqualsTheModelUnderDefaultSettings(t *testing.T) {
	for turn, mode := range []string{"with capture", "without capture"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			s := e2e.NewShop(t, testbed.Sample()).WithDefaults()
			s.Exec(edits.Ballast)
			s.Start()
			s.Wait()
			s.Exec(testbed.MutableHealing)
			if *noReceipts {
				s.Exec(testbed.NoReceipts)
			}
			if mode == "with capture" {
				s.Must("capture", "install")
			}
			// Each of the test's two shops uses half of edits.Passings, so even the shortest run covers the whole list.
			rounds, end := len(edits.Passings)/2, time.Now().Add(*duration)
			for round := 0; round < rounds || time.Now().Before(end); round++ {
				playRound(t, s, *firstSeed*1_000_003+10*round+turn, edits.Passings[(round+turn*rounds)%len(edits.Passings)])
			}
		})
	}
}

// playRound first makes random edits without delta rows. It then makes a temporary change, makes random edits with delta rows,
// and undoes the temporary change.
func playRound(t *testing.T, s *e2e.Shop, seed int, passing edits.Passing) {
	commit := func(drawn []edits.Edit) {
		for _, edit := range drawn {
			t.Log(edit)
			s.Exec(edit.SQL)
		}
	}
	catchUp := func() {
		if result := s.WaitForcing(e2e.Patience); result.Code != 0 {
			t.Fatalf("wait says %s", result.Stderr)
		}
	}
	judge := func(converge func() []string) {
		s.Exec(testbed.MuteHealing)
		catchUp()
		s.ExpectNone(converge())
		s.Exec(testbed.UnmuteHealing)
	}

	t.Logf("seed %d: %s", seed, passing.Description)
	commit(rapid.SliceOfN(edits.AnyTable(), 20, 40).Example(seed))
	s.Exec(edits.BadLoad)
	s.Run("wait") // the exit code is ignored, since the random edits may or may not trip the brake
	s.Exec(edits.MendLoad)
	judge(s.ConvergeForcing)

	testbed.Must(t, passing.Hidden(t.Context(), s.URL, func() {
		commit(rapid.SliceOfN(edits.Reported(), 2, 6).Example(seed + 2))
		catchUp()
	}))
	judge(s.Converge)
}
