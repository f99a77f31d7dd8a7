package faults

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/goccy/go-json"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
	"tidelta/sql/state"
)

func TestEngineThatRefusesWrites(t *testing.T) {
	t.Parallel()
	shop := e2e.NewShop(t, testbed.Sample())
	proxy := shop.ProxyEngine()
	instance := shop.Start()
	shop.Wait()
	run := func(name string, test func(*testing.T, *e2e.Shop)) {
		t.Run(name, func(t *testing.T) {
			defer proxy.Intercept(nil)
			test(t, shop.In(t))
		})
	}

	run("items that fail with 429 or 5xx are sent again", func(t *testing.T, s *e2e.Shop) {
		var bulks atomic.Int32
		statuses := []int{429, 503, 500}
		proxy.Intercept(func(w http.ResponseWriter, r *http.Request, body []byte) bool {
			if !isBulk(r) || !bytes.Contains(body, []byte(`"`+documentID(compass)+`"`)) || int(bulks.Add(1)) > len(statuses) {
				return false
			}
			failItems(w, body, statuses[bulks.Load()-1], "es_rejected_execution_exception")
			return true
		})
		s.Change(rename(compass, "Fourth try"))
		expectName(t, s, compass, "Fourth try")
		if bulks.Load() < 4 || strings.Contains(instance.Log(), "dead letter") {
			t.Errorf("want four requests and no dead letter, got %d requests", bulks.Load())
		}
	})

	run("items that fail with 409 are done", func(t *testing.T, s *e2e.Shop) {
		proxy.Intercept(func(w http.ResponseWriter, r *http.Request, body []byte) bool {
			if isBulk(r) {
				failItems(w, body, http.StatusConflict, "version_conflict_engine_exception")
			}
			return isBulk(r)
		})
		s.Change(rename(compass, "Superseded"))
		expectName(t, s, compass, "Fourth try")
	})

	for _, obstacle := range []struct {
		name, says string
		raise      func(*e2e.Shop) (lift func())
	}{
		{"a write block", "cluster_block_exception", func(s *e2e.Shop) func() {
			block := func(on bool) {
				s.MustEngine(http.MethodPut, s.Path("1.product")+"/_settings", fmt.Sprintf(`{"index.blocks.write":%t}`, on), nil)
			}
			block(true)
			return func() { block(false) }
		}},
		{"a revoked credential", "refuses our credentials", func(*e2e.Shop) func() {
			proxy.Intercept(func(w http.ResponseWriter, _ *http.Request, _ []byte) bool {
				w.WriteHeader(http.StatusUnauthorized)
				return true
			})
			return func() { proxy.Intercept(nil) }
		}},
	} {
		run(obstacle.name+" is reported and waited out, with no dead letter", func(t *testing.T, s *e2e.Shop) {
			lift := obstacle.raise(s)
			s.Exec(rename(compass, obstacle.name))
			awaitNotReady(t, instance, obstacle.says)
			e2e.Eventually(t, "status gives the reason", func() bool {
				return s.Int("SELECT count(*) FROM tidelta.instance WHERE troubles::text LIKE '%' || $1 || '%'", obstacle.says) > 0
			})
			if report := s.Status(); report.OK || !strings.Contains(strings.Join(report.Problems, "\n"), obstacle.says) {
				t.Errorf("status has the problems %q", report.Problems)
			}
			lift()
			s.Wait()
			awaitReady(t, instance)
			expectName(t, s, compass, obstacle.name)
			if strings.Contains(instance.Log(), "dead letter") {
				t.Error("a record was blamed")
			}
		})
	}

	run("413 splits a batch, and only the oversized document is set aside", func(t *testing.T, s *e2e.Shop) {
		const limit = 8000
		proxy.Intercept(func(w http.ResponseWriter, r *http.Request, body []byte) bool {
			tooLarge := isBulk(r) && len(body) > limit
			if tooLarge {
				w.WriteHeader(http.StatusRequestEntityTooLarge)
			}
			return tooLarge
		})
		s.Exec(fmt.Sprintf("UPDATE catentdesc SET longdescription = repeat('x', %d) WHERE catentry_id = %d", limit, compass) +
			e2e.EntryRow(compass, "U") + rename(stove, "Beside it") + rename(100, "And with items"))
		s.Fails(1, "too large", "wait")
		expectName(t, s, stove, "Beside it")
		expectName(t, s, 100, "And with items")
		onlyLetter(t, s, compass)

		s.Change(fmt.Sprintf("UPDATE catentdesc SET longdescription = NULL WHERE catentry_id = %d", compass) + e2e.EntryRow(compass, "U"))
	})

	run("a refused document is named, stops nothing else, and is retried by itself", func(t *testing.T, s *e2e.Shop) {
		proxy.Intercept(spoil("Spoilt"))
		s.Exec(rename(compass, "Spoilt") + rename(stove, "Sound"))
		s.Fails(1, "COMPASS", "wait")
		expectName(t, s, stove, "Sound")
		letter := onlyLetter(t, s, compass)
		if letter.Name != "COMPASS" || !strings.Contains(letter.Reason, "parsing_exception") || !strings.Contains(letter.Reason, "buyable") || letter.RetryAt == nil {
			t.Errorf("the letter lacks the part number, the engine's reason or a time to retry: %+v", letter)
		}
		if report := s.Status(); report.OK || report.DeadCount != 1 {
			t.Errorf("status says ok=%t with %d dead letters", report.OK, report.DeadCount)
		}

		s.Must("dead", "retry", "COMPASS")
		e2e.Eventually(t, "it has failed again", func() bool { return s.Int("SELECT attempts FROM tidelta.dead_letter") > letter.Attempts })

		proxy.Intercept(nil)
		s.Exec("UPDATE tidelta.dead_letter SET retry_at = now()")
		e2e.Eventually(t, "the letter is cleared", func() bool { return s.Int("SELECT count(*) FROM tidelta.dead_letter") == 0 })
		s.Wait()
		s.ExpectModel()
	})
}

