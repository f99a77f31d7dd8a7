package telemetry

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	// clockLife is how long one reading is reused. Clocks drift very little in a minute.
	clockLife = time.Minute
	// clockSamples is above one, so that one slow response does not skew a reading.
	clockSamples = 3
)

// clock tells the database's time, which all instances share, as the last reading plus the monotonic time since.
type clock struct{ reading atomic.Pointer[clockReading] }

type clockReading struct{ local, database time.Time }

// at converts a local time to the database's time. The result is never ahead, and is behind by less than a round trip.
func (c *clock) at(local time.Time) time.Time {
	r := c.reading.Load()
	if r == nil {
		return local.UTC()
	}
	return r.database.Add(local.Sub(r.local)).Truncate(time.Microsecond)
}

func (c *clock) now() time.Time { return c.at(time.Now()) }

// set refreshes an old reading from the database, using the sample with the fastest response.
func (c *clock) set(ctx context.Context, now func(context.Context) (time.Time, error)) {
	if r := c.reading.Load(); r != nil && time.Since(r.local) < clockLife {
		return
	}
	var best *clockReading
	for range clockSamples {
		database, err := now(ctx)
		if err != nil {
			return
		}
		if local := time.Now(); best == nil || database.Sub(best.database) > local.Sub(best.local) {
			best = &clockReading{local, database.UTC()}
		}
	}
	c.reading.Store(best)
}
