package telemetry

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	// clockLife is how long one reading is used. Two machines' clocks drift apart very little in that time.
	clockLife = time.Minute
	// clockSamples is more than one, so that a single slow response does not skew the reading.
	clockSamples = 3
)

// clock gives the database's time, which is the only time that all instances share. It adds the monotonic time that has
// passed since the last reading, so this machine's date does not matter.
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

// set takes a new reading if the last reading is old. It keeps the sample whose response came back fastest.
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
