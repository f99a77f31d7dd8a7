package tracing

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func TestAnOutageThatHasEndedIsNotReported(t *testing.T) {
	shop := e2e.NewShop(t, testbed.Sample())
	engine := shop.ProxyEngine()
	shop.Set("TIDELTA_HEAL_RATE", "", "TIDELTA_HEAL_REST", "1s")
	shop.Start()
	shop.Wait()

	var refusedToHealing atomic.Int32
	engine.Intercept(func(w http.ResponseWriter, r *http.Request, _ []byte) bool {
		if strings.HasSuffix(r.URL.Path, "/_mget") {
			refusedToHealing.Add(1)
			w.WriteHeader(http.StatusServiceUnavailable)
			return true
		}
		return false
	})
	e2e.Eventually(t, "the outage is reported", func() bool { return refusedToHealing.Load() > 2 && !shop.Status().OK })
	// Pause tidelta so that healing cannot finish its pass. This imitates a large shop, where a pass takes days. The
	// engine's outage must disappear from the status even so.
	shop.Must("pause")
	engine.Intercept(nil)
	e2e.Eventually(t, "only the pause is reported", func() bool {
		problems := shop.Status().Problems
		return len(problems) == 1 && strings.HasPrefix(problems[0], "PAUSED")
	})
}

func TestARefusedRollbackIsNoFailedRebuild(t *testing.T) {
	shop := e2e.NewShop(t, testbed.Sample())
	engine := shop.ProxyEngine()
	instance := shop.Start()
	shop.Wait()
	// An instance caches its metrics. To be sure of fresh values, the test pauses and resumes tidelta, and each time waits
	// until the "paused" gauge has changed.
	expectFailed := func(want string) {
		t.Helper()
		var page string
		for _, step := range [][2]string{{"pause", "1"}, {"resume", "0"}} {
			shop.Must(step[0])
			e2e.Eventually(t, "the gauges are new", func() bool {
				page = scrape(t, instance)
				return strings.Contains(page, "\ntidelta_paused "+step[1])
			})
		}
		if !strings.Contains(page, "\ntidelta_rebuild_failed "+want) {
			t.Errorf("tidelta_rebuild_failed is not %s", want)
		}
	}

	refused := shop.Fails(1, "no earlier index", "rollback")
	if !strings.Contains(refused.Stdout, "does not undo edits") || !strings.Contains(shop.Must("rollback", "--help"), "does not undo edits") {
		t.Errorf("the command or its help does not say that edits stay:\n%s", refused.Stdout)
	}
	if said := refused.Stderr + shop.Must("status"); strings.Contains(said, "mend the cause") {
		t.Errorf("there is nothing to mend, but:\n%s", said)
	}
	expectFailed("0")

	engine.Intercept(func(w http.ResponseWriter, r *http.Request, _ []byte) bool {
		makesIndex := r.Method == http.MethodPut && strings.Count(r.URL.Path, "/") == 1
		if makesIndex {
			http.Error(w, `{"message":"no more indexes"}`, http.StatusBadRequest)
		}
		return makesIndex
	})
	shop.Fails(1, "no more indexes", "rebuild")
	shop.Fails(1, "no earlier index", "rollback")
	expectFailed("1")
}
