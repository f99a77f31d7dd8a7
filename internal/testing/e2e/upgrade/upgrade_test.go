// Package upgrade tests that the current binary takes over an installation that an earlier release created.
package upgrade

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-json"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/retry"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
	"tidelta/sql/shop"
)

func TestMain(m *testing.M) { e2e.Main(m) }

func TestSampleIsUpgradedInPlace(t *testing.T) {
	s := e2e.NewShop(t, testbed.Sample())
	// The first release used none of the optional tables. Hide them from it by moving them to a schema that is only on the
	// test's own search_path.
	s.Exec(`CREATE SCHEMA later; SET search_path = public, later;
		UPDATE offer SET published = 2 WHERE offer_id = 4012; UPDATE attrvaldesc SET floatvalue = 12.5 WHERE attrval_id = 142`)
	moveOptionalTables(s, "later")
	const kettle = "1--1-10001-401"
	upgrade(t, s, [4]int64{100, 200, 300, 420}, func() { s.Expect("1.product", kettle, "prices.offer.usd", "31.5") })

	s.Expect("1.product", kettle, "prices.offer.usd", "35")
	for limits, want := range map[string]int{`"gte":2,"lte":20`: 1, `"gte":1,"lte":2`: 0} {
		query := `{"bool":{"filter":[{"term":{"_id":"2--1-10001-302"}},{"range":{"attributes.14.value.number":{` + limits + `}}}]}}`
		if got := s.Count("2.product", query); got != want {
			t.Errorf("a weight of 12.5 is found %d times in the range %s", got, limits)
		}
	}

	s.Exec("INSERT INTO sttpcusg VALUES (1, 'List'); INSERT INTO storetpc VALUES (1, 3, 1)")
	moveOptionalTables(s, "public")
	s.Wait()
	s.Expect("1.product", "1--1-10001-101", "prices.list.usd", "70")
	s.ExpectModel()
}

func TestLumaIsUpgradedInPlace(t *testing.T) {
	testbed.Long(t)
	s := e2e.NewShop(t, testbed.Luma(t))
	upgrade(t, s, [4]int64{10001, 10016, 10032, 12039}, func() { s.Expect("1.product", "1--1-10502-10016", "in_stock", "") })
	s.Expect("1.product", "1--1-10502-10016", "in_stock", "true")
	s.ExpectModel()
}

func moveOptionalTables(s *e2e.Shop, schema string) {
	var statements string
	for _, table := range shop.Tables {
		if table.Optional {
			statements += "ALTER TABLE " + table.Name + " SET SCHEMA " + schema + ";"
		}
	}
	s.Exec(statements)
}

