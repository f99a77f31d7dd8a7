package sql

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/event"
)

// AssetSource is what ATCHAST and STORE say of an asset's content.
type AssetSource struct{ Directory, Path, MIME, Updated string }

// AssetOutcome is what came of reading an asset.
type AssetOutcome struct {
	AssetSource
	Settings string // a digest of those that it was read with
	Version  string // the source's; empty if only reading it again can tell
	TextKey  *string
	Name     string // its location, fit to show
	Failure  string // an extract.Kind, or empty
	Cause    string
	Attempts int // that have failed in a row
}

// Asset is an attachment asset, and its last outcome.
type Asset struct {
	Source AssetSource
	ReadAt time.Time
	Last   AssetOutcome
	// Revision counts the outcomes recorded, so it is 0 for an asset that was never read.
	Revision int64
	// AnnouncedUnder is the oldest claim under which its entries were rebuilt for Last's text.
	AnnouncedUnder *time.Time
}

// Asset returns ErrNotFound for one that has been deleted.
func (db *DB) Asset(ctx context.Context, id int64) (Asset, error) {
	return one(ctx, db, func(row pgx.CollectableRow) (a Asset, err error) {
		now, last := &a.Source, &a.Last
		err = row.Scan(&now.Directory, &now.Path, &now.MIME, &now.Updated, &a.ReadAt,
			&last.Directory, &last.Path, &last.MIME, &last.Updated, &last.Settings, &last.Version, &last.TextKey,
			&last.Name, &last.Failure, &last.Cause, &last.Attempts, &a.Revision, &a.AnnouncedUnder)
		return a, err
	}, "attachment/read", id)
}

// RecordAsset stores the outcome of a reading that began at readAt. A retryIn of 0 is never.
func (db *DB) RecordAsset(ctx context.Context, id int64, readAt time.Time, o AssetOutcome, retryIn time.Duration) error {
	return db.do(ctx, "attachment/record", id, readAt, o.Directory, o.Path, o.MIME, o.Updated,
		o.Settings, o.Version, o.TextKey, o.Name, o.Failure, o.Cause, o.Attempts, retryIn)
}

// EntriesOfAsset lists the entries that an asset's text makes searchable.
func (db *DB) EntriesOfAsset(ctx context.Context, id int64) ([]int64, error) {
	return all(ctx, db, pgx.RowTo[int64], "attachment/entries", id)
}

// NoteAnnounced records that the entries of an outcome have been published under a claim.
func (db *DB) NoteAnnounced(ctx context.Context, id, revision int64, claim time.Time) error {
	return db.do(ctx, "attachment/announced", id, revision, claim)
}

// NoteUnreadAsset adds a failure to the reports of runs. They may have ended, since a swap does
// not wait for attachments.
func (db *DB) NoteUnreadAsset(ctx context.Context, runs []string, o AssetOutcome) error {
	return db.do(ctx, "attachment/note", runs, CodeUnreadAttachment, StageOf(event.Attachment), o.Name, o.Failure+": "+o.Cause)
}

// SearchableAssets returns the first ids above after. It leaves out the assets that only a
// download can check, if their last is more recent than downloadEvery.
func (db *DB) SearchableAssets(ctx context.Context, after int64, limit int, downloadEvery time.Duration) ([]int64, error) {
	return all(ctx, db, pgx.RowTo[int64], "attachment/ids", after, limit, downloadEvery)
}

// AssetsReadOtherwise lists the assets whose outcome came from other settings.
func (db *DB) AssetsReadOtherwise(ctx context.Context, settings string) ([]int64, error) {
	return all(ctx, db, pgx.RowTo[int64], "attachment/other_settings", settings)
}

// TakeDueAssets returns failed assets whose retry is due, each to one caller.
func (db *DB) TakeDueAssets(ctx context.Context, limit int) ([]int64, error) {
	return all(ctx, db, pgx.RowTo[int64], "attachment/due", limit)
}

// KeepText reports whether a text is stored, and puts off its removal.
func (db *DB) KeepText(ctx context.Context, key string) (bool, error) {
	rows, err := db.exec(ctx, "attachment/touch_text", key)
	return rows > 0, err
}

// StoreText keeps the first text that it is given for a key, so a key's text never changes.
func (db *DB) StoreText(ctx context.Context, key, text string) error {
	return db.do(ctx, "attachment/store_text", key, []byte(text))
}

// SweepAttachments removes the outcomes and texts that nothing has used for between half of
// grace and all of it.
func (db *DB) SweepAttachments(ctx context.Context, grace time.Duration) error {
	if err := db.do(ctx, "attachment/sweep_outcomes", grace); err != nil {
		return err
	}
	return db.do(ctx, "attachment/sweep_texts", grace)
}

// AttachmentFailure is a searchable asset that could not be read.
type AttachmentFailure struct {
	Asset    int64      `json:"asset,string"`
	Path     string     `json:"path"`
	Kind     string     `json:"kind"`
	Cause    string     `json:"cause"`
	KeptText bool       `json:"kept_text"` // its last text is still searchable
	RetryAt  *time.Time `json:"retry_at,omitempty"`
}

// AttachmentFailures returns the first few failures, and how many there are.
func (db *DB) AttachmentFailures(ctx context.Context, limit int) (failures []AttachmentFailure, count int64, err error) {
	failures, err = all(ctx, db, func(row pgx.CollectableRow) (f AttachmentFailure, err error) {
		err = row.Scan(&f.Asset, &f.Path, &f.Kind, &f.Cause, &f.KeptText, &f.RetryAt, &count)
		return f, err
	}, "attachment/failures", limit)
	return failures, count, err
}

type textRow struct {
	Key  string
	Body []byte
}

// Texts returns extracted texts by key.
func (s *Snapshot) Texts(ctx context.Context, keys []string) (map[string]string, error) {
	var rows []textRow
	if err := s.lookUp(ctx, func(r *reads) { collect(r, &rows, "attachment/texts", keys) }); err != nil {
		return nil, err
	}
	return textsByKey(rows, keys)
}

// Texts is Snapshot.Texts for a snapshot that has ended.
func (db *DB) Texts(ctx context.Context, keys []string) (map[string]string, error) {
	rows, err := all(ctx, db, pgx.RowToStructByPos[textRow], "attachment/texts", keys)
	if err != nil {
		return nil, err
	}
	return textsByKey(rows, keys)
}

func textsByKey(rows []textRow, keys []string) (map[string]string, error) {
	if len(rows) < len(keys) {
		return nil, fmt.Errorf("the text of an attachment: %w", ErrNotFound)
	}
	texts := make(map[string]string, len(rows))
	for _, row := range rows {
		texts[row.Key] = string(row.Body)
	}
	return texts, nil
}
