// Package rebuilds tests rebuilds, rollbacks, and recovery after an index is lost or restored from the engine's backup.
package rebuilds

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

const stove = "1--1-10001-420"

func renameStove(name string) string {
	return fmt.Sprintf("UPDATE catentdesc SET name = '%s' WHERE catentry_id = 420", name) + e2e.EntryRow(420, "U")
}

// isReplay reports whether r is a bulk request from a rebuild. It looks for the document of entry 302, a tent.
// No test here changes that entry, so only a rebuild writes it.
func isReplay(r *http.Request, body []byte) bool {
	return r.URL.Path == "/_bulk" && bytes.Contains(body, []byte(`"_id":"1--1-10001-302"`))
}

// answerEach fakes the engine's reply to a bulk request. Every operation in the request gets the same outcome.
func answerEach(w http.ResponseWriter, body []byte, outcome string) {
	items := strings.Repeat(`,{"index":`+outcome+`}`, bytes.Count(body, []byte(`"version_type"`)))
	_, _ = fmt.Fprintf(w, `{"items":[%s]}`, items[1:])
}

// The moved function lists the aliases that point to a different index than they did in `before`.
func moved(s *e2e.Shop, before map[string]string) string {
	var aliases []string
	for alias, index := range s.Aliases() {
		if before[alias] != index {
			aliases = append(aliases, alias)
		}
	}
	slices.Sort(aliases)
	return strings.Join(aliases, " ")
}

const (
	store2     = "2.attribute 2.catalog 2.category 2.contract 2.location 2.product 2.synonym 2.url store"
	everyAlias = "1.attribute 1.catalog 1.category 1.contract 1.location 1.product 1.synonym 1.url " + store2
)

func expectMoved(t *testing.T, s *e2e.Shop, before map[string]string, want string) {
	t.Helper()
	if got := moved(s, before); got != want {
		t.Errorf("the aliases that moved are %q, want %q", got, want)
	}
}

