package index

import (
	"context"
	"maps"
	"slices"

	"tidelta/sql"
	"tidelta/sql/state"
	"tidelta/transforms"
)

// heldTextBytes is how much attachment text a batch keeps in memory, besides one document's.
const heldTextBytes = 16 << 20

// texts gives a batch the text of its attachments. The snapshot decides which texts those are, and
// gives them too if they fit in memory. Otherwise they are fetched as documents need them, which
// comes to the same because a key's text never changes.
type texts struct {
	usages []string
	held   map[string]string
	bytes  int
	fetch  func(keys []string) (map[string]string, error)
}

func readTexts(ctx context.Context, snap *sql.Snapshot, rows []transforms.AttachmentRow, usages []string) (t *texts, err error) {
	t = &texts{usages: usages, held: map[string]string{}}
	db := snap.DB()
	t.fetch = func(keys []string) (map[string]string, error) { return state.Texts(ctx, db, keys) }

	keys, total := map[string]bool{}, 0
	for _, row := range rows {
		if row.HasSearchableText(usages) && !keys[row.TextKey] {
			keys[row.TextKey], total = true, total+row.TextBytes
		}
	}
	if total > 0 && total <= heldTextBytes {
		snap.Limit(0) // they have a limit of their own
		t.held, err = state.Texts(ctx, snap, slices.Collect(maps.Keys(keys)))
	}
	return t, err
}

func (t *texts) get(keys []string) ([]string, error) {
	if t.bytes > heldTextBytes {
		clear(t.held)
		t.bytes = 0
	}
	if missing := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return t.held[key] != "" }); len(missing) > 0 {
		fetched, err := t.fetch(missing)
		if err != nil {
			return nil, err
		}
		for key, body := range fetched {
			t.held[key], t.bytes = body, t.bytes+len(body)
		}
	}
	bodies := make([]string, len(keys))
	for i, key := range keys {
		bodies[i] = t.held[key]
	}
	return bodies, nil
}
