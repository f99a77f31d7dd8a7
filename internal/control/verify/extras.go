package verify

import (
	"context"
	"math"
	"slices"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

// findExtras goes through the engine's _ids for those that compareSources had no reason to ask for.
func (p *pass) findExtras(ctx context.Context, kind event.Kind) error {
	s, err := p.readScope(ctx)
	if err != nil {
		return err
	}
	for key, index := range s.indexes {
		if key.Kind != kind || !p.chose(key) {
			continue
		}
		if err := p.Engine.Refresh(ctx, index.Name); err != nil {
			return err
		}
		err := p.Engine.ScanIDs(ctx, index.Name, func(ids []string) error {
			suspects, err := p.extrasAmong(ctx, s, index, ids)
			if err != nil {
				return err
			}
			// An _id costs a small part of what a document does.
			return p.endPage(ctx, kind, math.MaxInt64, len(ids)/20, suspects)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) extrasAmong(ctx context.Context, s scope, index state.Target, documentIDs []string) ([]suspect, error) {
	var suspects []suspect
	var sources, existing []int64
	sourceOf := s.sourceOf(index.AliasKey)
	for _, id := range documentIDs {
		if source, ok := sourceOf(id); ok {
			sources = append(sources, source)
			continue
		}
		suspects = append(suspects, suspect{
			Finding: Finding{Alias: index.Alias(p.Env), ID: id, Problem: Extra},
			place:   place{index.Name, id}, kind: index.Kind, unknownID: true,
		})
	}
	err := p.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) (err error) {
		existing, err = shop.ExistingSourceIDs(ctx, snap, index.Kind, sources)
		return err
	})
	gone := slices.DeleteFunc(sources, func(id int64) bool {
		_, found := slices.BinarySearch(existing, id)
		return found
	})
	if err != nil || len(gone) == 0 {
		return suspects, err
	}
	ofGone, _, err := p.compare(ctx, index.Kind, gone)
	return append(suspects, slices.DeleteFunc(ofGone, func(found suspect) bool {
		return found.index != index.Name || !slices.Contains(documentIDs, found.id) // each is met in its own page
	})...), err
}

// sourceOf returns a function that finds the id behind an _id of an alias, if it is one of ours.
func (s scope) sourceOf(key state.AliasKey) func(documentID string) (int64, bool) {
	stores := s.storesOf(key)
	return func(documentID string) (int64, bool) {
		for _, store := range stores {
			if source, ok := index.SourceOf(key.Kind, store, documentID); ok {
				return source, true
			}
		}
		return 0, false
	}
}

// stillUnknown returns the suspects whose _id is unknown in this snapshot too. A store may have gained a language or catalog.
func (p *pass) stillUnknown(ctx context.Context, snap *sql.Snapshot, suspects []suspect) ([]suspect, error) {
	s, err := p.scope(ctx, snap)
	var unknown []suspect
	for key, index := range s.indexes {
		sourceOf := s.sourceOf(key)
		for _, found := range suspects {
			if _, ours := sourceOf(found.id); found.unknownID && found.index == index.Name && !ours {
				unknown = append(unknown, found)
			}
		}
	}
	return unknown, err
}
