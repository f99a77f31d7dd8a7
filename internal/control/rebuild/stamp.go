package rebuild

import (
	"context"
	"errors"
	"slices"

	"tidelta/internal/search"
	"tidelta/sql"
	"tidelta/sql/state"
)

// A rising stamp is kept in the database, and a copy in the index of stores. A copy that is ahead
// means that the database was restored. The ticket sequence itself would not do: the first ticket
// after a restore lifts it to the clock.

// stamped returns the index that has the copy, or "" if there is none yet. The alias comes first,
// because a restored database may name an index that is long gone.
func (s *Supervisor) stamped(ctx context.Context, v overview) (index string, meta search.Meta, err error) {
	key := v.keys([]int64{})[0] // the first shared index
	holders := v.holders[v.alias(key)]
	if i := slices.IndexFunc(holders, v.isOurs); i >= 0 {
		index = holders[i]
	} else if serving, ok := v.find(key, state.Serving); ok {
		index = serving.Name
	} else {
		return "", meta, nil
	}
	meta, err = s.Engine.Meta(ctx, index)
	return index, meta, err
}

func (s *Supervisor) checkRestore(ctx context.Context, v *overview) (err error) {
	if v.stamped, v.meta, err = s.stamped(ctx, *v); err != nil || v.meta.Ticket <= v.Stamp {
		return err
	}
	if err := state.MarkStale(ctx, s.DB, nil, "the database was restored from a backup"); err != nil {
		return err
	}
	v.targets, err = state.Targets(ctx, s.DB)
	return err
}

// copyStamp must come after checkRestore, since it overwrites the copy by which a restore is noticed.
func (s *Supervisor) copyStamp(ctx context.Context, v overview) error {
	if v.stamped == "" {
		return nil
	}
	stamp, err := state.RaiseStamp(ctx, s.DB, v.meta.Ticket)
	if errors.Is(err, sql.ErrNotFound) {
		stamp, err = v.Stamp, nil
	}
	if err != nil || stamp == v.meta.Ticket {
		return err
	}
	v.meta.Ticket = stamp
	return s.Engine.SetMeta(ctx, v.stamped, v.meta)
}

// Stamp records the last tickets, so that a restore to just before a stop is noticed.
func (s *Supervisor) Stamp(ctx context.Context) error {
	v, err := s.readOverview(ctx)
	if err != nil {
		return err
	}
	if err := s.checkRestore(ctx, &v); err != nil {
		return err
	}
	return s.copyStamp(ctx, v)
}
