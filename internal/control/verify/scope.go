package verify

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"tidelta/internal/index"
	"tidelta/sql"
	"tidelta/sql/state"
	"tidelta/transforms"
)

type scope struct {
	stores  []transforms.Store
	indexes map[state.AliasKey]state.Target // the indexes that can be compared
	unbuilt map[state.AliasKey]string       // for each remaining alias, why it cannot be compared
}

func (p *pass) scope(ctx context.Context, snap *sql.Snapshot) (scope, error) {
	stores, err := p.Builder.Stores(ctx, snap)
	s := scope{stores, map[state.AliasKey]state.Target{}, map[state.AliasKey]string{}}
	if err != nil {
		return s, err
	}
	targets, err := state.Targets(ctx, snap)
	if err != nil {
		return s, err
	}
	if p.Options.Run == "" {
		for _, store := range s.stores {
			for _, kind := range index.Kinds() {
				s.unbuilt[index.KeyOf(kind, store.ID)] = "it has no index yet"
			}
		}
	}
	for _, t := range targets {
		if !p.compares(t) {
			continue
		}
		if err := index.CheckFormat(t); err != nil {
			return s, err
		}
		if p.Options.Run != "" {
			t.StaleSince = nil // compare the index even if it is marked for another rebuild: it will still go live
		}
		why := p.Builder.Outdated(t)
		if !t.Shared() && len(s.storesOf(t.AliasKey)) == 0 {
			why = "its store is no longer indexed"
		}
		s.unbuilt[t.AliasKey] = why
		if why == "" {
			delete(s.unbuilt, t.AliasKey)
			s.indexes[t.AliasKey] = t
		}
	}
	// Skip the indexes that all stores share while any index awaits a rebuild, because every rebuild replaces them.
	if len(s.unbuilt) > 0 {
		maps.DeleteFunc(s.indexes, func(key state.AliasKey, _ state.Target) bool { return key.Shared() })
	}
	return s, nil
}

func (p *pass) compares(t state.Target) bool {
	if p.Options.Run != "" {
		return t.State == state.Incoming && t.Run == p.Options.Run
	}
	return t.State == state.Serving
}

func (p *pass) chose(key state.AliasKey) bool {
	return p.Stores == nil || key.Shared() || slices.Contains(p.Stores, key.Store)
}

func (s scope) has(index string) bool {
	for _, t := range s.indexes {
		if t.Name == index {
			return true
		}
	}
	return false
}

func (s scope) storesOf(key state.AliasKey) []transforms.Store {
	return slices.DeleteFunc(slices.Clone(s.stores), func(store transforms.Store) bool { return index.KeyOf(key.Kind, store.ID) != key })
}

func (p *pass) readScope(ctx context.Context) (s scope, err error) {
	err = p.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) (err error) {
		s, err = p.scope(ctx, snap)
		return err
	})
	return s, err
}

// chosenIndexes lists the indexes that this pass covers. It reads them afresh, since an index may become stale during the pass.
func (p *pass) chosenIndexes(ctx context.Context) ([]state.Target, error) {
	s, err := p.readScope(ctx)
	return slices.DeleteFunc(slices.Collect(maps.Values(s.indexes)), func(t state.Target) bool { return !p.chose(t.AliasKey) }), err
}

func (p *pass) reportUnbuilt(ctx context.Context) error {
	s, err := p.readScope(ctx)
	if err != nil {
		return err
	}
	for _, id := range p.Stores {
		if !slices.ContainsFunc(s.stores, func(store transforms.Store) bool { return store.ID == id }) {
			return fmt.Errorf("store %d is %w", id, index.ErrNoSuchStore)
		}
	}
	for key, why := range s.unbuilt {
		if p.chose(key) {
			p.report(Finding{Alias: key.Alias(p.Env), Problem: NotBuilt, Detail: why})
		}
	}
	return nil
}
