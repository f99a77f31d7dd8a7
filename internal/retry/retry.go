// Package retry keeps trying work that a server fails, and remembers what is failing now.
package retry

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Fatal marks an error that trying again cannot mend. It ends every Until that it passes through.
func Fatal(err error) error { return fatal{err} }

type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

// IsFatal reports whether err was marked by Fatal.
func IsFatal(err error) bool { return errors.As(err, &fatal{}) }

// Tracker retries work, and knows what is failing now. Its zero value is ready to use.
type Tracker struct {
	mu      sync.Mutex
	causes  map[string]*failing
	retries map[string]int64
}

// failing is one server, or one task, that fails. Many tasks may wait on one server.
type failing struct {
	message, server string
	waiting         int
	// abandoned is when the last task stopped waiting without having seen a recovery.
	abandoned time.Time
	// overAt is when the failure counts as over, unless it comes again. The tasks may go on waiting for
	// long after that, since an attempt that gets through can take days, as a pass of healing does.
	overAt time.Time
}

const (
	// An attempt has got through once it has run for twice as long as the one that failed, and this much longer.
	grace = 5 * time.Second
	// longestFailure caps that, for an attempt that had worked for long before it failed.
	longestFailure = 2 * time.Minute
	// sameOutage is how soon after one task has let go of a failure the next may meet it, with no new warning.
	sameOutage = 30 * time.Second
)

// Until calls attempt until it succeeds, fails fatally or ctx ends. A failure that comes twice in
// a row is logged once for its server, however many tasks meet it, and so is the recovery.
func (t *Tracker) Until(ctx context.Context, task string, attempt func() error) error {
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.MaxInterval = 50*time.Millisecond, 2*time.Second

	var failures int
	var cause string
	var began time.Time
	_, err := backoff.Retry(ctx, func() (none struct{}, err error) {
		began = time.Now()
		if err = attempt(); IsFatal(err) {
			err = backoff.Permanent(err)
		}
		return none, err
	},
		backoff.WithBackOff(pause), backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(err error, wait time.Duration) {
			t.count(err)
			if failures++; failures > 1 {
				previous := cause
				cause = t.enter(task, err, wait+2*min(time.Since(began), longestFailure)+grace)
				t.leave(previous, previous != cause) // a different cause means that the previous one has recovered
			}
		}))
	if err == nil {
		t.end(cause)
	}
	t.leave(cause, err == nil)
	return err
}

// ServerOf names the server at fault, or returns "" if none is.
func ServerOf(err error) string {
	var fromServer interface{ Server() string }
	if errors.As(err, &fromServer) {
		return fromServer.Server()
	}
	return ""
}

func (t *Tracker) count(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.retries == nil {
		t.retries = map[string]int64{}
	}
	t.retries[ServerOf(err)]++
}

// Counts counts the failed attempts so far by the server at fault, which is "" if none was.
func (t *Tracker) Counts() map[string]int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.retries)
}

// enter notes that a task waits on a failure, which stands for some time from now.
func (t *Tracker) enter(task string, err error, stands time.Duration) (cause string) {
	cause = cmp.Or(ServerOf(err), task)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.causes == nil {
		t.causes = map[string]*failing{}
	}
	known := cmp.Or(t.causes[cause], &failing{})
	if known.isPast() {
		slog.Warn("waiting and retrying", "task", task, "error", err)
	}
	known.message, known.server = err.Error(), ServerOf(err)
	known.waiting++
	if overAt := time.Now().Add(stands); overAt.After(known.overAt) {
		known.overAt = overAt
	}
	t.causes[cause] = known
	return cause
}

// isPast reports whether a failure that comes now is a new outage. A task may be stopped by the
// very outage that the next one is about to meet.
func (f *failing) isPast() bool {
	if f.waiting == 0 {
		return time.Since(f.abandoned) > sameOutage
	}
	return time.Since(f.overAt) > sameOutage
}

// end notes that one task has got through. If the cause still fails for another, that one's next attempt says so.
func (t *Tracker) end(cause string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if known := t.causes[cause]; known != nil {
		known.overAt = time.Now()
	}
}

func (t *Tracker) leave(cause string, recovered bool) {
	if cause == "" {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.causes[cause].waiting--; t.causes[cause].waiting > 0 {
		return
	}
	t.causes[cause].abandoned = time.Now()
	if recovered {
		delete(t.causes, cause)
		slog.Info("working again", "what", cause)
	}
}

// List describes what is failing now.
func (t *Tracker) List() []string {
	messages, _ := t.Failures()
	return messages
}

// Failures is List, with the server at fault for each message, or "" if none is.
func (t *Tracker) Failures() (messages, servers []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	messages, servers = []string{}, []string{}
	byMessage := func(a, b *failing) int { return cmp.Compare(a.message, b.message) }
	for _, failing := range slices.SortedFunc(maps.Values(t.causes), byMessage) {
		if failing.waiting > 0 && time.Now().Before(failing.overAt) {
			messages, servers = append(messages, failing.message), append(servers, failing.server)
		}
	}
	return messages, servers
}

// Sleep waits for d, or returns ctx's error as soon as ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// Poll calls done at an interval until it reports true or an error, or ctx ends.
func Poll(ctx context.Context, interval time.Duration, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := Sleep(ctx, interval); err != nil {
			return err
		}
	}
}
