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
	eventSize = 25     // asset ids per event; few, so that slow files are spread over the instances
	idPage    = 10_000 // how many asset ids a rebuild reads per query
	// publishPage is how many assets are queued at once for retries or healing. It is small, since new changes wait behind them.
	publishPage = 100
	maxBacklog  = 2 * publishPage // retries and healing wait while more assets than this are queued
	// To check a URL with no ETag or Last-Modified, healing must download the file. It does so only once in this many passes.
	passesPerDownload = 60

	retryInterval   = time.Second    // how often to look for due retries; less than the shortest retry delay
	backlogInterval = time.Second    // how often to check whether the topic's backlog has shrunk
	cleanupInterval = time.Hour      // how often unused text is deleted; not urgent, as it only takes space
	grace           = 48 * time.Hour // how long unused text is kept, so that it survives a catalog reload
)

// AskForAll queues every searchable asset (an attached file or URL), to check it for a new version.
// The report of the given run will list the assets that cannot be read.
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
	HealRate int // how many assets healing checks per second; 0 turns healing off
	HealRest time.Duration
}

// Jobs returns the background jobs: retrying failed assets, deleting unused text, and healing.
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

// The heal method queues every searchable asset for a check. This finds files that were replaced without a database change.
func (k *Keeper) heal(ctx context.Context) error {
	return eachSearchable(ctx, k.DB, publishPage, passesPerDownload*k.HealRest, func(ids []int64) error {
		if err := k.publishInTurn(ctx, ids, event.CauseRepair); err != nil {
			return err
		}
		return retry.Sleep(ctx, time.Duration(len(ids))*time.Second/time.Duration(k.HealRate))
	})
}

// publishInTurn waits to publish until indexing is not paused and the backlog is small. Otherwise a slow file server would let
// the backlog grow without limit.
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
