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
	Version  string // the content's version; empty if the file must be downloaded to detect a change
	TextKey  *string
	Name     string // the asset's location, safe to show
	Failure  string // an extract.Kind, or empty
	Cause    string
	Attempts int // consecutive failed attempts
}

// Asset is an attachment's file (a row of ATCHAST), with the result of the last attempt to read it.
type Asset struct {
	Source AssetSource
	ReadAt time.Time
	Last   AssetOutcome
	// Revision counts the outcomes recorded for the asset. It is 0 if the asset was never read.
	Revision int64
	// AnnouncedUnder prevents needless reindexing of the entries that use this asset. When an attachment event causes them to be
	// queued for reindexing, the event's TakenAt is saved here; the earliest time wins. A new text or location resets it to nil.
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

// RecordAsset stores the outcome of an attempt that began at readAt. The asset is read again after retryIn, unless that is 0.
func RecordAsset(ctx context.Context, db *sql.DB, id int64, readAt time.Time, o AssetOutcome, retryIn time.Duration) error {
	return db.Do(ctx, query("attachment/record"), id, readAt, o.Directory, o.Path, o.MIME, o.Updated,
		o.Settings, o.Version, o.TextKey, o.Name, o.Failure, o.Cause, o.Attempts, retryIn)
}

// EntriesOfAsset lists the entries that have the asset as a searchable attachment.
func EntriesOfAsset(ctx context.Context, db *sql.DB, id int64) ([]int64, error) {
	return sql.Values[int64](ctx, db, query("attachment/entries"), id)
}

// NoteAnnounced records that the entries that use an asset have been queued for reindexing.
// It does nothing if the asset's Revision no longer equals `revision`, which means that a newer outcome has been recorded.
func NoteAnnounced(ctx context.Context, db *sql.DB, id, revision int64, takenAt time.Time) error {
	return db.Do(ctx, query("attachment/announced"), id, revision, takenAt)
}

// NoteUnreadAsset adds a note about an unreadable asset to the report of each given run.
// It does so even if the run has ended, because runs do not wait for attachments to be read.
func NoteUnreadAsset(ctx context.Context, db *sql.DB, runs []string, o AssetOutcome) error {
	return db.Do(ctx, query("attachment/note"), runs, CodeUnreadAttachment, StageOf(event.Attachment), o.Name, o.Failure+": "+o.Cause)
}

// SearchableAssets returns a page of the ids of searchable assets. An asset with no Version can be checked only by a download, so
// it is listed only once downloadEvery has passed since its last download.
func SearchableAssets(ctx context.Context, db *sql.DB, after int64, limit int, downloadEvery time.Duration) ([]int64, error) {
	return sql.Values[int64](ctx, db, query("attachment/ids"), after, limit, downloadEvery)
}

// AssetsReadOtherwise lists the assets that were last read with settings other than the given ones.
func AssetsReadOtherwise(ctx context.Context, db *sql.DB, settings string) ([]int64, error) {
	return sql.Values[int64](ctx, db, query("attachment/other_settings"), settings)
}

// TakeDueAssets returns the unreadable assets that are due for a retry. It postpones their next retry, so no other caller gets them.
func TakeDueAssets(ctx context.Context, db *sql.DB, limit int) ([]int64, error) {
	return sql.Values[int64](ctx, db, query("attachment/due"), limit)
}

// KeepText reports whether an extracted text is stored under key, and postpones the text's removal.
func KeepText(ctx context.Context, db *sql.DB, key string) (bool, error) {
	rows, err := db.Exec(ctx, query("attachment/touch_text"), key)
	return rows > 0, err
}

// StoreText stores an attachment's extracted text under key, unless the key already has a text.
func StoreText(ctx context.Context, db *sql.DB, key, text string) error {
	return db.Do(ctx, query("attachment/store_text"), key, []byte(text))
}

// SweepAttachments deletes the stored AssetOutcomes and extracted texts that are no longer used.
// Each is kept after its last use for at least half of the `grace` period, and expires by the end of that period.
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
