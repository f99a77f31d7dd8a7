package rebuild

import (
	"context"
	"errors"
	"slices"

	"tidelta/sql"
	"tidelta/sql/state"
)

// The stamp, or restore marker, detects a restore of the database. It is a rising number in the database, with a copy
// in the _meta of the shared index of stores. If the copy is the higher of the two, the database was restored. Tickets
// cannot serve for this, since they catch up with the clock after a restore.

// stampedIndex returns the index with the stamp's copy. It tries the alias first, as a restored database may name a deleted index.
func (v overview) stampedIndex() string {
	key := v.keys([]int64{})[0] // with no stores, keys lists only the shared aliases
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
	// Reread the stamp, since another instance may have raised it and its copy after v was read.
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

// checkRestoreAlone, unlike a full inspection, works without Kafka and the Commerce tables.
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

// copyStamp raises the stamp and its copy, which erases the evidence of a restore. So call checkRestore first.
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

// Stamp updates the restore marker when an instance stops. A restore to just before the stop can then be detected.
func (s *Supervisor) Stamp(ctx context.Context) error {
	v, err := s.checkRestoreAlone(ctx)
	if err != nil {
		return err
	}
	return s.copyStamp(ctx, v)
}
