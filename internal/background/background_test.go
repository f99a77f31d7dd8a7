package background

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"tidelta/internal/retry"
)

// startsOfTurns runs a job for a minute, and returns the second at which each call of the job's Turn function began.
func startsOfTurns(t *testing.T, job Job, work time.Duration) (seconds []int) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	began := time.Now()
	job.Turn = func(ctx context.Context) error {
		seconds = append(seconds, int(time.Since(began).Seconds()))
		return retry.Sleep(ctx, work)
	}
	if err := Run(ctx, new(retry.Tracker), job); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("Run returned %v, want the context's error", err)
	}
	return seconds
}

func TestAJobStartsAtOnceAndRestsAfterEachTurn(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		rest Pace
		work time.Duration
		want []int
	}{
		"a fixed rest":         {Every(20 * s), 5 * s, []int{0, 25, 50}},
		"a rest in proportion": {Rest{Factor: 4}, 7 * s, []int{0, 35}},
		"the least rest":       {Rest{Least: 25 * s, Factor: 4}, s, []int{0, 26, 52}},
		"the longest rest":     {Rest{Factor: 100, Most: 16 * s}, 7 * s, []int{0, 23, 46}},
		"no rest":              {nil, 25 * s, []int{0, 25, 50}},
	} {
		synctest.Test(t, func(t *testing.T) {
			if got := startsOfTurns(t, Job{Rest: c.rest}, c.work); !slices.Equal(got, c.want) {
				t.Errorf("%s: turns began at %v, want %v", name, got, c.want)
			}
		})
	}
}

func TestABellEndsARestAndRingsDuringATurnCountAsOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bell := NewBell()
		for _, second := range []time.Duration{1, 2, 3, 30} {
			time.AfterFunc(second*time.Second, bell.Ring)
		}
		got := startsOfTurns(t, Job{Rest: Every(time.Hour), Wake: bell}, 5*time.Second)
		if want := []int{0, 5, 30}; !slices.Equal(got, want) {
			t.Errorf("turns began at %v, want %v", got, want)
		}
	})
}

func TestAFailedTurnIsRetriedAndListedUntilItSucceeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var retries retry.Tracker
		outageEnds := time.Now().Add(time.Minute)
		job := Job{Name: "job", Rest: Every(time.Hour), Turn: func(context.Context) error {
			if time.Now().Before(outageEnds) {
				return errors.New("down")
			}
			return nil
		}}
		go func() { _ = Run(t.Context(), &retries, job) }() // Run ends with the test
		for _, want := range [][]string{{"down"}, nil} {
			time.Sleep(40 * time.Second)
			if got := retries.List(); !slices.Equal(got, want) {
				t.Errorf("the failures are %q, want %q", got, want)
			}
		}
	})
}

func TestAFatalErrorStopsEveryJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fatal := retry.Fatal(errors.New("upgrade"))
		err := Run(t.Context(), new(retry.Tracker),
			Job{Turn: func(context.Context) error { return nil }, Rest: Every(time.Hour)},
			Job{Turn: func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }},
			Job{Turn: func(context.Context) error { return fatal }})
		if !errors.Is(err, fatal) {
			t.Errorf("Run returned %v, want the fatal error", err)
		}
	})
}