func TestRuns(t *testing.T) {
	shop := e2e.NewShop(t, testbed.Sample())
	engine := shop.ProxyEngine()
	shop.Start()
	shop.Wait()
	run := func(name string, test func(t *testing.T, s *e2e.Shop, before map[string]string)) {
		t.Run(name, func(t *testing.T) {
			defer engine.Intercept(nil)
			test(t, shop.In(t), shop.Aliases())
		})
	}

	run("there is nothing to roll back to at first", func(_ *testing.T, s *e2e.Shop, _ map[string]string) {
		s.Fails(1, "no earlier index", "rollback")
		s.Fails(2, "10501 is not one that tidelta indexes", "rebuild", "--store", "10501")
	})

	run("one store is rebuilt alone, with its replicas and refreshes back", func(t *testing.T, s *e2e.Shop, before map[string]string) {
		if out := s.Must("rebuild", "--store", "2"); !strings.Contains(out, "done: 58 documents") || strings.ContainsAny(out, "\r\x1b") {
			t.Errorf("want plain lines that end with the count, got %q", out)
		}
		expectMoved(t, s, before, store2)
		_, settings := s.Engine(http.MethodGet, s.Path("2.product")+"/_settings", "")
		if bytes.Contains(settings, []byte("refresh_interval")) || !bytes.Contains(settings, []byte(`"auto_expand_replicas":"0-1"`)) {
			t.Errorf("the settings are %s", settings)
		}
	})

	run("a change during a run is in both indexes, and an F row waits its turn", func(t *testing.T, s *e2e.Shop, before map[string]string) {
		reached, release := engine.Stall(isReplay)
		command := s.Launch("rebuild")
		e2e.Eventually(t, "the replay has been read", reached)
		s.Exec(renameStove("Meanwhile") + "DELETE FROM catentry WHERE catentry_id = 502" + e2e.EntryRow(502, "D") + e2e.EntryRow(-1, "F"))
		e2e.Eventually(t, "the serving index has the changes, and the F row is queued", func() bool {
			return s.Field("1.product", stove, "name.raw") == `"Meanwhile"` && s.Find("1.product", "1--1-10001-502").Source == nil &&
				s.Int("SELECT count(*) FROM tidelta.run WHERE phase = 'queued'") == 1
		})
		s.Exec("BEGIN; SELECT FROM tidelta.run WHERE phase = 'queued' FOR UPDATE") // the lock keeps the queued run from starting
		release()
		if command.Exit() != 0 {
			t.Fatal(command.Log())
		}
		expectMoved(t, s, before, everyAlias)
		s.Expect("1.product", stove, "name.raw", `"Meanwhile"`)
		s.Expect("1.product", "1--1-10001-502", "type", "")
		between := s.Aliases()
		s.Change("COMMIT")
		expectMoved(t, s, between, everyAlias)
		if last := s.Status().Runs[0]; last.Reason != "an F row asked for it" {
			t.Errorf("the last run is %+v", last)
		}
	})

	run("a rollback repairs the previous index before it swaps", func(t *testing.T, s *e2e.Shop, before map[string]string) {
		s.Must("rebuild")
		s.Change(renameStove("Since the rebuild") + "DELETE FROM catentry WHERE catentry_id = 501" + e2e.EntryRow(501, "D"))
		reached, release := engine.Stall(func(r *http.Request, _ []byte) bool { return r.URL.Path == "/_aliases" })
		command := s.Launch("rollback")
		e2e.Eventually(t, "it is about to swap", reached)
		if _, document := s.Engine(http.MethodGet, "/"+before["1.product"]+"/_doc/"+stove, ""); !bytes.Contains(document, []byte("Since the rebuild")) {
			t.Errorf("the previous index has %.300s", document)
		}
		release()
		if command.Exit() != 0 {
			t.Fatal(command.Log())
		}
		expectMoved(t, s, before, "")
		s.ExpectModel()
	})

	run("a cancelled run leaves the old index serving, and no index behind", func(t *testing.T, s *e2e.Shop, before map[string]string) {
		for _, cancel := range []func(*e2e.Process){
			func(command *e2e.Process) { command.Signal(os.Interrupt) },
			func(*e2e.Process) { s.Must("cancel") },
		} {
			s.Wait()
			indexes := s.Indexes()
			reached, release := engine.Stall(isReplay)
			command := s.Launch("rebuild")
			e2e.Eventually(t, "the replay is under way", reached)
			incoming := slices.DeleteFunc(s.Indexes(), func(name string) bool {
				return slices.Contains(indexes, name) || !strings.Contains(name, ".1.product.")
			})[0]
			cancel(command)
			if command.Exit() == 0 || !strings.Contains(command.Log(), "cancelled") {
				t.Errorf("the command says %q", command.Log())
			}
			s.Wait()
			// Imitate a late write, which recreates the deleted index with a mapping that the engine guesses.
			// That mapping will refuse tidelta's documents, but they must not become dead letters.
			s.MustEngine(http.MethodPut, "/"+incoming+"/_doc/late", `{"type":1}`, nil)
			release()
			e2e.Eventually(t, "the run's indexes are gone", func() bool {
				return s.Status().Lag[len(s.Status().Lag)-1].Events == 0 && slices.Equal(s.Indexes(), indexes)
			})
		}
		expectMoved(t, s, before, "")
	})

	run("a run that the engine refuses says why", func(t *testing.T, s *e2e.Shop, before map[string]string) {
		engine.Intercept(func(w http.ResponseWriter, r *http.Request, _ []byte) bool {
			refused := r.Method == http.MethodPut && strings.Count(r.URL.Path, "/") == 1
			if refused {
				http.Error(w, `{"error":{"type":"illegal_argument_exception","reason":"no such analyzer"}}`, http.StatusBadRequest)
			}
			return refused
		})
		s.Fails(1, "no such analyzer", "rebuild")
		expectMoved(t, s, before, "")
	})

	run("a replay that went missing is made up for before the swap", func(t *testing.T, s *e2e.Shop, before map[string]string) {
		engine.Intercept(func(w http.ResponseWriter, r *http.Request, body []byte) bool {
			if !isReplay(r, body) {
				return false
			}
			engine.Intercept(nil)
			answerEach(w, body, `{"status":201}`)
			return true
		})
		s.Must("rebuild")
		expectMoved(t, s, before, everyAlias)
		s.ExpectModel()
	})

	run("an index that the engine mostly refuses is not swapped in", func(t *testing.T, s *e2e.Shop, before map[string]string) {
		engine.Intercept(func(w http.ResponseWriter, r *http.Request, body []byte) bool {
			if r.URL.Path != "/_bulk" || !bytes.Contains(body, []byte(".2.category.")) {
				return false
			}
			answerEach(w, body, `{"status":400,"error":{"type":"mapper_parsing_exception","reason":"no"}}`)
			return true
		})
		s.Fails(1, "took only 0 of the 10 documents", "rebuild", "--store", "2")
		expectMoved(t, s, before, "")
		engine.Intercept(nil)
		s.Must("dead", "retry")
		s.Wait()
	})

	run("a newer document format starts one", func(t *testing.T, s *e2e.Shop, before map[string]string) {
		s.Change("UPDATE tidelta.target SET format = format - 1 WHERE store_id = 2")
		expectMoved(t, s, before, store2)
		s.Fails(1, "newer document format", "rollback", "--store", "2")
	})

	run("a store that would lose over half of its entries needs --force, and holds up no other", func(t *testing.T, s *e2e.Shop, before map[string]string) {
		s.Exec("UPDATE storecent SET storeent_id = 1")
		s.Fails(1, "the brake holds store 2", "rebuild")
		expectMoved(t, s, before, "")
		s.Exec(e2e.CategoryRow(-1, "F"))
		s.Fails(1, "--force", "wait")
		if report := s.Status(); report.OK {
			t.Errorf("status has the problems %q and the runs %+v", report.Problems, report.Runs)
		}
		expectMoved(t, s, before, "1.attribute 1.catalog 1.category 1.contract 1.location 1.product 1.synonym 1.url store")
		s.Must("rebuild", "--store", "2", "--force")
		s.Wait()
		s.ExpectModel()
	})
}

