package verify

import (
	"context"
	"fmt"
	"slices"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/sql"
	"tidelta/transforms"
)

// scope is the stores and indexes as one snapshot has them.
type scope struct {
	stores []transforms.Store
	// indexes are those chosen that can be compared, and unbuilt says why each of the others cannot.
	indexes map[sql.Slot]sql.Target
	unbuilt map[sql.Slot]string
}

func (p *pass) scope(ctx context.Context, snap *sql.Snapshot) (scope, error) {
	s := scope{indexes: map[sql.Slot]sql.Target{}, unbuilt: map[sql.Slot]string{}}
	var err error
	if s.stores, err = p.Builder.Stores(ctx, snap); err != nil {
		return s, err
	}
	targets, err := snap.Targets(ctx)
	if err != nil {
		return s, err
	}
	if p.Options.Run == "" {
		for _, store := range s.stores {
			for _, kind := range event.Kinds {
				s.unbuilt[sql.SlotOf(kind, store.ID)] = "it has no index yet"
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
			t.StaleSince = nil // it is swapped in all the same, so it must not be older than the one that serves
		}
		why := p.Builder.Outdated(t)
		if t.Kind != event.Store && len(s.storesOf(t.Slot)) == 0 {
			why = "its store is no longer indexed"
		}
		if s.unbuilt[t.Slot] = why; why == "" {
			delete(s.unbuilt, t.Slot)
			s.indexes[t.Slot] = t
		}
	}
	// The index of stores changes with the rebuild of any store.
	if len(s.unbuilt) > 0 {
		delete(s.indexes, sql.Slot{Kind: event.Store})
	}
	return s, nil
}

func (p *pass) compares(t sql.Target) bool {
	if p.Options.Run != "" {
		return t.State == sql.Incoming && t.Run == p.Options.Run
	}
	return t.State == sql.Serving
}

func (p *pass) chose(slot sql.Slot) bool {
	return p.Stores == nil || slot.Kind == event.Store || slices.Contains(p.Stores, slot.Store)
}

func (s scope) has(index string) bool {
	for _, t := range s.indexes {
		if t.Name == index {
			return true
		}
	}
	return false
}

// storesOf lists the stores whose documents belong in a slot.
func (s scope) storesOf(slot sql.Slot) []transforms.Store {
	return slices.DeleteFunc(slices.Clone(s.stores), func(store transforms.Store) bool { return sql.SlotOf(slot.Kind, store.ID) != slot })
}

func (p *pass) readScope(ctx context.Context) (s scope, err error) {
	err = p.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) (err error) {
		s, err = p.scope(ctx, snap)
		return err
	})
	return s, err
}

func (p *pass) reportUnbuilt(ctx context.Context) error {
	s, err := p.readScope(ctx)
	if err != nil {
		return err
	}
	for _, id := range p.Stores {
		if len(s.storesOf(sql.SlotOf(event.Product, id))) == 0 {
			return fmt.Errorf("store %d is %w", id, index.ErrNoSuchStore)
		}
	}
	for slot, why := range s.unbuilt {
		if p.chose(slot) {
			p.report(Finding{Alias: search.Alias(p.Env, slot.Store, slot.Kind), Problem: NotBuilt, Detail: why})
		}
	}
	return nil
}
