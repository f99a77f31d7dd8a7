package state

import (
	"context"
	"errors"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// ErrNotTheStores means that a store tried to replace or delete a category that it did not push.
var ErrNotTheStores = errors.New("not a category that this store has pushed")

// PushedCategory is a category that was sent to the admin API, and is not in the Commerce tables.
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

// PushCategories adds or replaces a store's pushed categories and reports their ids for reindexing, in one transaction.
func PushCategories(ctx context.Context, db *sql.DB, store int64, categories []PushedCategory) error {
	ids, identifiers := make([]int64, len(categories)), make([]string, len(categories))
	for i, c := range categories {
		ids[i], identifiers[i] = c.ID, c.Identifier
	}
	var batch sql.Batch
	batch.Add(query("pushed/upsert"), store, ids, identifiers)
	batch.Add(query("pushed/clear"), ids)
	for _, c := range categories {
		for _, link := range c.Links {
			batch.Add(query("pushed/place"), c.ID, link.Catalog, link.Parent, link.Sequence)
		}
		for _, d := range c.Descriptions {
			batch.Add(query("pushed/describe"), c.ID, d.Language, d.Name, d.Short, d.Long, d.Keyword, d.Thumbnail, d.Image, d.Published)
		}
	}
	return changePushed(ctx, db, &batch, ids, event.Update)
}

// DeletePushedCategory deletes a category that the store added through the admin API, and reports its id for reindexing.
func DeletePushedCategory(ctx context.Context, db *sql.DB, store, id int64) error {
	var batch sql.Batch
	batch.Add(query("pushed/delete"), store, id)
	return changePushed(ctx, db, &batch, []int64{id}, event.Delete)
}

func changePushed(ctx context.Context, db *sql.DB, batch *sql.Batch, ids []int64, action event.Action) error {
	batch.Add(query("outbox/report"), shop.SubjectCategory, ids, action, event.CauseRequest)
	err := db.Send(ctx, "pushed/change", batch)
	if sql.Code(err) == sql.DivisionByZero {
		return ErrNotTheStores
	}
	return err
}
