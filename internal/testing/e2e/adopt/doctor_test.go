package adopt

import (
	"net/http"
	"strings"
	"testing"

	"github.com/goccy/go-json"

	"tidelta/internal/inspect/doctor"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

// prescribed returns all the SQL statements that `tidelta doctor` suggests as fixes.
func prescribed(t *testing.T, s *e2e.Shop) (statements string) {
	var report doctor.Report
	testbed.Must(t, json.Unmarshal([]byte(s.Run("doctor", "--json").Stdout), &report))
	for _, finding := range report.Findings {
		if finding.Level != doctor.OK && finding.Advice == "" {
			t.Errorf("%q does not say what to do", finding.Text)
		}
		statements += strings.Join(finding.SQL, "\n")
	}
	return statements
}

func TestDoctor(t *testing.T) {
	shop := e2e.NewShop(t, testbed.Sample())

	t.Run("passes a sound shop, and writes nothing", func(t *testing.T) {
		s := shop.In(t)
		report := s.Must("doctor")
		expectText(t, report, "PostgreSQL", "Kafka", "make 72 documents", `no reachable category: "DRAFT"`, "Nothing blocks")
		if strings.Contains(report, "CREATE INDEX") || s.Int("SELECT count(*) FROM pg_namespace WHERE nspname = 'tidelta'") > 0 || len(s.Indexes()) > 0 {
			t.Errorf("it wants an index, or made something:\n%s", report)
		}
	})

	t.Run("examines the servers that it can reach", func(t *testing.T) {
		s := shop.In(t).With("TIDELTA_SEARCH_URL", "http://"+e2e.FreeAddress(t), "TIDELTA_KAFKA_BROKERS", "")
		expectText(t, s.Fails(1, "cannot reach the search engine", "doctor").Stdout, "set TIDELTA_KAFKA_BROKERS", "make 72 documents")
		s = shop.In(t).With("TIDELTA_DATABASE_URL", "postgres://nobody@"+e2e.FreeAddress(t)+"/shop")
		expectText(t, s.Fails(1, "cannot reach the database", "doctor").Stdout, "ok       kafka", "ok       engine")
	})

	t.Run("blocks on the settings with which run exits 2", func(t *testing.T) {
		for name, value := range map[string]string{
			"TIDELTA_ATTACHMENT_HOSTS": "https://docs.example.com/", "TIDELTA_TIKA_URL": "tika", "TIDELTA_DATABASE_TIMEZONE": "Europe/Atlantis",
		} {
			s := shop.In(t).With(name, value, "TIDELTA_LISTEN", e2e.FreeAddress(t))
			s.Fails(1, name, "doctor")
			s.Fails(2, name, "run")
		}
	})

	t.Run("warns of what is not indexed, or slow, and of faults in the data", func(t *testing.T) {
		s := shop.In(t)
		s.Exec(`UPDATE cfcond SET operator = 'like'; DROP INDEX offer_catentry_id_idx;
			INSERT INTO catgrprel (catalog_id, catgroup_id_parent, catgroup_id_child) VALUES (10001, 6, 4);
			CREATE TABLE attribute AS SELECT 1; UPDATE store SET inventorysystem = -store_id; INSERT INTO sttpcusg VALUES (1, 'MSRP');
			INSERT INTO storetpc VALUES (1, 3, 1); DROP TABLE langpair; UPDATE catentry SET catenttype_id = 'DynamicKitBean' WHERE catentry_id = 810;
			DELETE FROM catgrprel WHERE catgroup_id_child = 3`)
		expectText(t, s.Must("doctor"), `contract 33 "Campsite" of store 1 is unsupported`, "CREATE INDEX CONCURRENTLY ON public.offer (catentry_id);",
			"each other's ancestors: [4 5 6]", `no catalog leads to: "Socks"`, `"SOCKS"`,
			"classic attributes", "indexed: 1 (INVENTORYSYSTEM -1)\n", "not indexed: MSRP", "count as empty: LANGPAIR", "kits are not indexed: DRAFT")
		s.Exec("CREATE INDEX ON offer (catentry_id)")
	})

	t.Run("prints the grants that a role needs to index", func(t *testing.T) {
		s := shop.In(t)
		s = s.With("TIDELTA_DATABASE_URL", s.Role("REVOKE ALL ON SCHEMA public FROM PUBLIC, %[1]s"))
		s.Fails(1, "GRANT USAGE ON SCHEMA public", "doctor")
		s.Exec(prescribed(t, s))
		s.Fails(1, "GRANT DELETE ON public.ti_delta_catentry, public.ti_delta_catgroup TO", "doctor")
		s.Exec(prescribed(t, s))
		s.Must("doctor")
		s.Start()
		s.Change("UPDATE catentry SET mfname = 'Other' WHERE catentry_id = 100" + e2e.EntryRow(100, "U"))
		s.Expect("1.product", jacket, "manufacturer.raw", `"Other"`)
	})

	t.Run("blocks on a missing table or column, and on an index with an alias's name", func(t *testing.T) {
		s := shop.In(t)
		s.Exec("DROP TABLE inventory; ALTER TABLE offer DROP precedence")
		s.MustEngine(http.MethodPut, s.Path("7.product"), "", nil)
		expectText(t, s.Fails(1, "missing tables: INVENTORY", "doctor").Stdout, "missing columns: OFFER.PRECEDENCE", "7.product is the name of an index")
	})
}
