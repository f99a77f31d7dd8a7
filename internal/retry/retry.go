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
}

// Until calls attempt until it succeeds, fails fatally or ctx ends. A failure that comes twice in
// a row is logged once for its server, however many tasks meet it, and so is the recovery.
func (t *Tracker) Until(ctx context.Context, task string, attempt func() error) error {
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.MaxInterval = 50*time.Millisecond, 2*time.Second

	var failures int
	var cause string
	_, err := backoff.Retry(ctx, func() (none struct{}, err error) {
		if err = attempt(); IsFatal(err) {
			err = backoff.Permanent(err)
		}
		return none, err
	},
		backoff.WithBackOff(pause), backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(err error, _ time.Duration) {
			t.count(err)
			if failures++; failures > 1 {
				previous := cause
				cause = t.enter(task, err)
				t.leave(previous, previous != cause) // a different cause means that the previous one has recovered
			}
		}))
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

func (t *Tracker) enter(task string, err error) (cause string) {
	cause = cmp.Or(ServerOf(err), task)
	t.mu.Lock()
	defer t.mu.Unlock()
	// A task may be stopped by the very outage that the next one is about to meet.
	const sameOutage = 30 * time.Second
	if known := t.causes[cause]; known == nil || known.waiting == 0 && time.Since(known.abandoned) > sameOutage {
		if t.causes == nil {
			t.causes = map[string]*failing{}
		}
		t.causes[cause] = &failing{}
		slog.Warn("waiting and retrying", "task", task, "error", err)
	}
	t.causes[cause].message, t.causes[cause].server = err.Error(), ServerOf(err)
	t.causes[cause].waiting++
	return cause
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
		if failing.waiting > 0 {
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
