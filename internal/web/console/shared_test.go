package console

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestManyTabsCostAsMuchAsOneAndASlowReadRestsLonger(t *testing.T) {
	// The map's values are the expected numbers of reads in 59 s. After each read comes a pause four times as long as the
	// read, but at least 1 s and at most 10 s.
	for took, want := range map[time.Duration]int{0: 59, 2 * time.Second: 6, 20 * time.Second: 2} {
		synctest.Test(t, func(t *testing.T) {
			var s shared[int]
			var tabs sync.WaitGroup
			reads, end := 0, time.Now().Add(59*time.Second)
			for range 20 {
				tabs.Go(func() {
					for ; time.Now().Before(end); time.Sleep(500 * time.Millisecond) {
						got, err := s.get(t.Context(), func(context.Context) (int, error) {
							time.Sleep(took)
							reads++
							return reads, nil
						})
						if err != nil || got.Value == 0 || got.Age < took.Milliseconds() {
							t.Errorf("a read of %s gave %+v, %v", took, got, err)
						}
					}
				})
			}
			tabs.Wait()
			if reads != want {
				t.Errorf("reads of %s: %d were made, want %d", took, reads, want)
			}
		})
	}
}

func TestClosedTabDoesNotFailTheReadThatOthersShare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s shared[string]
		read := func(ctx context.Context) (string, error) {
			time.Sleep(2 * time.Second)
			return "read", ctx.Err()
		}
		brief, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := s.get(brief, read); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the first caller got %v", err)
		}
		if got, err := s.get(t.Context(), read); err != nil || got != (aged[string]{"read", 2000}) {
			t.Errorf("the second caller got %+v, %v", got, err)
		}
	})
}
