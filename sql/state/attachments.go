package state

import (
	"context"
	"fmt"
	"time"

	"tidelta/internal/event"
	"tidelta/sql"
)

// AssetSource is an asset's location and type, from ATCHAST and STORE.
type AssetSource struct{ Directory, Path, MIME, Updated string }

// AssetOutcome is the result of reading an asset.
type AssetOutcome struct {
	AssetSource
	Settings string // a digest of the settings that the asset was read with
	Version  string // the content's version; empty if only a download can show a change
	TextKey  *string
	Name     string // the asset's location, safe to show
	Failure  string // an extract.Kind, or empty
	Cause    string
	Attempts int // consecutive failed attempts
}

// Asset is an attachment asset, and its last outcome.
type Asset struct {
	Source AssetSource
	ReadAt time.Time
	Last   AssetOutcome
	// Revision counts the outcomes recorded, so it is 0 for an asset that was never read.
	Revision int64
	// AnnouncedUnder is the TakenAt time of the oldest event that had the asset's entries rebuilt with the current text.
	AnnouncedUnder *time.Time
}

// ReadAsset reads an asset, and returns ErrNotFound if the asset has been deleted.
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

// RecordAsset stores the outcome of a read that began at readAt. A retryIn of 0 means no retry.
func RecordAsset(ctx context.Context, db *sql.DB, id int64, readAt time.Time, o AssetOutcome, retryIn time.Duration) error {
	return db.Do(ctx, query("attachment/record"), id, readAt, o.Directory, o.Path, o.MIME, o.Updated,
		o.Settings, o.Version, o.TextKey, o.Name, o.Failure, o.Cause, o.Attempts, retryIn)
}

// EntriesOfAsset lists the entries that an asset's text makes searchable.
func EntriesOfAsset(ctx context.Context, db *sql.DB, id int64) ([]int64, error) {
	return sql.Values[int64](ctx, db, query("attachment/entries"), id)
}

// NoteAnnounced records that events for an asset's entries have been published, for one revision of its outcome.
func NoteAnnounced(ctx context.Context, db *sql.DB, id, revision int64, takenAt time.Time) error {
	return db.Do(ctx, query("attachment/announced"), id, revision, takenAt)
}

// NoteUnreadAsset adds a failure to the reports of runs. They may have ended, since a run does not wait for attachments.
func NoteUnreadAsset(ctx context.Context, db *sql.DB, runs []string, o AssetOutcome) error {
	return db.Do(ctx, query("attachment/note"), runs, CodeUnreadAttachment, StageOf(event.Attachment), o.Name, o.Failure+": "+o.Cause)
}

// SearchableAssets pages through the searchable assets. An asset without a version is listed only once in downloadEvery.
func SearchableAssets(ctx context.Context, db *sql.DB, after int64, limit int, downloadEvery time.Duration) ([]int64, error) {
	return sql.Values[int64](ctx, db, query("attachment/ids"), after, limit, downloadEvery)
}

// AssetsReadOtherwise lists the assets that were last read with different settings.
func AssetsReadOtherwise(ctx context.Context, db *sql.DB, settings string) ([]int64, error) {
	return sql.Values[int64](ctx, db, query("attachment/other_settings"), settings)
}

// TakeDueAssets returns the failed assets whose retry is due. Each asset goes to only one caller.
func TakeDueAssets(ctx context.Context, db *sql.DB, limit int) ([]int64, error) {
	return sql.Values[int64](ctx, db, query("attachment/due"), limit)
}

// KeepText reports whether a text is stored, and postpones its removal.
func KeepText(ctx context.Context, db *sql.DB, key string) (bool, error) {
	rows, err := db.Exec(ctx, query("attachment/touch_text"), key)
	return rows > 0, err
}

// StoreText stores a text unless its key has a text already, so a key's text never changes.
func StoreText(ctx context.Context, db *sql.DB, key, text string) error {
	return db.Do(ctx, query("attachment/store_text"), key, []byte(text))
}

// SweepAttachments deletes outcomes and texts between grace/2 and grace after their last use.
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
	KeptText bool       `json:"kept_text"` // the asset's last good text is still searchable
	RetryAt  *time.Time `json:"retry_at,omitempty"`
}

// AttachmentFailures returns up to limit failures, and the count of all failures.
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

// Texts returns extracted texts by key.
func Texts(ctx context.Context, from sql.Reader, keys []string) (map[string]string, error) {
	type row struct {
		Key  string
		Body []byte
	}
	rows, err := sql.Rows[row](ctx, from, query("attachment/texts"), keys)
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
