package console

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"tidelta/internal/index"
	"tidelta/internal/inspect/explain"
	"tidelta/internal/telemetry/history"
	"tidelta/internal/web/api"
	"tidelta/sql/state"
)

const (
	// maxLookups at a time, since each builds documents and may read through Kafka's backlog.
	maxLookups = 2
	// maxQuery is in bytes. The longest name, a category's identifier, has 254 characters.
	maxQuery     = 2000
	trailChanges = 8
)

// finding is one entry or category that a look-up has found.
type finding struct {
	state.Thing
	Verdict verdict `json:"verdict"`
	// Entry is set for an entry that still exists.
	Entry   *explain.CatalogEntry `json:"entry,omitempty"`
	Changes []history.Change      `json:"changes"`
}

func (c *console) lookUp(r *http.Request) (any, error) {
	ctx, text := r.Context(), r.URL.Query().Get("q")
	if text == "" || len(text) > maxQuery {
		return nil, api.Errorf(http.StatusBadRequest, "give a part number, a category's identifier or an id, of at most %d bytes", maxQuery)
	}
	select {
	case c.lookups <- struct{}{}:
		defer func() { <-c.lookups }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}

	things, err := history.Find(ctx, c.DB, text)
	if trimmed := strings.TrimSpace(text); err == nil && len(things) == 0 && trimmed != text {
		things, err = history.Find(ctx, c.DB, trimmed) // pasted text brings spaces along
	}
	if err != nil {
		return nil, err
	}
	findings := make([]finding, len(things))
	for i, thing := range things {
		if findings[i], err = c.examine(ctx, thing); err != nil {
			return nil, err
		}
	}
	return findings, nil
}

func (c *console) examine(ctx context.Context, thing state.Thing) (finding, error) {
	if thing.Kind == index.Product {
		from := explain.Sources{Env: c.Env, DB: c.DB, Kafka: c.Kafka, Engine: c.Engine, Builder: c.builder}
		report, err := explain.Entry(ctx, from, thing.Name)
		if err != nil {
			return finding{}, err
		}
		if at := slices.IndexFunc(report.Entries, func(e explain.CatalogEntry) bool { return e.ID == thing.ID }); at >= 0 {
			quoteDifferences(report.Entries[at])
			changes, err := history.Of(ctx, c.DB, thing.Kind, thing.ID, trailChanges)
			return finding{thing, judgeEntry(report, report.Entries[at]), &report.Entries[at], changes}, err
		}
	}
	trail, err := history.Follow(ctx, c.DB, c.Kafka, thing, trailChanges)
	return finding{thing, judgeTrail(trail), nil, trail.Changes}, err
}

// quoteDifferences turns each value into a string of its JSON. A browser that parsed the value
// would round its long numbers, and might show two that differ as equal.
func quoteDifferences(entry explain.CatalogEntry) {
	for _, store := range entry.Stores {
		for _, document := range store.Documents {
			for i := range document.Differences {
				d := &document.Differences[i]
				d.Database, _ = json.Marshal(string(d.Database)) // a string always encodes
				d.Index, _ = json.Marshal(string(d.Index))
			}
		}
	}
}
