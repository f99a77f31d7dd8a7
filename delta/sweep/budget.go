package sweep

import "time"

// burst is the most working time that a budget can save up, so that a small change is swept at once.
const burst = time.Second

// budget is a token bucket that limits the sweep's share of the time. A step may overdraw it, and later steps then wait. Sleeping
// instead would stop the write counters from being read.
type budget struct {
	share   float64
	balance time.Duration
	asOf    time.Time
}

func newBudget(share float64) budget { return budget{share, burst, time.Now()} }

func (b *budget) left() time.Duration {
	return min(burst, b.balance+time.Duration(b.share*float64(time.Since(b.asOf))))
}

func (b *budget) spend(took time.Duration) { *b = budget{b.share, b.left() - took, time.Now()} }
