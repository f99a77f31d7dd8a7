package rebuild

import (
	"context"
	"errors"
	"slices"

	"tidelta/sql"
	"tidelta/sql/state"
)

// The stamp, or restore marker, is a rising number in the database, with a copy in the index of stores. A higher copy
// means that the database was restored. The ticket sequence would not show that, since it jumps to the clock.

// stampedIndex returns the index with the stamp's copy, or "". The alias is tried first, because
// a restored database may name a deleted index.
func (v overview) stampedIndex() string {
	key := v.keys([]int64{})[0] // the first shared index
	behind := v.aliases[v.alias(key)]
	if i := slices.IndexFunc(behind, v.isOurs); i >= 0 {
		return behind[i]
	}
	if serving, _ := v.find(key, state.Serving); v.uuids[serving.Name] != "" {
		return serving.Name
	}
	return ""
}

func (s *Supervisor) checkRestore(ctx context.Context, v *overview) (err error) {
	v.stamped = v.stampedIndex()
	if v.stamped != "" {
		v.meta, err = s.Engine.Meta(ctx, v.stamped)
	}
	if err != nil || v.meta.Ticket <= v.Stamp {
		return err
	}
	// Another instance may have raised both numbers since the overview was read, so the database is asked again.
	v.Installation, err = state.ReadInstallation(ctx, s.DB, s.Env)
	if err != nil || v.meta.Ticket <= v.Stamp {
		return err
	}
	if err := state.MarkStale(ctx, s.DB, nil, "the database was restored from a backup"); err != nil {
		return err
	}
	v.targets, err = state.Targets(ctx, s.DB)
	return err
}

// checkRestoreAlone needs neither Kafka nor the Commerce tables, unlike an inspection.
func (s *Supervisor) checkRestoreAlone(ctx context.Context) (overview, error) {
	v, err := s.readEngineAndInstallation(ctx)
	if err == nil {
		v.targets, err = state.Targets(ctx, s.DB)
	}
	if err == nil {
		err = s.checkRestore(ctx, &v)
	}
	return v, err
}

// copyStamp must follow checkRestore, since it overwrites the evidence of a restore.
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

// Stamp updates the restore marker when an instance stops, so that a restore to just before the stop is noticed.
func (s *Supervisor) Stamp(ctx context.Context) error {
	v, err := s.checkRestoreAlone(ctx)
	if err != nil {
		return err
	}
	return s.copyStamp(ctx, v)
}
