// Package data tests, end to end, catalogs that are very large or have unusual data.
package data

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/goccy/go-json"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func TestMain(m *testing.M) { e2e.Main(m) }

// oneView indexes the sample with one store, language and catalog. One document for each entry keeps large tests quick.
func oneView(t *testing.T) (*e2e.Shop, *e2e.Process) {
	s := e2e.NewShop(t, testbed.Sample())
	s.Exec("DELETE FROM storeent WHERE storeent_id = 2; DELETE FROM storelang WHERE language_id = -3; DELETE FROM catalog WHERE catalog_id = 10502")
	instance := s.Start()
	s.Wait()
	return s, instance
}

func members(t *testing.T, list string) int {
	t.Helper()
	var items []json.RawMessage
	testbed.Must(t, json.Unmarshal([]byte(list), &items))
	return len(items)
}

func expectCount(t *testing.T, s *e2e.Shop, alias, query string, want int) {
	t.Helper()
	if got := s.Count(alias, query); got != want {
		t.Errorf("%s finds %d in %s, want %d", query, got, alias, want)
	}
}

func TestAwkwardData(t *testing.T) {
	shop, _ := oneView(t)
	run := func(name string, test func(t *testing.T, s *e2e.Shop)) {
		t.Run(name, func(t *testing.T) { test(t, shop.In(t)) })
	}

	run("large ids and five decimals are exact", func(t *testing.T, s *e2e.Shop) {
		s.Change("UPDATE offerprice SET price = 1234567.00001 WHERE offer_id = 90071992547409931" + e2e.EntryRow(9007199254740993, "U"))
		s.Expect("1.product", "1--1-10001-9007199254740993", "prices.offer.usd", "1234567.00001")
		expectCount(t, s, "1.product", `{"range":{"prices.offer.usd":{"gt":1234567,"lt":1234567.00002}}}`, 1)
		expectCount(t, s, "1.product", `{"term":{"id.catentry":"9007199254740992"}}`, 0)
	})

	run("text is indexed as typed, and a number that JSON cannot hold is left out", func(t *testing.T, s *e2e.Shop) {
		const typed = "a \"quote\", it's\r\n###\t\x01 🏕 {\"index\":{}} \\"
		s.Exec("UPDATE catentdesc SET name = $1 WHERE catentry_id = 420", typed)
		s.Change(`UPDATE attr SET identifier = 'size.in.cm' WHERE attr_id = 12;
			UPDATE catgpenrel SET sequence = 'NaN' WHERE catentry_id = 420; UPDATE inventory SET quantity = 'Infinity' WHERE catentry_id = 420` + e2e.EntryRow(420, "U"))
		quoted, _ := json.Marshal(typed)
		expectCount(t, s, "1.product", `{"term":{"name.raw":`+string(quoted)+`}}`, 1)
		s.Expect("1.product", "1--1-10001-420", "category.10001-7", `{"id":"7"}`)
		s.Expect("1.product", "1--1-10001-420", "inventories", "")
		s.ExpectModel()
	})

	run("a term too long for the engine does not keep its document out", func(t *testing.T, s *e2e.Shop) {
		s.Change(`ALTER TABLE catentdesc ALTER name TYPE text;
			UPDATE catentdesc SET name = repeat('é', 20000), longdescription = repeat('x', 40000) || ' findable' WHERE catentry_id = 420` + e2e.EntryRow(420, "U"))
		expectCount(t, s, "1.product", `{"match":{"description.long":"findable"}}`, 1)
	})

	run("too many paths make a dead letter that names the category", func(t *testing.T, s *e2e.Shop) {
		// There are 40 levels of two categories. Each is a child of both categories one level up, which makes 2^39 paths.
		s.Exec(`INSERT INTO catgroup (catgroup_id, identifier) SELECT id, 'Level-' || id FROM generate_series(1000, 1079) id;
			INSERT INTO catgrprel SELECT 10001, parent, child FROM generate_series(1000, 1079) parent, generate_series(1000, 1079) child WHERE child / 2 = parent / 2 + 1;
			INSERT INTO catgrprel VALUES (10001, 4, 1000), (10001, 4, 1001);
			UPDATE catentdesc SET name = 'Not held up' WHERE catentry_id = 420` + e2e.CategoryRow(4, "U") + e2e.EntryRow(420, "U"))
		s.Fails(1, "dead letters", "wait")
		if out := s.Must("dead", "list"); !strings.Contains(out, "Level-1079") || !strings.Contains(out, "paths") {
			t.Errorf("the dead letters are %.1000s", out)
		}
		s.Expect("1.product", "1--1-10001-420", "name.raw", `"Not held up"`)
		s.Change("DELETE FROM catgroup WHERE catgroup_id BETWEEN 1000 AND 1079" + e2e.CategoryRow(4, "U"))
	})
}