func TestAnInstanceWithOtherSettingsDoesNotFillANewIndex(t *testing.T) {
	s := e2e.NewShop(t, testbed.Sample())
	s.Start("--roles", "poller")
	odd := s.With("TIDELTA_LANGUAGE_FALLBACK", "false").Start("--roles", "consumers")
	e2e.Eventually(t, "it says why it waits", func() bool { return strings.Contains(odd.Log(), "give every instance the same") })
	odd.Stop()
	s.Start("--roles", "consumers")
	s.Wait()
	s.ExpectModel()
}

func TestAliasesOfAnotherIndexerAreTakenOnlyWhenAskedAndHandedBack(t *testing.T) {
	testbed.Long(t)
	s := e2e.NewShop(t, testbed.Sample())
	theirs := "theirs-" + s.Env
	s.MustEngine(http.MethodPut, "/"+theirs, fmt.Sprintf(`{"aliases":{"%s.1.product":{}}}`, s.Env), nil)
	expectTheirs := func() {
		t.Helper()
		s.Fails(1, "--take-over", "wait")
		if index, problems := s.Aliases()["1.product"], s.Status().Problems; index != theirs || len(problems) != 1 || !strings.Contains(problems[0], theirs) {
			t.Fatalf("the alias points at %s, and status has the problems %q", index, problems)
		}
	}
	s.Start()
	expectTheirs()
	s.Must("verify")
	s.Fails(1, "--take-over", "rebuild")

	s.Must("rebuild", "--take-over")
	s.Wait()
	s.ExpectModel()
	s.Must("rollback")
	expectTheirs()

	// Give the other indexer an alias for the asset store (10501) as well. tidelta builds no index for that store.
	byAssetStore := "/" + theirs + "/_alias/" + s.Env + ".10501.product"
	s.MustEngine(http.MethodPut, byAssetStore, "", nil)
	s.Fails(1, s.Env+".10501.product", "rebuild", "--store", "1", "--take-over")
	if said := s.Run("doctor").Stdout; !strings.Contains(said, s.Env+".10501.product") {
		t.Errorf("doctor says\n%s", said)
	}
	s.MustEngine(http.MethodDelete, byAssetStore, "", nil)
	s.Must("rebuild", "--store", "1")
	s.Must("rollback", "--store", "1", "--hand-back")
	expectTheirs()

	// If an operator moves the alias back to the other indexer's index, even a rebuild must leave the alias there.
	s.Must("rebuild", "--take-over")
	s.MustEngine(http.MethodPost, "/_aliases", fmt.Sprintf(`{"actions":[{"remove":{"index":%q,"alias":"%s.1.product"}},{"add":{"index":%q,"alias":"%[2]s.1.product"}}]}`,
		s.Aliases()["1.product"], s.Env, theirs), nil)
	s.Exec(e2e.EntryRow(-1, "F"))
	expectTheirs()
}

