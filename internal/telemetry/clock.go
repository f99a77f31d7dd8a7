package telemetry

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	// clockLife is how long a reading of the database's clock is reused. Clocks drift very little in a minute.
	clockLife = time.Minute
	// clockSamples is how many queries make one reading, so that one slow response cannot skew it.
	clockSamples = 3
)

// clock estimates the database's time from a recent reading of it, so that all instances measure with the same clock.
type clock struct{ reading atomic.Pointer[clockReading] }

type clockReading struct{ local, database time.Time }

// The at method converts a local time to database time. The result is never ahead of the database's clock, and is
// behind it by at most one query's round trip.
func (c *clock) at(local time.Time) time.Time {
	r := c.reading.Load()
	if r == nil {
		return local.UTC()
	}
	return r.database.Add(local.Sub(r.local)).Truncate(time.Microsecond)
}

func (c *clock) now() time.Time { return c.at(time.Now()) }

// The set method reads the database's clock if the last reading has expired. It queries the time several times, and
// keeps the reply that arrived with the least delay.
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
