package mirror

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/goccy/go-json"

	"tidelta/delta/mirror/debezium"
	"tidelta/internal/retry"
	"tidelta/internal/testing/connect"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/model/edits"
	"tidelta/internal/testing/testbed"
)

// followPostgreSQL prepares the shop's database with the output of `tidelta mirror sql`, and starts a connector for it.
func followPostgreSQL(t *testing.T, s *e2e.Shop) debezium.Connector {
	flags := []string{"--source", "postgres", "--source-database", s.Name}
	printed := s.Must(append([]string{"mirror", "sql"}, flags...)...)
	s.Exec(printed + printed) // the script must be safe to run twice, because a DBA reruns it to add new tables
	dropSlotAtTheEnd(t, s)
	address, err := url.Parse(s.URL)
	testbed.Must(t, err)
	return startConnector(t, s, flags, address.Port(), "debezium", "")
}

func dropSlotAtTheEnd(t *testing.T, s *e2e.Shop) {
	t.Cleanup(func() {
		// A leftover replication slot makes PostgreSQL keep its log for ever. The slot stays in use for a moment after its connector has
		// gone, so retry the drop.
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		testbed.Must(t, retry.Poll(ctx, 100*time.Millisecond, func() (bool, error) {
			_, err := s.Conn.Exec(ctx, `SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database();
				DROP OWNED BY debezium`)
			return err == nil, nil
		}))
		_, _ = s.Conn.Exec(ctx, "DROP ROLE debezium") // this fails if another test's database still uses the role
	})
}

func TestLumaThroughPostgreSQLsConnectorGivesItsOwnDocuments(t *testing.T) {
	testbed.Long(t)
	s, _ := mirrored(t, testbed.Luma(t))
	startServers(t, "connect")
	s.Start()
	followPostgreSQL(t, s)
	s.Wait()
	expectDocumentsOfTheSource(t, s)

	// PostgreSQL stores a text this long outside its row, and does not log the text when only other columns change.
	s.Change("UPDATE catgrpdesc SET name = 'Long' WHERE catgroup_id = 2;" +
		"UPDATE catentdesc SET longdescription = (SELECT string_agg(md5(n::text), ' ') FROM generate_series(1, 500) n) WHERE catentry_id % 100 = 0")
	s.Change("UPDATE catentdesc SET name = 'Renamed' WHERE catentry_id % 100 = 0; TRUNCATE massoccece")
	s.ExpectModel()

	// A value that does not fit its column stops the mirror. A later `mirror refresh` must also bring in the other changes that
	// the mirror missed while it was stopped.
	s.Exec("ALTER TABLE catgrpdesc ALTER published TYPE bigint")
	s.Exec("UPDATE offerprice SET price = price + 1; UPDATE catgrpdesc SET published = 9999999999 WHERE catgroup_id = 2")
	s.WaitIsBlockedBy("CATGRPDESC.PUBLISHED is 9999999999")
	s.Exec("UPDATE catgrpdesc SET published = 1 WHERE catgroup_id = 2")
	s.Must("mirror", "refresh")
	s.Wait()
	s.ExpectModel()
}

// The stove is the test's sentinel: each transaction sets both its MFPARTNUMBER and its name to a counter's next value.
const (
	countUp       = "UPDATE catentry SET mfpartnumber = '#%08[1]d' WHERE catentry_id = 420; UPDATE catentdesc SET name = '#%08[1]d' WHERE catentry_id = 420"
	readCounters  = "SELECT coalesce(max(mfpartnumber), ''), coalesce(max(name), '') FROM catentry JOIN catentdesc USING (catentry_id) WHERE catentry_id = 420"
	editsPerRound = 80
)

// A counter checks that the number which countUp writes to the stove never falls, as read from the mirror or from search.
// A random edit may overwrite the number with other text, which the counter ignores.
type counter struct {
	highest string
	rises   int
}

func (c *counter) see(t *testing.T, place, count string) {
	switch {
	case !strings.HasPrefix(count, "#"):
	case count < c.highest:
		t.Errorf("the sentinel in %s went back from %s to %s", place, c.highest, count)
	case count > c.highest:
		c.highest, c.rises = count, c.rises+1
	}
}

func TestRandomEditsEndEqualToTheModelThoughConnectAndTideltaAreKilled(t *testing.T) {
	testbed.Long(t)
	startServers(t, "connect")
	s, mirror := mirrored(t, testbed.Sample())
	s.Set("TIDELTA_BRAKE", "0") // a random edit may remove most of a store, which would trip the brake
	instance := s.Start()
	connector := followPostgreSQL(t, s)
	s.Wait()

	var inMirror, inSearch counter
	watching, stopWatching := context.WithCancel(t.Context())
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer stopWatching()
	reader := testbed.Connect(t, mirror.URL)
	watcher.Go(func() {
		for looks := 0; retry.Sleep(watching, 5*time.Millisecond) == nil; looks++ {
			var number, name string
			if err := reader.QueryRow(t.Context(), readCounters).Scan(&number, &name); err != nil {
				t.Error(err)
				return
			}
			inMirror.see(t, "the mirror", number)
			if strings.HasPrefix(number, "#") && strings.HasPrefix(name, "#") && number != name {
				t.Errorf("the mirror holds half a transaction: %s and %s", number, name)
			}
			if looks%10 == 0 {
				inSearch.see(t, "search", searchSentinel(s))
			}
		}
	})

	count := 0
	edit := func() {
		for range editsPerRound {
			count++
			s.Exec(edits.AnyTable().Example(count).SQL)
			s.Exec(fmt.Sprintf(countUp, count))
		}
	}
	applied := func() int { return mirror.Int("SELECT (progress->>'next')::bigint FROM tidelta.mirror") }
	editUntilApplying := func() {
		before := applied()
		edit()
		e2e.Eventually(t, "the edits are being applied", func() bool { return applied() > before+editsPerRound })
	}
	for range 2 {
		editUntilApplying()
		instance.Kill()
		instance = s.Start()
		editUntilApplying()
		testbed.Must(t, connect.Services("", "kill", "connect"))
		edit()
		testbed.Must(t, connect.Services("", "start", "connect"))
		testbed.Must(t, connect.Start(connector))
		s.Wait()
		s.ExpectModel()
	}
	stopWatching()
	watcher.Wait()
	if inMirror.rises < 2 || inSearch.rises < 2 {
		t.Errorf("the sentinel was hardly seen: %+v in the mirror, and %+v in search", inMirror, inSearch)
	}
	t.Logf("%d edits in %d records; the sentinel rose %d times in the mirror and %d in search", count, applied(), inMirror.rises, inSearch.rises)
}

// searchSentinel returns the stove's counter value in the index, or "" if a random edit removed the stove or its store.
func searchSentinel(s *e2e.Shop) string {
	_, reply := s.Engine("POST", s.Path(products)+"/_search", fmt.Sprintf(`{"query":{"ids":{"values":[%q]}}}`, stove))
	var found struct {
		Hits struct {
			Hits []struct {
				Source struct {
					Identifier struct{ MPN struct{ Raw string } }
				} `json:"_source"`
			}
		}
	}
	if json.Unmarshal(reply, &found) != nil || len(found.Hits.Hits) == 0 {
		return ""
	}
	return found.Hits.Hits[0].Source.Identifier.MPN.Raw
}