func TestLostAndRestoredIndexes(t *testing.T) {
	testbed.Long(t)
	shop, instance := e2e.Indexed(t, testbed.Sample())
	serving := func() string { return strings.Join(slices.Collect(maps.Values(shop.Aliases())), ",") }

	t.Run("deleted indexes are rebuilt, and none that a write made stays behind", func(t *testing.T) {
		s := shop.In(t)
		s.MustEngine(http.MethodDelete, "/"+serving(), "", nil)
		s.Change(renameStove("After the loss") + "DELETE FROM catentry WHERE catentry_id = 502" + e2e.EntryRow(502, "D"))
		s.Must("verify")
		s.ExpectModel()
		if indexes := s.Indexes(); len(indexes) != len(strings.Fields(everyAlias)) {
			t.Errorf("the indexes are %q", indexes)
		}
	})

	var settings struct {
		Nodes map[string]struct {
			Settings struct{ Path struct{ Repo []string } }
		}
	}
	shop.MustEngine(http.MethodGet, "/_nodes/settings", "", &settings)
	repository := "/_snapshot/" + shop.Env
	for _, node := range settings.Nodes {
		shop.MustEngine(http.MethodPut, repository, fmt.Sprintf(`{"type":"fs","settings":{"location":"%s/%s"}}`, node.Settings.Path.Repo[0], shop.Env), nil)
	}
	defer shop.Engine(http.MethodDelete, repository, "")

	for name, clear := range map[string]struct{ method, suffix, currency string }{
		"in place": {http.MethodPost, "/_close", "nok"}, "after a delete": {http.MethodDelete, "", "sek"},
	} {
		t.Run("a snapshot restored "+name+" is noticed, and fields that it lacks are mapped again", func(t *testing.T) {
			s, indexes := shop.In(t), serving()
			s.MustEngine(http.MethodPut, repository+"/old?wait_for_completion=true", `{"include_global_state":false,"indices":"`+indexes+`"}`, nil)
			defer s.Engine(http.MethodDelete, repository+"/old", "")
			s.Change(renameStove(name) + fmt.Sprintf("INSERT INTO listprice VALUES (420, '%s', 7)", strings.ToUpper(clear.currency)))
			// Stop the instance, or it would rebuild the deleted index before the test could restore it.
			if clear.method == http.MethodDelete {
				instance.Stop()
			}
			s.MustEngine(clear.method, "/"+indexes+clear.suffix, "", nil)
			s.MustEngine(http.MethodPost, repository+"/old/_restore?wait_for_completion=true", "", nil)
			if instance.Exited() {
				s.Fails(1, "different", "verify")
				instance = shop.Start()
			}
			s.Wait()
			s.ExpectModel()
			if s.Count("1.product", `{"term":{"prices.list.`+clear.currency+`":7}}`) == 0 {
				t.Error("the new price cannot be searched")
			}
		})
	}

	t.Run("replay writes again what has changed since a time", func(t *testing.T) {
		s := shop.In(t)
		since := time.Now().Format(time.RFC3339Nano)
		s.Change(renameStove("Replayed"))
		for _, id := range []string{stove, "1--1-10001-600"} { // 600 is a bundle that was rewritten because it contains the stove
			s.MustEngine(http.MethodDelete, s.Path("1.product")+"/_doc/"+id+"?refresh=true", "", nil)
		}
		s.Fails(1, "missing", "verify")
		s.Must("replay", "--since", since)
		s.Must("verify")
		s.ExpectModel()
	})

	t.Run("replay refuses a time older than the topics hold", func(t *testing.T) {
		s := shop.In(t)
		s.Fails(1, "older than the topics hold", "replay", "--since", "200h")
		s.Fails(2, "--since must be", "replay", "--since", "yesterday")

		admin := kadm.NewClient(s.Kafka())
		defer admin.Close()
		ends, err := admin.ListEndOffsets(t.Context(), "tidelta."+s.Env+".product.live")
		testbed.Must(t, err)
		_, err = admin.DeleteRecords(t.Context(), ends.Offsets())
		testbed.Must(t, err)
		s.Fails(1, "has been trimmed", "replay", "--since", "1h")
	})

	t.Run("a pause survives a restart, is loud, and loses nothing", func(t *testing.T) {
		s := shop.In(t)
		before := s.Field("1.product", stove, "name.raw")
		s.Must("pause")
		s.Exec(renameStove("Propagated"))
		instance.Stop()
		instance = shop.Start()
		s.WaitIsBlockedBy("paused")
		if out := s.Must("status"); !strings.Contains(out, "PAUSED") {
			t.Errorf("status says %s", out)
		}
		s.Expect("1.product", stove, "name.raw", before)
		s.Must("resume")
		s.Wait()
		s.ExpectModel()
	})

	t.Run("kill -9 in a stream of changes loses none", func(t *testing.T) {
		s := shop.In(t)
		for take := range 60 {
			s.Exec(fmt.Sprintf(`WITH changed AS (
				UPDATE catentdesc SET name = 'Take %d' WHERE catentry_id = (SELECT catentry_id FROM catentry ORDER BY 1 OFFSET %[1]d %% 25 LIMIT 1) RETURNING catentry_id)
				INSERT INTO ti_delta_catentry SELECT DISTINCT 10001, catentry_id, 'U' FROM changed ON CONFLICT DO NOTHING; SELECT pg_sleep(0.01)`, take))
			if take == 50 {
				instance.Kill()
			}
		}
		shop.Start()
		s.Wait()
		s.ExpectModel()
	})
}
