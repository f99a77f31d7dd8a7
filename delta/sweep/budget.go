package sweep

import "time"

// burst is the most working time that a budget can save up. A small change is then swept at once, and a large
// change loads the database for no longer than this before the share applies.
const burst = time.Second

// budget limits the sweep's queries to a share of the time. A step may overdraw the budget, and the next step then
// waits. A background.Rest would not do, since the counters must still be read meanwhile.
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
