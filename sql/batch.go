package sql

import (
	"context"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/event"
)

// BatchState is what a consumer must know, in its own snapshot, before it builds documents.
type BatchState struct {
	Paused  bool
	Targets []Target
	// UnrecordedLinks are links that the documents would be built from and tidelta.link lacks.
	UnrecordedLinks []Link
	UnsetAlarms     []Alarm
	DeadLetters     []int64
}

// BatchState reads the state for some ids of a kind.
func (s *Snapshot) BatchState(ctx context.Context, kind event.Kind, ids []int64) (BatchState, error) {
	var state BatchState
	var installation []Installation
	err := s.lookUp(ctx, func(r *reads) {
		collect(r, &installation, "installation/read")
		collect(r, &state.Targets, "target/list")
		collectWith(r, &state.DeadLetters, pgx.RowTo[int64], "dead/among", kind, ids)
		switch kind {
		case event.Category:
			collect(r, &state.UnrecordedLinks, "links/unrecorded_category", ids)
		case event.Product:
			collect(r, &state.UnrecordedLinks, "links/unrecorded_product", ids)
			collect(r, &state.UnsetAlarms, "links/unset_alarms", ids, s.Now)
		}
	})
	if err != nil {
		return state, err
	}
	if len(installation) == 0 {
		return state, ErrNotInstalled
	}
	state.Paused = installation[0].Paused()
	return state, installation[0].checkVersion()
}
