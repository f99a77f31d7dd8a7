package writes

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/goccy/go-json"
	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/state"
)

var operation = regexp.MustCompile(`"_id":"([^"]+)","version_type"`)

// The result is the _ids that tidelta has announced as searchable after `since`.
func announced(t *testing.T, s *e2e.Shop, since time.Time) (ids []string) {
	kafka, err := producer.New(producer.Config{Env: s.Env, Brokers: strings.Split(testbed.Setting(t, "TIDELTA_KAFKA_BROKERS"), ",")})
	testbed.Must(t, err)
	defer kafka.Close()
	spans, err := kafka.Since(t.Context(), since, kafka.AnnouncementTopic())
	testbed.Must(t, err)
	testbed.Must(t, kafka.Read(t.Context(), spans, func(_ producer.Span, record *kgo.Record) error {
		var a producer.Announcement
		err := json.Unmarshal(record.Value, &a)
		ids = append(ids, a.IDs...)
		return err
	}))
	return ids
}

func TestOnlyWhatChangedIsWritten(t *testing.T) {
	t.Parallel()
	shop := e2e.NewShop(t, testbed.Sample())
	var mu sync.Mutex
	var sent []string
	shop.ProxyEngine().Intercept(func(_ http.ResponseWriter, _ *http.Request, body []byte) bool {
		mu.Lock()
		defer mu.Unlock()
		for _, found := range operation.FindAllSubmatch(body, -1) {
			sent = append(sent, string(found[1]))
		}
		return false
	})
	shop.Start()
	shop.Wait()
	// This runs an action, and returns the _ids that tidelta wrote or deleted as a result.
	writes := func(s *e2e.Shop, do func()) []string {
		mu.Lock()
		sent = nil
		mu.Unlock()
		do()
		s.Wait()
		mu.Lock()
		defer mu.Unlock()
		return slices.Compact(slices.Sorted(slices.Values(sent)))
	}
	const everything = reportAll + "; INSERT INTO ti_delta_catgroup SELECT 10001, catgroup_id, 'U' FROM catgroup ON CONFLICT DO NOTHING"

	t.Run("a feed writes and announces only its changes, and trace says so", func(t *testing.T) {
		s := shop.In(t)
		s.Change(everything) // refill the ledger, which another subtest may have emptied
		since := time.Now()
		got := writes(s, func() { s.Exec("UPDATE catentdesc SET longdescription = 'New' WHERE catentry_id = 420" + everything) })
		var want []string
		for _, alias := range []string{"1.product", "2.product"} {
			for _, hit := range s.Search(alias, `{"match":{"description.long":"New"}}`) {
				want = append(want, hit.ID)
			}
		}
		slices.Sort(want)
		if news := slices.Compact(slices.Sorted(slices.Values(announced(t, s, since)))); len(want) == 0 || !slices.Equal(got, want) || !slices.Equal(news, want) {
			t.Errorf("it wrote %q and announced %q, want %q", got, news, want)
		}
		e2e.Eventually(t, "trace says that no write was needed", func() bool {
			return strings.Contains(s.Must("trace", "COMPASS", "--last", "1"), "needed no write")
		})
	})

	t.Run("a rebuild fills the ledger, and sends no delete for a new entry", func(t *testing.T) {
		s := shop.In(t)
		s.Must("rebuild")
		got := writes(s, func() {
			s.Exec("INSERT INTO catentry (catentry_id, catenttype_id, partnumber) VALUES (3001, 'ItemBean', 'UNPLACED')" + everything)
		})
		if len(got) > 0 {
			t.Errorf("it wrote %q", got)
		}
		s.Exec("UPDATE tidelta.ledger SET ticket = ticket - 3600e6 WHERE ledger_key > 0")
		testbed.Must(t, state.PruneLedger(t.Context(), open(t, s)))
		if s.Int(`SELECT count(*) FROM tidelta.ledger LEFT JOIN tidelta.target USING (ledger_key) WHERE ledger_key > 0 AND state IS DISTINCT FROM 'serving'`) > 0 ||
			len(writes(s, func() { s.Exec(everything) })) > 0 {
			t.Error("want pruning to remove the rows of the previous indexes, and no others")
		}
	})

	t.Run("reindex writes whatever the ledger says", func(t *testing.T) {
		s := shop.In(t)
		s.MustEngine(http.MethodDelete, s.Path("1.product")+"/_doc/"+documentID(420)+"?refresh=true", "", nil)
		s.Must("reindex", "STOVE")
		s.Wait()
		s.ExpectModel()
	})

	t.Run("an emptied ledger loses no delete", func(t *testing.T) {
		s := shop.In(t)
		s.Change("TRUNCATE tidelta.ledger; DELETE FROM catentry WHERE catentry_id = 502" + e2e.EntryRow(502, "D"))
		s.ExpectModel()
	})
}

func open(t *testing.T, s *e2e.Shop) *sql.DB {
	db, err := sql.Open(t.Context(), sql.Config{URL: s.URL})
	testbed.Must(t, err)
	t.Cleanup(db.Close)
	return db
}
