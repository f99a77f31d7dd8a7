// Package retry retries work while a server is failing, and remembers the current failures.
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

	"github.com/cenkalti/backoff/v7"
)

// Fatal marks an error that a retry cannot fix.
func Fatal(err error) error { return fatal{err} }

type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

// IsFatal reports whether err was marked by Fatal.
func IsFatal(err error) bool { return errors.As(err, &fatal{}) }

// Tracker retries work, and lists the current failures. Its zero value is ready.
type Tracker struct {
	mu      sync.Mutex
	causes  map[string]*failing
	retries map[string]int64
}

type failing struct {
	message, server string
	waiting         int       // the number of tasks that are retrying
	abandoned       time.Time // when the last task stopped retrying without having succeeded
	// overAt is when the failure will count as over, unless it happens again. It is not enough to check that `waiting` is 0,
	// because a successful retry may run for days, and counts as waiting all that time.
	overAt time.Time
}

const (
	// firstPause is short, since most failures are a single lost connection.
	firstPause = 50 * time.Millisecond
	// Work resumes within longestPause after a server is back.
	longestPause = 2 * time.Second
	// A retry that works may not return for a long time. So a failure counts as over once the retry has run for
	// twice the failed attempt's duration, plus `grace`.
	grace = 5 * time.Second
	// longestFailure caps the duration that is doubled above. Otherwise, if an attempt ran for hours before it failed,
	// its failure would stay listed for hours.
	longestFailure = 2 * time.Minute
	// A failure that recurs within sameOutage counts as the same outage, and is not logged again.
	sameOutage = 30 * time.Second
)

// Until calls `attempt` until it succeeds or returns a Fatal error, or until ctx ends. An outage is logged when an attempt fails
// twice in a row. Each server's outage and recovery are logged only once, however many tasks are retrying.
func (t *Tracker) Until(ctx context.Context, task string, attempt func() error) (err error) {
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.MaxInterval = firstPause, longestPause

	// This loop does not use backoff.Retry, which would wrap the errors that callers print and compare.
	var cause string
	defer func() { t.leave(cause, err == nil) }()
	for failures := 1; ; failures++ {
		began := time.Now()
		err := attempt()
		switch {
		case err == nil:
			t.end(cause)
			return nil
		case IsFatal(err):
			return err
		case ctx.Err() != nil:
			return context.Cause(ctx)
		}
		t.count(err)
		wait := pause.NextBackOff()
		if failures > 1 {
			previous := cause
			cause = t.enter(task, err, wait+2*min(time.Since(began), longestFailure)+grace)
			t.leave(previous, previous != cause) // if a different server failed this time, count the previous one as recovered
		}
		if Sleep(ctx, wait) != nil {
			return context.Cause(ctx)
		}
	}
}

// ServerOf names the server that an error came from, or returns "".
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

// Counts returns the number of failed attempts, keyed by server. Failures that no server caused are under the key "".
func (t *Tracker) Counts() map[string]int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.retries)
}

// The enter method records a task's failure, and keeps it in List for at least the duration `lasts`.
// It returns the failure's key in t.causes: the failing server's name, or else the task's name.
func (t *Tracker) enter(task string, err error, lasts time.Duration) (cause string) {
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
	if overAt := time.Now().Add(lasts); overAt.After(known.overAt) {
		known.overAt = overAt
	}
	t.causes[cause] = known
	return cause
}

// isPast reports whether the outage ended more than sameOutage ago.
// The margin is there because one task may stop retrying just before another task meets the same outage.
func (f *failing) isPast() bool {
	if f.waiting == 0 {
		return time.Since(f.abandoned) > sameOutage
	}
	return time.Since(f.overAt) > sameOutage
}

// The end method removes a failure from List once a task succeeds. Any task that still fails will list the failure again.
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
	t.causes[cause].waiting--
	if t.causes[cause].waiting > 0 {
		return
	}
	t.causes[cause].abandoned = time.Now()
	if recovered {
		delete(t.causes, cause)
		slog.Info("working again", "what", cause)
	}
}

// List returns an error message for each server or task that is currently failing.
func (t *Tracker) List() []string {
	messages, _ := t.Failures()
	return messages
}

// Failures returns the same messages as List. servers[i] is the server that caused messages[i], or "" if no server did.
func (t *Tracker) Failures() (messages, servers []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	messages, servers = []string{}, []string{}
	byMessage := func(a, b *failing) int { return cmp.Compare(a.message, b.message) }
	for _, failing := range slices.SortedFunc(maps.Values(t.causes), byMessage) {
		if failing.waiting > 0 && time.Now().Before(failing.overAt) {
			messages = append(messages, failing.message)
			servers = append(servers, failing.server)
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

// Poll calls `done` repeatedly, pausing for the interval, until `done` returns true or an error, or ctx ends.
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
