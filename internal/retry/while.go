package retry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

const (
	// checkEvery is short, so that several checks run before the `patience` timeout.
	checkEvery = 3 * time.Second
	// patience is how long checks may fail before the work is cancelled. It is longer than a server's restart.
	patience = 12 * time.Second
)

// ErrUnfit is the context.Cause with which While cancels work.
var ErrUnfit = errors.New("this instance cannot do the work")

// While runs the `work` function for as long as `check` passes. If the check keeps failing, the work is cancelled so that another
// instance can take over, and is restarted when the check passes again. While returns when the work ends by itself.
func While(ctx context.Context, what string, check, work func(context.Context) error) error {
	for {
		err := Poll(ctx, time.Second, func() (bool, error) { return checkWithin(ctx, patience, check) == nil, nil })
		if err != nil {
			return err
		}
		working, giveUp := context.WithCancelCause(ctx)
		var watching sync.WaitGroup
		watching.Go(func() { giveUp(watch(working, check)) })
		err = work(working)
		cause := context.Cause(working)
		giveUp(nil)
		watching.Wait()
		if IsFatal(err) || !errors.Is(cause, ErrUnfit) {
			return err
		}
		slog.Warn("leaving work to other instances", "what", what, "error", cause)
	}
}

func watch(ctx context.Context, check func(context.Context) error) error {
	for deadline := time.Now().Add(patience); ; {
		if err := Sleep(ctx, checkEvery); err != nil {
			return err
		}
		switch err := checkWithin(ctx, patience/2, check); {
		case err == nil:
			deadline = time.Now().Add(patience)
		case ctx.Err() == nil && !time.Now().Before(deadline):
			return fmt.Errorf("%w: %w", ErrUnfit, err)
		}
	}
}

func checkWithin(ctx context.Context, timeout time.Duration, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return check(ctx)
}
