package rebuild

import (
	"context"
	"errors"
	"slices"

	"tidelta/sql"
	"tidelta/sql/state"
)

// The stamp shows whether the database was restored from a backup. It is a rising number in the database, with a copy
// in the _meta of the shared store index. If the copy is higher than the database's number, the database was restored.
// Tickets cannot reveal a restore: they follow the clock, so a restored database soon issues higher tickets again.

// stampedIndex returns the name of the index that stores the copy of the stamp. It prefers the index behind the alias to the
// serving index recorded in the database, because a restored database may name an index that has since been deleted.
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

// checkRestoreAlone checks only whether the database was restored, so it needs neither Kafka nor the Commerce tables.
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

// copyStamp raises the stamp in the database, and copies it to the engine.
// Call checkRestore first: once the two numbers are equal, a restore can no longer be detected.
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

// Stamp raises the stamp, the number that reveals a database restore, and copies it to the engine.
// An instance calls Stamp as it stops, so that restoring even a backup from just before the stop is detected.
func (s *Supervisor) Stamp(ctx context.Context) error {
	v, err := s.checkRestoreAlone(ctx)
	if err != nil {
		return err
	}
	return s.copyStamp(ctx, v)
}
