package attachments

import (
	"context"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"tidelta/internal/event"
	"tidelta/internal/retry"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/state"
)

const (
	// eventSize is small, so that instances share even a few slow files.
	eventSize = 25
	// idPage is how many assets one query lists for a rebuild.
	idPage = 10_000
	// askPage is how many assets retries or healing ask for at once. It is small, because a changed
	// asset may have to queue behind them.
	askPage = 100
	// passesPerDownload is how many passes of healing go by between downloads of a URL that has no
	// ETag or Last-Modified.
	passesPerDownload = 60

	retryInterval, cleanupInterval = time.Second, time.Hour
	// grace keeps unused text through a reload of the catalog.
	grace = 48 * time.Hour
)

// AskForAll has every searchable asset checked, and its failure noted in the report of a run.
func AskForAll(ctx context.Context, db *sql.DB, kafka *producer.Producer, run string) error {
	for after := int64(math.MinInt64); ; {
		ids, err := state.SearchableAssets(ctx, db, after, idPage, 0)
		if err != nil || len(ids) == 0 {
			return err
		}
		if err := ask(ctx, db, kafka, event.Event{IDs: ids, Cause: event.CauseRebuild, Run: run}); err != nil {
			return err
		}
		after = slices.Max(ids)
	}
}

// ask completes an event that has ids and a cause, and publishes it.
func ask(ctx context.Context, db *sql.DB, kafka *producer.Producer, e event.Event) (err error) {
	e.Kind, e.Action, e.Lane = event.Attachment, event.Update, event.Bulk
	if e.TakenAt, err = db.Now(ctx); err != nil {
		return err
	}
	return kafka.Publish(ctx, e.Pages(eventSize))
}

// Keeper is the work on attachments that only the leader does. It only publishes events, so it needs no access to the files.
type Keeper struct {
	Env      string
	DB       *sql.DB
	Kafka    *producer.Producer
	Retries  *retry.Tracker
	HealRate int // assets a second; 0: no healing
	HealRest time.Duration
}

// Run retries, heals and removes unused text until ctx ends.
func (k *Keeper) Run(ctx context.Context) error {
	loops, ctx := errgroup.WithContext(ctx)
	every := func(rest time.Duration, task string, do func(context.Context) error) {
		loops.Go(func() error {
			return retry.Poll(ctx, rest, func() (bool, error) {
				return false, k.Retries.Until(ctx, task, func() error { return do(ctx) })
			})
		})
	}
	every(retryInterval, "retrying attachments", k.retryDue)
	every(cleanupInterval, "removing unused attachment text", func(ctx context.Context) error { return state.SweepAttachments(ctx, k.DB, grace) })
	if k.HealRate > 0 {
		every(k.HealRest, "healing attachments", k.heal)
	}
	return loops.Wait()
}

func (k *Keeper) retryDue(ctx context.Context) error {
	ids, err := state.TakeDueAssets(ctx, k.DB, askPage)
	if err != nil {
		return err
	}
	return k.askInTurn(ctx, ids, event.CauseRetry)
}

// heal has every source checked for a version that the database does not know of.
func (k *Keeper) heal(ctx context.Context) error {
	for after := int64(math.MinInt64); ; {
		ids, err := state.SearchableAssets(ctx, k.DB, after, askPage, passesPerDownload*k.HealRest)
		if err != nil || len(ids) == 0 {
			return err
		}
		if err := k.askInTurn(ctx, ids, event.CauseRepair); err != nil {
			return err
		}
		if err := retry.Sleep(ctx, time.Duration(len(ids))*time.Second/time.Duration(k.HealRate)); err != nil {
			return err
		}
		after = slices.Max(ids)
	}
}

// askInTurn waits until indexing is not paused and the topic's backlog is small, and then asks. The
// backlog would otherwise grow for as long as a source is slow.
func (k *Keeper) askInTurn(ctx context.Context, ids []int64, cause event.Cause) error {
	if len(ids) == 0 {
		return nil
	}
	err := retry.Poll(ctx, time.Second, func() (bool, error) {
		installation, err := state.ReadInstallation(ctx, k.DB, k.Env)
		if err != nil || installation.Paused() {
			return false, err
		}
		spans, err := k.Kafka.Backlog(ctx, k.Kafka.AttachmentTopic())
		var events int64
		for _, span := range spans {
			events += span.Len()
		}
		return events*eventSize <= 2*askPage, err
	})
	if err != nil {
		return err
	}
	return ask(ctx, k.DB, k.Kafka, event.Event{IDs: ids, Cause: cause})
}
