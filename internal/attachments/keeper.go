package attachments

import (
	"context"
	"math"
	"slices"
	"time"

	"tidelta/internal/background"
	"tidelta/internal/event"
	"tidelta/internal/retry"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/state"
)

const (
	eventSize = 25     // assets in an event; small, so that instances share even a few slow files
	idPage    = 10_000 // assets that one query lists for a rebuild
	// publishPage is the batch size of retries and healing. It is small, since a changed asset queues behind the batch.
	publishPage = 100
	maxBacklog  = 2 * publishPage // queued assets; keeps the workers busy
	// passesPerDownload makes healing download a URL that has no ETag or Last-Modified only on every 60th pass.
	passesPerDownload = 60

	retryInterval   = time.Second    // shorter than the first retry's delay
	backlogInterval = time.Second    // how often a long backlog is checked again
	cleanupInterval = time.Hour      // seldom, since unused text only costs space
	grace           = 48 * time.Hour // keeps unused text through a reload of the catalog
)

// AskForAll queues every searchable asset to be checked. Failures go to the run's report.
func AskForAll(ctx context.Context, db *sql.DB, kafka *producer.Producer, run string) error {
	return eachSearchable(ctx, db, idPage, 0, func(ids []int64) error {
		return publish(ctx, db, kafka, event.Event{IDs: ids, Cause: event.CauseRebuild, Run: run})
	})
}

func eachSearchable(ctx context.Context, db *sql.DB, pageSize int, downloadEvery time.Duration, use func([]int64) error) error {
	for after := int64(math.MinInt64); ; {
		ids, err := state.SearchableAssets(ctx, db, after, pageSize, downloadEvery)
		if err != nil || len(ids) == 0 {
			return err
		}
		if err := use(ids); err != nil {
			return err
		}
		after = slices.Max(ids)
	}
}

func publish(ctx context.Context, db *sql.DB, kafka *producer.Producer, e event.Event) (err error) {
	e.Kind, e.Action, e.Lane = event.Attachment, event.Update, event.Bulk
	e.TakenAt, err = db.Now(ctx)
	if err != nil {
		return err
	}
	return kafka.Publish(ctx, e.Pages(eventSize))
}

// Keeper runs the background jobs for attachments. It only publishes events, so it needs no access to the files.
type Keeper struct {
	Env      string
	DB       *sql.DB
	Kafka    *producer.Producer
	HealRate int // assets a second; 0 turns healing off
	HealRest time.Duration
}

// Jobs returns the jobs that retry failed assets, remove unused text and heal.
func (k *Keeper) Jobs() []background.Job {
	removeUnused := func(ctx context.Context) error { return state.SweepAttachments(ctx, k.DB, grace) }
	jobs := []background.Job{
		{Name: "retrying attachments", Turn: k.retryDue, Rest: background.Every(retryInterval)},
		{Name: "removing unused attachment text", Turn: removeUnused, Rest: background.Every(cleanupInterval)},
	}
	if k.HealRate > 0 {
		jobs = append(jobs, background.Job{Name: "healing attachments", Turn: k.heal, Rest: background.Every(k.HealRest)})
	}
	return jobs
}

func (k *Keeper) retryDue(ctx context.Context) error {
	ids, err := state.TakeDueAssets(ctx, k.DB, publishPage)
	if err != nil || len(ids) == 0 {
		return err
	}
	return k.publishInTurn(ctx, ids, event.CauseRetry)
}

// heal publishes every searchable asset, to find files that were replaced with no change in the database.
func (k *Keeper) heal(ctx context.Context) error {
	return eachSearchable(ctx, k.DB, publishPage, passesPerDownload*k.HealRest, func(ids []int64) error {
		if err := k.publishInTurn(ctx, ids, event.CauseRepair); err != nil {
			return err
		}
		return retry.Sleep(ctx, time.Duration(len(ids))*time.Second/time.Duration(k.HealRate))
	})
}

// publishInTurn publishes the ids once indexing is not paused and the topic's backlog is small. Without that wait, the backlog
// would grow for as long as a source is slow.
func (k *Keeper) publishInTurn(ctx context.Context, ids []int64, cause event.Cause) error {
	err := retry.Poll(ctx, backlogInterval, func() (bool, error) {
		installation, err := state.ReadInstallation(ctx, k.DB, k.Env)
		if err != nil || installation.Paused() {
			return false, err
		}
		spans, err := k.Kafka.Backlog(ctx, k.Kafka.AttachmentTopic())
		var events int64
		for _, span := range spans {
			events += span.Len()
		}
		return events*eventSize <= maxBacklog, err
	})
	if err != nil {
		return err
	}
	return publish(ctx, k.DB, k.Kafka, event.Event{IDs: ids, Cause: cause})
}
