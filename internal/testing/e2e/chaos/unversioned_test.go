package chaos

import (
	"bytes"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

// The chaos test proves nothing unless its checks can fail, so this test makes them fail.
func TestChecksFailWhenALateWriteHasNoVersion(t *testing.T) {
	shop := e2e.NewShop(t, testbed.Sample(), "testdata/sentinels.sql")
	shop.Exec("CALL add_sentinel(5000); CALL add_sentinel(5001)")
	proxy := shop.ProxyEngine()
	shop.Start()
	shop.Wait()
	writes := make(chan []byte, 100) // the two test entries may be written in separate bulk requests
	proxy.Intercept(func(_ http.ResponseWriter, r *http.Request, body []byte) bool {
		if strings.HasSuffix(r.URL.Path, "/_bulk") && bytes.Contains(body, []byte("SENTINEL-500")) {
			writes <- body
		}
		return false
	})
	w := &watcher{
		fail: t.Logf, log: t.Logf, engineURL: testbed.Setting(t, "TIDELTA_SEARCH_URL"), env: shop.Env,
		oldest: new(atomic.Int64), seen: map[sentinel]*sighting{},
	}
	bump := "UPDATE catentdesc SET name = name::int + 1 WHERE catentry_id IN (5000, 5001)" + e2e.EntryRow(5000, "U") + e2e.EntryRow(5001, "U")
	shop.Change(bump)
	proxy.Intercept(nil)
	var late []byte
	for len(writes) > 0 {
		late = append(late, <-writes...)
	}
	w.sample()
	w.oldest.Store(5001)
	shop.Change("DELETE FROM catentry WHERE catentry_id = 5000;" + bump)
	w.sample()

	deliver := func(body []byte) {
		shop.MustEngine(http.MethodPost, "/_bulk?refresh=true", string(body), nil)
		w.sample()
	}
	deliver(late)
	if w.regressions > 0 || len(shop.Differences()) > 0 {
		t.Fatal("a late write won in spite of its version")
	}
	// Expect two regressions in each of the two stores: an entry's counter goes down, and a deleted entry comes back.
	deliver(version.ReplaceAll(late, nil))
	if w.regressions != 4 || len(shop.Differences()) == 0 {
		t.Errorf("want 4 regressions and differences from the model, got %d regressions", w.regressions)
	}
}