func TestWideLevelsFamiliesAndDictionariesAreComplete(t *testing.T) {
	testbed.Long(t)
	s, _ := oneView(t)
	s.Change(`
		INSERT INTO catgroup (catgroup_id, identifier) SELECT id, id FROM generate_series(100001, 120000) id;
		INSERT INTO catgrprel SELECT 10001, 3, id, id FROM generate_series(100001, 120000) id;
		INSERT INTO catentry (catentry_id, catenttype_id, partnumber) SELECT id, 'ItemBean', id FROM generate_series(100001, 110000) id;
		INSERT INTO catentdesc (catentry_id, language_id, name) SELECT id, -1, id FROM generate_series(100001, 110000) id;
		INSERT INTO catentrel SELECT 810, id, 'PRODUCT_ITEM', id FROM generate_series(100001, 110000) id;
		INSERT INTO catgpenrel VALUES (10001, 120000, 810);
		INSERT INTO catgpenrel SELECT 10001, id, id, -id FROM generate_series(100001, 101100) id;
		INSERT INTO attrval SELECT id, 12, id, 1, 10501 FROM generate_series(100001, 150000) id;
		INSERT INTO attrvaldesc (attrval_id, language_id, attr_id, integervalue) SELECT id, -1, 12, id FROM generate_series(100001, 150000) id;
		INSERT INTO catentryattr SELECT id, 12, id, '1' FROM generate_series(100001, 110000) id;
		INSERT INTO attr (attr_id, identifier, storeent_id) SELECT id, 'a' || id, 10501 FROM generate_series(100001, 102000) id;
		INSERT INTO facet (facet_id, attr_id, srchattr_id, storeent_id) SELECT id, id, (SELECT max(srchattr_id) FROM srchattr), 10501 FROM generate_series(100001, 102000) id;
		INSERT INTO catentryattr SELECT 420, id, 0, '2' FROM generate_series(100001, 102000) id;
		INSERT INTO inventory SELECT 401, id, 1, 1 FROM generate_series(100001, 105000) id;
		ANALYZE` + e2e.CategoryRow(3, "U") + e2e.EntryRow(810, "U") + e2e.EntryRow(420, "U") + e2e.EntryRow(401, "U"))

	for what, check := range map[string]struct {
		alias, id, path string
		want            int
	}{
		"children": {"1.category", "1--1-10001-3", "category.child", 20_000},
		"items":    {"1.product", "1--1-10001-810", "relationship.item", 10_000},
		"values":   {"1.attribute", "1--1-12", "values", 50_003},
	} {
		if got := members(t, s.Field(check.alias, check.id, check.path)); got != check.want {
			t.Errorf("%d %s, want %d", got, what, check.want)
		}
	}
	expectCount(t, s, "1.category", `{"term":{"category.parent":"3"}}`, 20_000)
	expectCount(t, s, "1.product", `{"term":{"path.10001.tree":"/1/3"}}`, 3+1+10_000)
	expectCount(t, s, "1.product", `{"term":{"category_ids":"120000"}}`, 1+10_000) // items are also in their product's categories
	s.Expect("1.category", "1--1-10001-7", "facets.a102000.id", `"102000"`)
	s.Expect("1.product", "1--1-10001-400", "inventories.total.quantity", "5025")

	var reply struct {
		Hits         struct{ Hits []e2e.Hit }
		Aggregations struct {
			Sizes struct{ Buckets []struct{ Key string } }
		}
	}
	s.MustEngine(http.MethodPost, s.Path("1.product")+"/_search", `{"size":1,"sort":"category.10001-101100.sequence",
		"query":{"term":{"type":"item"}},"aggs":{"sizes":{"terms":{"field":"attributes.12.value.raw","size":1,"order":{"_key":"asc"}}}}}`, &reply)
	if first, size := reply.Hits.Hits[0].ID, reply.Aggregations.Sizes.Buckets[0].Key; first != "1--1-10001-101100" || size != "100001" {
		t.Errorf("sorting gives %s first, and aggregating %s", first, size)
	}
	s.Must("verify")
}

// peakMemory returns a process's peak resident memory, in kilobytes.
func peakMemory(t *testing.T, p *e2e.Process) int {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID()))
	testbed.Must(t, err)
	peak, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	testbed.Must(t, err)
	return peak
}

func TestMemoryAndConnectionsStayFlatUnderAMillionDeltaRows(t *testing.T) {
	testbed.Long(t)
	s, instance := oneView(t)
	// Each id gets ten delta rows, under different master catalogs. With one id per row, indexing would take minutes.
	feed := func(rows int) int {
		s.Exec(fmt.Sprintf(`UPDATE catentdesc SET name = 'Last of %d' WHERE catentry_id = 420;
			INSERT INTO ti_delta_catentry SELECT 10001 + n %% 10, 1000000 + n / 10, 'U' FROM generate_series(1, %[1]d) n`, rows) + e2e.EntryRow(420, "U"))
		s.Wait()
		s.Expect("1.product", "1--1-10001-420", "name.raw", fmt.Sprintf(`"Last of %d"`, rows))
		return peakMemory(t, instance)
	}
	tenth, whole := feed(100_000), feed(1_000_000)
	t.Logf("peak: %d MB after 100,000 rows, %d MB after a million", tenth>>10, whole>>10)
	if whole > 2*tenth {
		t.Error("ten times the rows took over twice the memory")
	}
	// The connection pool keeps idle connections for a minute, so the current count is also the peak during the feed.
	if open := s.Int("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'tidelta'"); open == 0 || open > 13 {
		t.Errorf("the instance has %d connections, want at most 13", open)
	}
}
