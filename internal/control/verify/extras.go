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
	"tidelta/transforms"
)

// Scanning an _id is far cheaper than comparing a document, so healing's rate limit counts this many _ids as one document.
const idsPerDocument = 20

// findExtras scans the engine's _ids for documents that have no row in the database.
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
			return p.endPage(ctx, kind, math.MaxInt64, len(ids)/idsPerDocument, suspects)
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
	stores := s.storesOf(index.AliasKey)
	for _, id := range documentIDs {
		if source, ok := sourceOf(index.Kind, stores, id); ok {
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
		// Keep only the documents on the current page of the scan. The others are reported when the scan reaches them.
		return found.index != index.Name || !slices.Contains(documentIDs, found.id)
	})...), err
}

// sourceOf returns the database id that an _id was made from. ok is false if the _id is not valid in any of the stores.
func sourceOf(kind event.Kind, stores []transforms.Store, documentID string) (source int64, ok bool) {
	for _, store := range stores {
		if source, ok := index.SourceOf(kind, store, documentID); ok {
			return source, true
		}
	}
	return 0, false
}

// stillUnknown returns the suspects whose _id is still invalid. An _id can become valid if a store gains a language or catalog.
func (s scope) stillUnknown(suspects []suspect) (unknown []suspect) {
	for key, index := range s.indexes {
		stores := s.storesOf(key)
		for _, found := range suspects {
			if _, ours := sourceOf(key.Kind, stores, found.id); found.unknownID && found.index == index.Name && !ours {
				unknown = append(unknown, found)
			}
		}
	}
	return unknown
}
