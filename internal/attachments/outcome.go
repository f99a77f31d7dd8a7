package attachments

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"tidelta/internal/attachments/extract"
	"tidelta/sql/state"
)

const (
	firstRetry   = 2 * time.Second  // short, in case the file was still being uploaded; later delays double
	lastRetry    = 30 * time.Minute // the longest delay, so that a broken URL causes few requests
	maxDoublings = 16               // keeps the delay from overflowing
)

func locationOf(source state.AssetSource) extract.Location {
	return extract.Location{Directory: source.Directory, Path: source.Path, MIME: source.MIME}
}

func (r *Reader) isCurrent(asset state.Asset) bool {
	return asset.Last.AssetSource == asset.Source && asset.Last.Settings == r.settings
}

func (r *Reader) needsRefresh(asset state.Asset, d depth) bool {
	cheap := !locationOf(asset.Source).IsURL() && asset.Last.Failure != string(extract.Unreachable)
	return !r.isCurrent(asset) || d >= checking || d == ifCheap && cheap
}

func (r *Reader) refresh(ctx context.Context, id int64, asset state.Asset, d depth) (state.Asset, error) {
	location, last := locationOf(asset.Source), asset.Last
	outcome := state.AssetOutcome{AssetSource: asset.Source, Settings: r.settings, Name: location.String()}

	var err error
	outcome.Version, err = r.extractor.Version(ctx, location)
	if err == nil {
		if r.isCurrent(asset) && d < rereading && outcome.Version != "" && outcome.Version == last.Version {
			return asset, nil
		}
		err = r.extract(ctx, location, &outcome)
	}
	if ctx.Err() != nil {
		return asset, ctx.Err()
	}

	var retryIn time.Duration
	if failure, ok := errors.AsType[*extract.Failure](err); ok {
		retryIn = noteFailure(&outcome, last, failure)
		if outcome.Failure != last.Failure || outcome.Name != last.Name {
			slog.Warn("an attachment cannot be read", "asset", id, "path", outcome.Name, "kind", outcome.Failure, "cause", outcome.Cause)
		}
	} else if err != nil {
		return asset, err
	}
	if err := state.RecordAsset(ctx, r.db, id, asset.ReadAt, outcome, retryIn); err != nil {
		return asset, err
	}
	return state.ReadAsset(ctx, r.db, id)
}

// extract fetches a file and stores its text, unless an identical file's text is already stored.
func (r *Reader) extract(ctx context.Context, location extract.Location, outcome *state.AssetOutcome) error {
	content, err := r.extractor.Fetch(ctx, location)
	if err != nil {
		return err
	}
	outcome.Version = content.Version
	key := r.extractor.TextKey(content)
	defer r.contents.lock(key)()
	stored, err := state.KeepText(ctx, r.db, key)
	if err != nil {
		return err
	}
	if !stored {
		text, err := r.extractor.Text(ctx, content)
		if err != nil {
			return err
		}
		if text.Truncated {
			slog.Warn("an attachment's text is past the limit, and its end is not searchable", "path", outcome.Name)
		}
		if err := state.StoreText(ctx, r.db, key, text.Body); err != nil {
			return err
		}
	}
	outcome.TextKey = &key
	return nil
}

// noteFailure fills in a failed outcome, and returns the delay before a retry, or 0 if a retry cannot help.
func noteFailure(outcome *state.AssetOutcome, last state.AssetOutcome, failure *extract.Failure) time.Duration {
	outcome.Failure, outcome.Cause, outcome.Attempts = string(failure.Kind), failure.Cause, 1
	samePlace := last.Directory == outcome.Directory && last.Path == outcome.Path
	if samePlace && last.Failure == outcome.Failure {
		outcome.Attempts += last.Attempts
	}
	if samePlace && failure.Transient() {
		outcome.TextKey = last.TextKey
	}
	if failure.Permanent() {
		return 0
	}
	outcome.Version = "" // clear the version, or the retry would skip the file as unchanged
	return min(firstRetry<<min(outcome.Attempts-1, maxDoublings), lastRetry)
}
