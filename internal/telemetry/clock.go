package telemetry

import (
	"context"
	"sync/atomic"
	"time"
)

const clockLife, clockSamples = time.Minute, 3

// clock tells the database's time, which is the only one that all instances share. It counts on
// from a reading by the monotonic clock, so this machine's date does not matter.
type clock struct{ reading atomic.Pointer[clockReading] }

type clockReading struct{ local, database time.Time }

// at converts a time.Now. The result is never ahead of the database, and is behind by less than a
// round trip.
func (c *clock) at(local time.Time) time.Time {
	r := c.reading.Load()
	if r == nil {
		return local.UTC()
	}
	return r.database.Add(local.Sub(r.local)).Truncate(time.Microsecond)
}

func (c *clock) now() time.Time { return c.at(time.Now()) }

// set takes a new reading if the last is old. Of a few, it keeps the one whose reply was quickest.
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
