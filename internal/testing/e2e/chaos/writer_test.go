package chaos

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"tidelta/internal/retry"
	"tidelta/internal/testing/model/edits"
)

const (
	firstSentinel = 5000
	// sentinels are enough that a stale one is seldom overwritten before the watcher has looked.
	sentinels = 16
)

// writer plays the shop.
type writer struct {
	pool      *pgxpool.Pool
	dice      *rand.Rand
	committed int
	// oldest is the lowest sentinel whose delete has not been sent.
	oldest atomic.Int64
}

func (w *writer) run(ctx context.Context) error {
	for retry.Sleep(ctx, 50*time.Millisecond) == nil {
		// A transaction that was given up on could commit after the round had been judged.
		_, err := w.pool.Exec(context.WithoutCancel(ctx), w.next())
		var refusal *pgconn.PgError
		const restarting = "57"
		switch {
		case err == nil:
			w.committed++
		case errors.As(err, &refusal) && !strings.HasPrefix(refusal.Code, restarting):
			return fmt.Errorf("the shop's transaction failed: %w", err)
		}
	}
	return nil
}

func (w *writer) next() string {
	switch roll := w.dice.IntN(100); {
	case roll < 45:
		return fmt.Sprintf("UPDATE catentdesc SET name = name::int + 1 WHERE catentry_id = %d", w.oldest.Load()+w.dice.Int64N(sentinels))
	case roll < 47:
		return "UPDATE catgrpdesc SET name = name::int + 1 WHERE catgroup_id = 5000"
	case roll < 52:
		oldest := w.oldest.Add(1)
		return fmt.Sprintf("DELETE FROM catentry WHERE catentry_id >= %d AND catentry_id < %d; CALL add_sentinel(%d)", firstSentinel, oldest, oldest+sentinels-1)
	}
	edit := edits.Reported().Example(w.dice.Int())
	// A rebuild mends whatever was lost before it, so most edits that cause one are passed over.
	if other := edits.AnyTable().Example(w.dice.Int()); w.dice.IntN(2) == 0 && (!other.StoreLevel || w.dice.IntN(20) == 0) {
		edit = other
	}
	return "SET LOCAL chaos.random = on; " + edit.SQL
}
