package sweep

import "time"

// burst is the most query time that an idle sweep can save up. The savings let it scan at once after a small change.
const burst = time.Second

// A budget is a token bucket that limits the sweep's queries to a share of the time. One query may overdraw the budget. No scan
// then starts until the budget refills. The sweep cannot simply sleep, since it must keep reading PostgreSQL's write counters.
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
