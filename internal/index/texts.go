package index

import (
	"context"
	"maps"
	"slices"

	"tidelta/sql"
	"tidelta/sql/state"
	"tidelta/transforms"
)

// cachedTextBytes caps a batch's cache of attachment text, since several batches are in memory at once.
const cachedTextBytes = 16 << 20

// The texts type supplies the text of a batch's attachments. If all the text fits in the cache, it is read in the batch's snapshot.
// Otherwise each text is read when needed, outside the snapshot. That is safe, because a stored text never changes.
type texts struct {
	usages []string
	cache  map[string]string
	bytes  int
	fetch  func(keys []string) (map[string]string, error)
}

func readTexts(ctx context.Context, snap *sql.Snapshot, rows []transforms.AttachmentRow, usages []string) (t *texts, err error) {
	t = &texts{usages: usages, cache: map[string]string{}}
	db := snap.DB()
	t.fetch = func(keys []string) (map[string]string, error) { return state.Texts(ctx, db, keys) }

	keys, total := map[string]bool{}, 0
	for _, row := range rows {
		if row.HasSearchableText(usages) && !keys[row.TextKey] {
			keys[row.TextKey] = true
			total += row.TextBytes
		}
	}
	if total > 0 && total <= cachedTextBytes {
		snap.Limit(0) // lift the snapshot's memory limit, since cachedTextBytes already bounds this read
		t.cache, err = state.Texts(ctx, snap, slices.Collect(maps.Keys(keys)))
	}
	return t, err
}

func (t *texts) get(keys []string) ([]string, error) {
	if t.bytes > cachedTextBytes {
		clear(t.cache)
		t.bytes = 0
	}
	if missing := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return t.cache[key] != "" }); len(missing) > 0 {
		fetched, err := t.fetch(missing)
		if err != nil {
			return nil, err
		}
		for key, body := range fetched {
			t.cache[key] = body
			t.bytes += len(body)
		}
	}
	bodies := make([]string, len(keys))
	for i, key := range keys {
		bodies[i] = t.cache[key]
	}
	return bodies, nil
}
