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
	// checkEvery is the interval between checks. It is short enough for several checks to fit within patience.
	checkEvery = 3 * time.Second
	// patience is how long checks may keep failing before the work is cancelled. It is longer than a server takes to restart.
	patience = 12 * time.Second
)

// ErrUnfit is the context.Cause that the work function sees when While cancels it.
var ErrUnfit = errors.New("this instance cannot do the work")

// While runs the work function for as long as the check function passes. If check keeps failing, While cancels work so that
// another instance can take over, and restarts work once check passes again. While returns when work ends by itself.
func While(ctx context.Context, what string, check, work func(context.Context) error) error {
	for {
		err := Poll(ctx, time.Second, func() (bool, error) { return checkBy(ctx, time.Now().Add(patience), check) == nil, nil })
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
		switch err := checkBy(ctx, time.Now().Add(patience/2), check); {
		case err == nil:
			deadline = time.Now().Add(patience)
		case ctx.Err() == nil && !time.Now().Before(deadline):
			return fmt.Errorf("%w: %w", ErrUnfit, err)
		}
	}
}

func checkBy(ctx context.Context, deadline time.Time, check func(context.Context) error) error {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	return check(ctx)
}
