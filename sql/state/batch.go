package state

import (
	"context"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/sql/changes"
)

// BatchState is the part of tidelta's own state that a consumer needs before it builds a batch's documents.
type BatchState struct {
	Paused  bool
	Targets []Target
	changes.Unrecorded
	DeadLetters []int64
	Holds       []Hold
}

// ReadBatchState reads the BatchState for a batch's ids in the batch's snapshot, in one round trip.
func ReadBatchState(ctx context.Context, s *sql.Snapshot, kind event.Kind, ids []int64, needs changes.Needs) (BatchState, error) {
	var batch BatchState
	var installation []Installation
	err := s.LookUp(ctx, func(r *sql.Reads) {
		sql.Collect(r, &installation, query("installation/read"))
		sql.Collect(r, &batch.Targets, query("target/list"))
		sql.CollectValues(r, &batch.DeadLetters, query("dead/among"), kind, ids)
		sql.Collect(r, &batch.Holds, query("brake/holds"))
		needs.CollectUnrecorded(r, &batch.Unrecorded, ids, s.Now)
	})
	if err != nil {
		return batch, err
	}
	if len(installation) == 0 {
		return batch, sql.ErrNotInstalled
	}
	batch.Paused = installation[0].Paused()
	return batch, installation[0].checkVersion()
}
