package chaos

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/goccy/go-json"

	"tidelta/internal/retry"
	"tidelta/internal/search"
)

// aliases lists the index aliases of stores 1 and 2. The random edits never close those stores, so the aliases must exist.
var aliases = strings.Fields("1.product 2.product 1.category 2.category 1.attribute 2.attribute 1.catalog 2.catalog store")

// A watcher keeps searching for the sentinels: test entries whose names are numbers that only ever rise.
// It remembers what it has seen, so that it notices if the index goes back to an older state.
type watcher struct {
	fail, log      func(format string, args ...any)
	engineURL, env string
	oldest         *atomic.Int64 // the lowest sentinel id that the test's writer has not yet tried to delete
	engineStarts   atomic.Int64

	seen                                          map[sentinel]*sighting
	samples, regressions, forgotten, emptyAliases int
}

type sentinel struct {
	alias string
	id    int64
}

// A counters value has the two numbers in a sentinel entry's document. One is the entry's name, the other its category's name.
// The test only ever raises them.
type counters struct{ own, category int }

type sighting struct {
	counters
	goneAt       time.Time // when a search first failed to find the sentinel
	engineStarts int64     // how often the engine had restarted when a search last found the sentinel
}

func (s *sighting) gone() bool { return !s.goneAt.IsZero() }

type result struct {
	Status       int
	Aggregations struct {
		All struct {
			Documents int `json:"doc_count"`
		}
	}
	Hits struct {
		Hits []struct {
			Source struct {
				ID struct {
					Catentry int64 `json:",string"`
				}
				Name struct {
					Raw int `json:",string"`
				}
				PathName map[string][]struct{ Name []json.Number } `json:"path_name"`
			} `json:"_source"`
		}
	}
}

func (w *watcher) run(ctx context.Context) {
	for retry.Sleep(ctx, 100*time.Millisecond) == nil {
		w.sample()
	}
}

func (w *watcher) sample() {
	// To tell whether an alias is empty, count all its documents, not just the sentinels. After a long outage there may briefly
	// be no sentinel, because the old ones can be deleted before the new ones are written.
	const countAll = `"aggs":{"all":{"filter":{"match_all":{}}}}`
	var searches strings.Builder
	for _, alias := range aliases {
		fmt.Fprintf(&searches, "{\"index\":\"%s.%s\",\"allow_partial_search_results\":false}\n", w.env, alias)
		if strings.HasSuffix(alias, "product") {
			searches.WriteString(`{"size":10000,"_source":["id.catentry","name.raw","path_name"],` + countAll + `,"post_filter":{"bool":{"filter":[` +
				`{"term":{"category_ids":"5000"}},{"term":{"id.language":"-1"}}]}}}` + "\n")
		} else {
			searches.WriteString(`{"size":0,` + countAll + "}\n")
		}
	}
	starts := w.engineStarts.Load()
	for i, r := range w.multiSearch(searches.String()) {
		switch {
		case r.Status == http.StatusNotFound || r.Status == http.StatusOK && r.Aggregations.All.Documents == 0:
			w.emptyAliases++
			w.fail("the alias %s is missing or empty", aliases[i])
		case r.Status == http.StatusOK:
			w.judge(aliases[i], r.sentinels(), starts)
		}
	}
}

// multiSearch returns nil while the engine is down.
func (w *watcher) multiSearch(searches string) []result {
	response, err := (&http.Client{Timeout: time.Minute}).Post(w.engineURL+"/_msearch", "application/x-ndjson", strings.NewReader(searches))
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	var reply struct{ Responses []result }
	if json.NewDecoder(response.Body).Decode(&reply) != nil {
		return nil
	}
	return reply.Responses
}

func (r result) sentinels() map[int64]counters {
	found := map[int64]counters{}
	for _, hit := range r.Hits.Hits {
		category, _ := hit.Source.PathName["10001"][0].Name[0].Int64() // the category's name is always a number
		found[hit.Source.ID.Catentry] = counters{hit.Source.Name.Raw, int(category)}
	}
	return found
}

// The judge method compares the sentinel entries from the latest search of an alias with those from earlier searches.
// It reports any sentinel that has gone back to an older state.
func (w *watcher) judge(alias string, shown map[int64]counters, engineStarts int64) {
	for key, before := range w.seen {
		if _, there := shown[key.id]; key.alias != alias || there || before.gone() {
			continue
		}
		if key.id >= w.oldest.Load() {
			w.regress(key, "vanished, and was never deleted")
			delete(w.seen, key)
		} else {
			before.goneAt = time.Now()
		}
	}
	for id, now := range shown {
		w.samples++
		key := sentinel{alias, id}
		switch before := w.seen[key]; {
		case before == nil:
		case before.gone() && (w.engineStarts.Load() > before.engineStarts || time.Since(before.goneAt) > search.DeleteMemory):
			w.forgotten++
			w.log("%v came back after the engine could forget its delete", key)
		case before.gone():
			w.regress(key, "came back after its delete")
		case now.own < before.own || now.category < before.category:
			w.regress(key, fmt.Sprintf("went back from %v to %v", before.counters, now))
		}
		w.seen[key] = &sighting{counters: now, engineStarts: engineStarts}
	}
}

func (w *watcher) regress(key sentinel, how string) {
	w.regressions++
	w.fail("%s sentinel %d %s", key.alias, key.id, how)
}