func TestWriteThatIsNeverAnsweredIsGivenUpOn(t *testing.T) {
	testbed.Long(t)
	t.Parallel()
	s := e2e.NewShop(t, testbed.Sample())
	proxy := s.ProxyEngine()
	s.Start()
	s.Wait()
	var stalled atomic.Bool
	proxy.Stall(func(r *http.Request, body []byte) bool {
		return isBulk(r) && bytes.Contains(body, []byte("Unanswered")) && stalled.CompareAndSwap(false, true)
	})
	s.Exec(rename(compass, "Unanswered"))
	e2e.Eventually(t, "the change is searchable", func() bool { return nameOf(s, compass) == "Unanswered" })
	if !stalled.Load() {
		t.Error("no write was stalled")
	}
}

// failItems answers a bulk request with 200, and an error for each operation.
func failItems(w http.ResponseWriter, body []byte, status int, kind string) {
	item := fmt.Sprintf(`{"index":{"status":%d,"error":{"type":%q,"reason":"injected"}}}`, status, kind)
	items := slices.Repeat([]string{item}, bytes.Count(body, []byte(`"version_type"`)))
	_, _ = fmt.Fprintf(w, `{"errors":true,"items":[%s]}`, strings.Join(items, ","))
}

// The spoil function returns an interceptor that corrupts every document with the given name, by putting a number in a boolean
// field. The real engine then rejects those documents.
func spoil(name string) e2e.Interceptor {
	return func(_ http.ResponseWriter, _ *http.Request, body []byte) bool {
		for line := range bytes.Lines(body) {
			if bytes.Contains(line, []byte(`"raw":"`+name+`"`)) {
				copy(line, bytes.Replace(line, []byte(`"buyable":true`), []byte(`"buyable":1234`), 1))
			}
		}
		return false
	}
}

func deadLetters(t *testing.T, s *e2e.Shop) (letters []state.DeadLetter) {
	t.Helper()
	testbed.Must(t, json.Unmarshal([]byte(s.Must("dead", "list", "--json")), &letters))
	return letters
}

func onlyLetter(t *testing.T, s *e2e.Shop, id int64) state.DeadLetter {
	t.Helper()
	letters := deadLetters(t, s)
	if len(letters) != 1 || *letters[0].SourceID != id {
		t.Fatalf("want one dead letter, for %d, got %+v", id, letters)
	}
	return letters[0]
}
