// Package background runs repeating jobs.
package background

import (
	"cmp"
	"context"
	"math"
	"time"

	"golang.org/x/sync/errgroup"

	"tidelta/internal/retry"
)

// Job is work that repeats: Run calls its Turn function, rests, and calls Turn again.
type Job struct {
	Name string // shown in the log and in `tidelta status` while the job is failing
	Turn func(context.Context) error
	Rest Pace // nil means no rest
	Wake Bell // ends a rest early; may be nil
}

// Pace says how long a job rests between two turns.
type Pace interface {
	After(work time.Duration) time.Duration
}

// Run runs the jobs concurrently, and retries a Turn that fails, until ctx ends or a Turn returns a fatal error.
func Run(ctx context.Context, retries *retry.Tracker, jobs ...Job) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, job := range jobs {
		group.Go(func() error { return job.repeat(ctx, retries) })
	}
	return group.Wait()
}

func (j Job) repeat(ctx context.Context, retries *retry.Tracker) error {
	if j.Rest == nil {
		j.Rest = Rest{}
	}
	for {
		var began time.Time
		err := retries.Until(ctx, j.Name, func() error {
			began = time.Now()
			return j.Turn(ctx)
		})
		if err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-j.Wake:
		case <-time.After(j.Rest.After(time.Since(began))):
		}
	}
}

// Rest is a Pace that waits longer after longer work, so that a costly job runs only a fraction of the time.
type Rest struct {
	Least  time.Duration
	Factor float64       // the rest as a multiple of the work's duration
	Most   time.Duration // 0 means no limit
}

// Every returns a Rest of a fixed interval.
func Every(interval time.Duration) Rest { return Rest{Least: interval} }

// After returns how long to wait after work that took the given time.
func (r Rest) After(work time.Duration) time.Duration {
	return max(r.Least, min(time.Duration(r.Factor*float64(work)), cmp.Or(r.Most, math.MaxInt64)))
}

// Bell wakes one waiting goroutine. Several rings while the goroutine is busy wake it only once.
type Bell chan struct{}

// NewBell returns a bell that has not rung.
func NewBell() Bell { return make(Bell, 1) }

// Ring wakes the goroutine, and never blocks.
func (b Bell) Ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}
