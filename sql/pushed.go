package sql

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/event"
	"tidelta/transforms"
)

// ErrNotTheStores means that a category to be replaced or deleted is not one that the store pushed.
var ErrNotTheStores = errors.New("not a category that this store has pushed")

// PushedCategory is a category that came through the API.
type PushedCategory struct {
	ID           int64
	Identifier   string
	Links        []transforms.LinkRow
	Descriptions []PushedDescription
}

// PushedDescription is a pushed category's text in one language.
type PushedDescription struct {
	Language                                     int64
	Name, Short, Long, Keyword, Thumbnail, Image string
	Published                                    bool
}

// KnownCategory is a category of the shop's, or one that has been pushed.
type KnownCategory struct {
	transforms.CategoryRow
	Pushed bool
}

// KnownCategories finds the categories that have one of the ids or identifiers, live or not.
func (s *Snapshot) KnownCategories(ctx context.Context, ids []int64, identifiers []string) ([]KnownCategory, error) {
	return read(ctx, s, pgx.RowToStructByPos[KnownCategory], "pushed/known", ids, identifiers)
}

// LinksAbove lists the links that lead down to some categories, in any catalog.
func (s *Snapshot) LinksAbove(ctx context.Context, ids []int64) (links []transforms.LinkRow, err error) {
	err = s.lookUp(ctx, func(r *reads) { collect(r, &links, "category/links_above", ids) })
	return links, err
}

// PushCategories adds or replaces a store's categories and reports them, all or nothing.
func (db *DB) PushCategories(ctx context.Context, store int64, categories []PushedCategory) error {
	ids, identifiers := make([]int64, len(categories)), make([]string, len(categories))
	for i, c := range categories {
		ids[i], identifiers[i] = c.ID, c.Identifier
	}
	var batch pgx.Batch
	batch.Queue(query("pushed/claim"), store, ids, identifiers)
	batch.Queue(query("pushed/clear"), ids)
	for _, c := range categories {
		for _, link := range c.Links {
			batch.Queue(query("pushed/place"), c.ID, link.Catalog, link.Parent, link.Sequence)
		}
		for _, d := range c.Descriptions {
			batch.Queue(query("pushed/describe"), c.ID, d.Language, d.Name, d.Short, d.Long, d.Keyword, d.Thumbnail, d.Image, d.Published)
		}
	}
	return db.changePushed(ctx, &batch, ids, event.Update)
}

// DeletePushedCategory deletes and reports a category that the store has pushed.
func (db *DB) DeletePushedCategory(ctx context.Context, store, id int64) error {
	var batch pgx.Batch
	batch.Queue(query("pushed/delete"), store, id)
	return db.changePushed(ctx, &batch, []int64{id}, event.Delete)
}

func (db *DB) changePushed(ctx context.Context, batch *pgx.Batch, ids []int64, action event.Action) error {
	batch.Queue(query("outbox/report"), SubjectCategory, ids, action, event.CauseRequest)
	err := db.send(ctx, "pushed/change", batch)
	if sqlState(err) == divisionByZero {
		return ErrNotTheStores
	}
	return err
}