// The upgrade function moves a shop from the first release to the current binary. It edits each of the four catalog
// entries at a different point, and checks that no edit is lost. It calls whileOld after the old binary has indexed the shop.
func upgrade(t *testing.T, s *e2e.Shop, entries [4]int64, whileOld func()) {
	dead, onTopics, inOutbox, afterwards := entries[0], entries[1], entries[2], entries[3]
	rename := func(entry int64) string {
		return fmt.Sprintf("UPDATE catentry SET mfname = 'Changed' WHERE catentry_id = %d", entry)
	}
	s.Set("TIDELTA_EXTENSIONS", failingExtension(t))
	old := s.Released(e2e.FirstRelease)
	released := old.Start()
	old.Wait()
	whileOld()
	old.Must("capture", "install")
	stopSearching := keepSearching(t, s)

	s.Exec(rename(dead) + fmt.Sprintf("; UPDATE catentry SET field1 = 0 WHERE catentry_id = %d", dead))
	old.Fails(1, "dead letters stand", "wait")
	released.Stop()
	released = old.Start("--roles", "poller") // with no consumers, events stay on the topics
	since := time.Now()
	s.Exec(rename(onTopics) + e2e.EntryRow(onTopics, "U"))
	e2e.Eventually(t, "the change is on a topic, and nowhere else", func() bool {
		return s.Int("SELECT (SELECT count(*) FROM tidelta.outbox) + (SELECT count(*) FROM ti_delta_catentry)") == 0 &&
			slices.ContainsFunc(s.Events(index.Product, event.Live, since), func(e event.Event) bool { return slices.Contains(e.IDs, onTopics) })
	})
	old.Must("pause")
	s.Exec(rename(inOutbox))
	released.Stop()
	oldIndexes := s.Aliases()

	s.Start()
	awaitMigration(t, s)
	if status := s.Status(); !status.Paused || status.DeadCount != 1 || status.Capture != "outdated" {
		t.Errorf("paused is %t, with %d dead letters, and capture is %s", status.Paused, status.DeadCount, status.Capture)
	}
	resumed := time.Now()
	s.Must("resume")
	s.Fails(1, "dead letters stand", "wait")
	for alias, name := range oldIndexes {
		if s.Aliases()[alias] == name {
			t.Errorf("%s was not rebuilt", alias)
		}
	}
	for _, kind := range index.Kinds() {
		if alias := strings.TrimPrefix(index.KeyOf(kind, 1).Alias(s.Env), s.Env+"."); s.Aliases()[alias] == "" {
			t.Errorf("%s was not added", alias)
		}
	}
	// Check in the history that the two events left by the old binary were processed. The documents cannot prove that,
	// because the upgrade's rebuild would make them right anyway.
	for _, entry := range []int64{onTopics, inOutbox} {
		e2e.Eventually(t, fmt.Sprint("the event of ", entry, " is in the history"), func() bool {
			return s.Int("SELECT count(*) FROM tidelta.history WHERE kind = 'product' AND cause IN ('capture', 'delta') AND $1 = ANY (ids) AND ended_at > $2", entry, resumed) > 0
		})
	}

	s.Exec("UPDATE catentry SET field1 = NULL")
	s.Must("dead", "retry")
	s.Wait()
	s.Change(rename(afterwards)) // this writes no delta row, so only the old release's capture triggers can report it
	for _, entry := range entries {
		query := fmt.Sprintf(`{"bool":{"filter":[{"term":{"id.catentry":"%d"}},{"term":{"manufacturer.raw":"Changed"}}]}}`, entry)
		if s.Count("1.product", query) == 0 {
			t.Errorf("the change to %d is lost", entry)
		}
	}
	s.Must("verify")
	s.Must("capture", "install")
	if got := s.Status().Capture; got != "on" {
		t.Errorf("after an install, capture is %s", got)
	}
	stopSearching()
}

// failingExtension writes a custom-field extension that adds no field, and fails if an entry's FIELD1 is 0. It returns the folder.
func failingExtension(t *testing.T) string {
	folder := t.TempDir()
	testbed.Must(t, os.Mkdir(filepath.Join(folder, "product"), 0o755))
	const query = "SELECT catentry_id, 1 / field1 AS inverse FROM catentry WHERE catentry_id = ANY($1) AND field1 = 0"
	testbed.Must(t, os.WriteFile(filepath.Join(folder, "product", "faulty.sql"), []byte(query), 0o644))
	return folder
}

// keepSearching counts store 1's product documents in the background until stop is called. The count must never change.
func keepSearching(t *testing.T, s *e2e.Shop) (stop func()) {
	whole, url := s.Count("1.product", e2e.All), testbed.Setting(t, "TIDELTA_SEARCH_URL")+s.Path("1.product")+"/_count"
	ctx, cancel := context.WithCancel(t.Context())
	outcome := make(chan error, 1)
	go func() {
		outcome <- retry.Poll(ctx, 50*time.Millisecond, func() (bool, error) {
			reply, err := http.Get(url)
			if err != nil {
				return false, err
			}
			defer reply.Body.Close()
			var found struct{ Count int }
			err = json.NewDecoder(reply.Body).Decode(&found)
			if err == nil && found.Count != whole {
				err = fmt.Errorf("a search gave %s, and %d of %d documents", reply.Status, found.Count, whole)
			}
			return false, err
		})
	}()
	return func() {
		cancel()
		if err := <-outcome; !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
	}
}
