package state

import (
	"context"
	"fmt"
	"time"

	"tidelta/internal/event"
	"tidelta/sql"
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

// ReadAsset returns ErrNotFound for one that has been deleted.
func ReadAsset(ctx context.Context, db *sql.DB, id int64) (Asset, error) {
	type row struct {
		NowDirectory, NowPath, NowMIME, NowUpdated string
		ReadAt                                     time.Time
		AssetOutcome
		Revision       int64
		AnnouncedUnder *time.Time
	}
	r, err := sql.Row[row](ctx, db, query("attachment/read"), id)
	return Asset{AssetSource{r.NowDirectory, r.NowPath, r.NowMIME, r.NowUpdated}, r.ReadAt, r.AssetOutcome, r.Revision, r.AnnouncedUnder}, err
}

// RecordAsset stores the outcome of a reading that began at readAt. A retryIn of 0 is never.
func RecordAsset(ctx context.Context, db *sql.DB, id int64, readAt time.Time, o AssetOutcome, retryIn time.Duration) error {
	return db.Do(ctx, query("attachment/record"), id, readAt, o.Directory, o.Path, o.MIME, o.Updated,
		o.Settings, o.Version, o.TextKey, o.Name, o.Failure, o.Cause, o.Attempts, retryIn)
}

// EntriesOfAsset lists the entries that an asset's text makes searchable.
func EntriesOfAsset(ctx context.Context, db *sql.DB, id int64) ([]int64, error) {
	return sql.Values[int64](ctx, db, query("attachment/entries"), id)
}

// NoteAnnounced records that the entries of an outcome have been published under a claim.
func NoteAnnounced(ctx context.Context, db *sql.DB, id, revision int64, claim time.Time) error {
	return db.Do(ctx, query("attachment/announced"), id, revision, claim)
}

// NoteUnreadAsset adds a failure to the reports of runs. They may have ended, since a swap does
// not wait for attachments.
func NoteUnreadAsset(ctx context.Context, db *sql.DB, runs []string, o AssetOutcome) error {
	return db.Do(ctx, query("attachment/note"), runs, CodeUnreadAttachment, StageOf(event.Attachment), o.Name, o.Failure+": "+o.Cause)
}

// SearchableAssets returns the first ids above after. It leaves out the assets that only a
// download can check, if their last is more recent than downloadEvery.
func SearchableAssets(ctx context.Context, db *sql.DB, after int64, limit int, downloadEvery time.Duration) ([]int64, error) {
	return sql.Values[int64](ctx, db, query("attachment/ids"), after, limit, downloadEvery)
}

// AssetsReadOtherwise lists the assets whose outcome came from other settings.
func AssetsReadOtherwise(ctx context.Context, db *sql.DB, settings string) ([]int64, error) {
	return sql.Values[int64](ctx, db, query("attachment/other_settings"), settings)
}

// TakeDueAssets returns failed assets whose retry is due, each to one caller.
func TakeDueAssets(ctx context.Context, db *sql.DB, limit int) ([]int64, error) {
	return sql.Values[int64](ctx, db, query("attachment/due"), limit)
}

// KeepText reports whether a text is stored, and puts off its removal.
func KeepText(ctx context.Context, db *sql.DB, key string) (bool, error) {
	rows, err := db.Exec(ctx, query("attachment/touch_text"), key)
	return rows > 0, err
}

// StoreText keeps the first text that it is given for a key, so a key's text never changes.
func StoreText(ctx context.Context, db *sql.DB, key, text string) error {
	return db.Do(ctx, query("attachment/store_text"), key, []byte(text))
}

// SweepAttachments removes the outcomes and texts that nothing has used for between half of
// grace and all of it.
func SweepAttachments(ctx context.Context, db *sql.DB, grace time.Duration) error {
	if err := db.Do(ctx, query("attachment/sweep_outcomes"), grace); err != nil {
		return err
	}
	return db.Do(ctx, query("attachment/sweep_texts"), grace)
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
func AttachmentFailures(ctx context.Context, db *sql.DB, limit int) (failures []AttachmentFailure, count int64, err error) {
	type row struct {
		AttachmentFailure
		Count int64
	}
	rows, err := sql.Rows[row](ctx, db, query("attachment/failures"), limit)
	failures = []AttachmentFailure{}
	for _, r := range rows {
		failures, count = append(failures, r.AttachmentFailure), r.Count
	}
	return failures, count, err
}

type textRow struct {
	Key  string
	Body []byte
}

// Texts returns extracted texts by key.
func Texts(ctx context.Context, from sql.Reader, keys []string) (map[string]string, error) {
	rows, err := sql.Rows[textRow](ctx, from, query("attachment/texts"), keys)
	if err != nil {
		return nil, err
	}
	if len(rows) < len(keys) {
		return nil, fmt.Errorf("the text of an attachment: %w", sql.ErrNotFound)
	}
	texts := make(map[string]string, len(rows))
	for _, row := range rows {
		texts[row.Key] = string(row.Body)
	}
	return texts, nil
}
