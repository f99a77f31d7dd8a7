package retry

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

type serverError string

func (e serverError) Error() string  { return string(e) + " is down" }
func (e serverError) Server() string { return string(e) }

func TestPausesGrowUpToAFewSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var pauses []time.Duration
		last := time.Now()
		err := new(Tracker).Until(t.Context(), "task", func() error {
			pauses = append(pauses, time.Since(last))
			last = time.Now()
			if len(pauses) < 30 {
				return errors.New("not yet")
			}
			return nil
		})
		if err != nil || pauses[1] > 100*time.Millisecond || pauses[29] < time.Second || slices.Max(pauses) > 3*time.Second {
			t.Errorf("got %v after the pauses %v", err, pauses)
		}
	})
}

func TestFatalErrorIsNotRetried(t *testing.T) {
	attempts := 0
	err := new(Tracker).Until(t.Context(), "task", func() error { attempts++; return Fatal(errors.New("upgrade")) })
	if !IsFatal(err) || attempts != 1 {
		t.Errorf("got %v after %d attempts", err, attempts)
	}
}

func TestServerIsListedOnceUntilItsLastTaskRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var tracker Tracker
		began := time.Now()
		for _, outage := range []time.Duration{10 * time.Second, time.Minute} {
			go func() {
				_ = tracker.Until(t.Context(), outage.String(), func() error { // the test checks tracker.List, not this error
					if time.Since(began) < outage {
						return serverError("Kafka")
					}
					return nil
				})
			}()
		}
		for _, look := range []struct {
			after time.Duration
			want  []string
		}{{5 * time.Second, []string{"Kafka is down"}}, {30 * time.Second, []string{"Kafka is down"}}, {time.Minute, nil}} {
			time.Sleep(look.after)
			if got := tracker.List(); !slices.Equal(got, look.want) {
				t.Errorf("after %s the list is %q", time.Since(began), got)
			}
		}
	})
}

func TestAnOutageIsOverBeforeALongAttemptEnds(t *testing.T) {
	const outage = 5 * time.Minute
	for name, c := range map[string]struct {
		failsAfter time.Duration
		tasks      []time.Duration // how long each task runs once the server is back
	}{
		"a server that refuses":                    {0, []time.Duration{time.Hour}},
		"one that hangs, and a short task as well": {time.Minute, []time.Duration{time.Hour, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var tracker Tracker
				mended := make(chan struct{})
				for _, works := range c.tasks {
					go func() {
						_ = tracker.Until(t.Context(), "task", func() error { // the test checks tracker.List, not this error
							select {
							case <-mended:
								return Sleep(t.Context(), works)
							case <-time.After(c.failsAfter + time.Millisecond):
								return serverError("the engine")
							}
						})
					}()
				}
				time.Sleep(outage / 2)
				for range outage / 2 / time.Second {
					time.Sleep(time.Second)
					if len(tracker.List()) != 1 {
						t.Fatalf("during the outage the list is %q", tracker.List())
					}
				}
				close(mended)
				time.Sleep(10 * time.Second)
				if got := tracker.List(); len(got) > 0 {
					t.Errorf("ten seconds after the outage the list is %q", got)
				}
			})
		})
	}
}

func TestWorkIsGivenUpOnlyForALastingFailureAndTakenUpAgain(t *testing.T) {
	for name, fail := range map[string]func(context.Context) error{
		"refusing": func(context.Context) error { return errors.New("refused") },
		"hanging":  func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var down, working atomic.Bool
				var starts atomic.Int32
				check := func(ctx context.Context) error {
					if down.Load() {
						return fail(ctx)
					}
					return nil
				}
				go func() {
					_ = While(t.Context(), "work", check, func(ctx context.Context) error { // this call returns only when the test ends
						starts.Add(1)
						working.Store(true)
						<-ctx.Done()
						working.Store(false)
						return nil
					})
				}()
				for _, step := range []struct {
					down    bool
					lasts   time.Duration
					working bool
					starts  int32
				}{
					{false, time.Minute + time.Second, true, 1},
					{true, 4 * time.Second, true, 1},
					{false, time.Minute, true, 1},
					{true, 20 * time.Second, false, 1},
					{false, 15 * time.Second, true, 2},
				} {
					down.Store(step.down)
					time.Sleep(step.lasts)
					synctest.Wait()
					if working.Load() != step.working || starts.Load() != step.starts {
						t.Fatalf("at %+v: working is %t after %d starts", step, working.Load(), starts.Load())
					}
				}
			})
		})
	}
}
