package brake

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"tidelta/internal/index"
	"tidelta/sql/state"
)

const (
	// Harm is slight while it has reached no more than one in slightPart of a store's entries within slightWindow.
	// It goes on once no more has come for slightPause.
	slightPart, slightWindow, slightPause = 20, time.Hour, 3 * time.Second
	// A load has ended once it harms no more than one in tricklePart of the entries during Brake.Pause.
	// Waiting for none at all could last for ever in a shop that hides an entry now and then.
	tricklePart = 500
)

// load is what is known of the harm that the brake has deferred for a store.
type load struct {
	age, quiet time.Duration // since its first deferred write, and since its latest

	entries       int64 // that the store shows
	harmed        int64 // within slightWindow, whether deferred or written
	newlyDeferred int64 // within Brake.Pause
}

func (l load) slight() int64  { return l.entries / slightPart }
func (l load) trickle() int64 { return max(l.entries/tricklePart, 1) }

// mayPass keeps more than slight harm back until its load has ended, since the rest of the load may be worse.
func (l load) mayPass(pause time.Duration) bool {
	return l.harmed <= l.slight() && l.quiet > slightPause || l.age > pause && l.newlyDeferred <= l.trickle()
}

// release is called for a store that was found within the limit. A `wait` does not hasten it: repeated
// waits, as from healing, would then let a bad load through in parts.
func (b *Brake) release(ctx context.Context, brake state.Brake) error {
	if brake.Harm != nil {
		slog.Info("the brake lets go", "store", brake.Store)
		// These ids must pass the brake again, since the database may go bad once more before they are written.
		return state.Release(ctx, b.DB, brake.Store, time.Time{})
	}
	l, err := b.readLoad(ctx, brake)
	if err != nil || !l.mayPass(b.Pause) {
		return err
	}
	return state.Release(ctx, b.DB, brake.Store, brake.Now) // the check saw all that was deferred before it
}

func (b *Brake) readLoad(ctx context.Context, brake state.Brake) (load, error) {
	l := load{age: brake.Now.Sub(brake.Since), quiet: brake.Now.Sub(brake.DeferredAt)}
	targets, err := state.Targets(ctx, b.DB)
	at := slices.IndexFunc(targets, func(t state.Target) bool {
		return t.State == state.Serving && t.Store == brake.Store && index.Of(t.Kind).Guarded
	})
	if err != nil || at < 0 || b.Share == 0 {
		return l, err
	}
	serving := targets[at]
	if forced, err := state.IsForced(ctx, b.DB, brake.Store); forced || err != nil {
		return l, err
	}
	if l.entries, err = b.countEntries(ctx, serving); err != nil {
		return l, err
	}
	if l.harmed, err = state.CountHarmed(ctx, b.DB, serving.AliasKey, slightWindow, l.slight()+1); err != nil {
		return l, err
	}
	l.newlyDeferred, err = state.CountNewlyDeferred(ctx, b.DB, serving.AliasKey, b.Pause, l.trickle()+1)
	return l, err
}
