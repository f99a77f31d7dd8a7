package sweep

import "time"

// burst is the most time that can be saved up.
const burst = time.Second

// budget keeps the database's work to a share of the time. A step's cost is known only afterwards,
// so one may overdraw, and the next then waits until that is paid off.
type budget struct {
	share   float64
	balance time.Duration
	asOf    time.Time
}

func newBudget(share float64) budget { return budget{share, burst, time.Now()} }

func (b *budget) left() time.Duration {
	now := time.Now()
	b.balance, b.asOf = min(burst, b.balance+time.Duration(b.share*float64(now.Sub(b.asOf)))), now
	return b.balance
}

func (b *budget) spend(took time.Duration) { b.balance = b.left() - took }
