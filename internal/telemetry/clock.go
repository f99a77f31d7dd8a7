package telemetry

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	// clockLife is how long a reading of the database's clock is reused. Clocks drift very little in a minute.
	clockLife = time.Minute
	// clockSamples is how many times the database's clock is queried for one reading, so that one slow response cannot skew it.
	clockSamples = 3
)

// clock estimates the database's time, so that all instances measure with the same clock. It adds the elapsed monotonic time to
// its last reading of the database's clock.
type clock struct{ reading atomic.Pointer[clockReading] }

type clockReading struct{ local, database time.Time }

// at converts a local time to the database's time. The result is never ahead of the database's clock, and lags it by less
// than one round trip.
func (c *clock) at(local time.Time) time.Time {
	r := c.reading.Load()
	if r == nil {
		return local.UTC()
	}
	return r.database.Add(local.Sub(r.local)).Truncate(time.Microsecond)
}

func (c *clock) now() time.Time { return c.at(time.Now()) }

// set reads the database's clock again if the last reading has expired. It queries several times and keeps the fastest response.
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
