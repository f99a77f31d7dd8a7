package verify

import (
	"bytes"
	"context"
	"slices"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/retry"
	"tidelta/sql"
	"tidelta/sql/state"
	"tidelta/transforms"
)

const (
	// fetchBytes bounds memory: once the built documents reach this size, they are compared and discarded.
	fetchBytes = 2 << 20
	// documentOverhead is added to each document's size in bytes, so that even an empty one counts towards fetchBytes.
	documentOverhead = 200
)

// A suspect is a document that differed from the database once. A change in flight may yet explain the difference.
type suspect struct {
	Finding
	place
	kind      event.Kind
	source    int64
	unknownID bool // tidelta would never generate this _id, so reindexing cannot remove the document
}

type place struct{ index, id string }

func places(suspects []suspect) map[place]bool {
	set := map[place]bool{}
	for _, s := range suspects {
		set[s.place] = true
	}
	return set
}

// The compare method builds the ids' documents. It returns those that differ from the engine's, and the number that should exist.
func (p *pass) compare(ctx context.Context, kind event.Kind, ids []int64) (suspects []suspect, documents int, err error) {
	err = retry.InHalves(ids, func(part []int64) (split bool, err error) {
		found, count, err := p.compareAtOnce(ctx, kind, part, nil)
		if index.IsRecordFault(err) {
			if len(part) > 1 {
				return true, nil
			}
			found, count, err = p.compareAtOnce(ctx, kind, part, err)
		}
		suspects = append(suspects, found...)
		documents += count
		return false, err
	})
	return suspects, documents, err
}

// compareAtOnce builds the ids' documents from one database snapshot, and compares them with the engine's copies.
// To report one id's documents as Unbuildable instead, pass only that id, with its error in `fault`.
func (p *pass) compareAtOnce(ctx context.Context, kind event.Kind, ids []int64, fault error) (suspects []suspect, documents int, err error) {
	var s scope
	var rows *index.Batch
	err = p.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) (err error) {
		s, err = p.scope(ctx, snap)
		if err != nil {
			return err
		}
		stores := slices.DeleteFunc(slices.Clone(s.stores), func(store transforms.Store) bool {
			key := index.KeyOf(kind, store.ID)
			_, comparable := s.indexes[key]
			return !comparable || !p.chose(key)
		})
		if fault != nil {
			rows = index.Unreadable(kind, stores, ids[0], fault)
			return nil //nolint:nilerr // the fault becomes a finding
		}
		rows, err = p.Builder.Read(ctx, snap, kind, stores, ids)
		return err
	})
	if err != nil {
		return nil, 0, err
	}

	gathered, size := map[state.AliasKey][]index.Document{}, 0
	flush := func() error {
		for key, expected := range gathered {
			found, err := p.compareWith(ctx, s.indexes[key], expected)
			if err != nil {
				return err
			}
			suspects = append(suspects, found...)
		}
		clear(gathered)
		size = 0
		return nil
	}
	err = rows.Each(func(d index.Document) error {
		if d.Body != nil {
			documents++
		}
		d.Body, d.Fields = bytes.Clone(d.Body), nil
		key := index.KeyOf(kind, d.Store)
		gathered[key] = append(gathered[key], d)
		size += len(d.Body) + documentOverhead
		if size < fetchBytes {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	return suspects, documents, err
}

func (p *pass) compareWith(ctx context.Context, index state.Target, expected []index.Document) ([]suspect, error) {
	ids := make([]string, len(expected))
	for i, d := range expected {
		ids[i] = d.ID
	}
	stored, err := p.Engine.Get(ctx, index.Name, ids)
	if err != nil {
		return nil, err
	}
	var suspects []suspect
	for i, d := range expected {
		finding := Compare(d, stored[i].Source)
		if finding.Problem == "" {
			continue
		}
		finding.Alias = index.Alias(p.Env)
		suspects = append(suspects, suspect{Finding: finding, place: place{index.Name, d.ID}, kind: index.Kind, source: d.Source})
	}
	return suspects, nil
}

// Compare says what is wrong with the engine's copy of a document. The Problem is empty if the copy is correct.
func Compare(expected index.Document, stored []byte) Finding {
	f := Finding{ID: expected.ID}
	switch {
	case expected.Err != nil:
		f.Problem, f.Detail = Unbuildable, expected.Err.Error()
	case expected.Body == nil && stored == nil:
	case expected.Body == nil:
		f.Problem = Extra
	case stored == nil:
		f.Problem = Missing
	default:
		f.Fields = differentFields(expected.Body, stored)
		if len(f.Fields) > 0 {
			f.Problem = Different
		}
	}
	return f
}
