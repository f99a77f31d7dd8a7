package api

import (
	"bytes"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func isBulk(r *http.Request, _ []byte) bool { return strings.HasSuffix(r.URL.Path, "/_bulk") }

func expectEqual(t *testing.T, what string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestRunsAreStartedReportedAndCancelled(t *testing.T) {
	shop := e2e.NewShop(t, testbed.Sample())
	proxy := shop.ProxyEngine()
	first := shop.Start()
	shop.Wait()

	var done string
	t.Run("a report is there during a run, and a second run waits its turn", func(t *testing.T) {
		c := connect(t, shop, first)
		reached, release := proxy.Stall(isBulk)
		done = c.start("1")
		e2e.Eventually(t, "the run writes", reached)
		e2e.Eventually(t, "the totals are in", func() bool { return c.report(done).Database["total.stores"] == "3" })
		during := c.report(done)
		if during.Status != -1 || during.End != "" || during.Progress.Percent == 100 {
			t.Errorf("during the run: %+v", during)
		}
		expectEqual(t, "codes", map[string]string{"DI0002I": "9"}, during.Codes)

		waiting := c.start("2")
		if r := c.report(waiting); waiting == done || r.Status != -1 || r.Progress.Phase != "queued" {
			t.Errorf("the second run: %+v", r)
		}
		c.must("POST /connectors/ENV.reindex/runs/"+waiting+"/cancel", "")
		if r := c.report(waiting); r.Status != 1 || r.Progress.Phase != "cancelled" || r.End == "" {
			t.Errorf("the cancelled run: %+v", r)
		}
		release()
		c.finished(done)
		c.refuses(409, "too late", "POST /connectors/ENV.reindex/runs/"+done+"/cancel", "")
		if runs := c.runs("?limit=2"); len(runs) != 2 || runs[0].Run != waiting || runs[1].Run != done {
			t.Errorf("the list: %+v", runs)
		}
	})

	t.Run("a finished report has every section", func(t *testing.T) {
		r := connect(t, shop, first).report(done)
		if r.Status != 0 || r.End < r.Start || r.Progress.Percent != 100 || r.Progress.Documents < 72+26+12+4+2 {
			t.Errorf("%+v", r)
		}
		expectEqual(t, "parameters", []string{shop.Env + ".reindex", "1"}, []string{r.Parameters["connector"], r.Parameters["store"]})
		for name, want := range map[string]string{
			"supported.catalog": "10001, 10502", "supported.language": "-3, -1", "master.catalog": "10001", "default.catalog": "10502",
			"default.language": "-1", "default.currency": "USD", "flow.language.fallback": "true", "flow.version": "dev",
			"default.contract": strconv.Itoa(shop.In(t).Int("SELECT contract_id FROM storedef WHERE store_id = 1")),
		} {
			expectEqual(t, name, want, r.Attributes[name])
		}
		expectEqual(t, "severities", map[string]string{"I": "10"}, r.Severities)
		expectEqual(t, "codes", map[string]string{"DI0002I": "9", "DI0003I": "1"}, r.Codes)
		expectEqual(t, "locations", map[string]map[string]string{"info": {"Others": "9", "Terminal Stage": "1"}}, r.Locations)
		for _, stage := range []string{
			"Store Stage 1", "Catalog Stage 1a", "Attribute Stage 1b", "Category Stage 1a", "Product Stage 1e", "Price Stage 1a",
			"URL Stage 1a", "URL Stage 1b", "URL Stage 1c", "Page Stage 1", "STA Stage 1", "Price Stage 1b",
		} {
			stage += " (Database)"
			if r.SQL["execution"][stage] == "" || r.SQL["fetch"][stage] == "" || r.Counter[stage] < "1" {
				t.Errorf("%s is not measured: %v %v", stage, r.SQL, r.Counter)
			}
		}
		const products = "Product Stage 1a (Product Document)"
		if r.ConcurrentTasks[products] == 0 || r.BucketSize[products] == 0 || r.PageSize[products] == 0 || r.Messages["DI0003I"] == "" {
			t.Errorf("%+v", r)
		}
		expectTotals(t, shop.In(t), r)
	})

	t.Run("the command prints the slowest stages first", func(t *testing.T) {
		var spent []int
		text := shop.In(t).Must("report", done)
		for _, row := range regexp.MustCompile(`(?m)^\w+ Stage \w+ +(\d+) +(\d+) `).FindAllStringSubmatch(text, -1) {
			execution, _ := strconv.Atoi(row[1])
			fetch, _ := strconv.Atoi(row[2])
			// The report rounds both times down, so their sum may be too low by one. The check allows for that.
			if len(spent) > 0 && execution+fetch > slices.Min(spent)+1 {
				t.Errorf("%q is out of order:\n%s", row[0], text)
			}
			spent = append(spent, execution+fetch)
		}
		if len(spent) < 10 || !strings.Contains(text, "done after") {
			t.Error(text)
		}
		shop.In(t).Fails(1, "not found", "report", "no-such-run")
	})

	t.Run("a wrong call is told what is wrong", func(t *testing.T) {
		c := connect(t, shop, first)
		c.refuses(404, shop.Env+".reindex", "POST /connectors/live.reindex/run?storeId=1", "")
		c.refuses(400, "envType", "POST /connectors/ENV.reindex/run?storeId=1&envType=live", "")
		for _, query := range []string{"", "storeId=", "storeId=one", "storeId=77", "storeId=10501", "storeId=1&storeId=2"} {
			c.refuses(400, "storeId", "POST /connectors/ENV.reindex/run?"+query, "")
		}
		c.refuses(404, "no-such-run", "GET /connectors/ENV.reindex/runs/no-such-run/status", "")
		c.refuses(404, "no-such-run", "POST /connectors/ENV.reindex/runs/no-such-run/cancel", "")
		c.refuses(400, "", "GET /connectors/ENV.reindex/runs/%00/status", "")
		c.refuses(400, "limit", "GET /connectors/ENV.reindex/runs?limit=0", "")
		expectEqual(t, "runs", 3, len(c.runs("")))
	})

	t.Run("a refused document is counted once, and a table that cannot be counted fails nothing", func(t *testing.T) {
		s, c := shop.In(t), connect(t, shop, first)
		s.Exec("ALTER TABLE contract RENAME state TO hidden")
		defer s.Exec("ALTER TABLE contract RENAME hidden TO state")
		defer proxy.Intercept(nil)
		proxy.Intercept(func(w http.ResponseWriter, r *http.Request, body []byte) bool {
			tooLarge := isBulk(r, body) && bytes.Contains(body, []byte(`"_id":"2--1-10001-420"`))
			if tooLarge {
				w.WriteHeader(http.StatusRequestEntityTooLarge)
			}
			return tooLarge
		})
		r := c.finished(c.start("2"))
		expectEqual(t, "codes", map[string]string{"DI0002I": "9", "DI0003I": "1", "DI2003E": "1", "TD1003W": "1"}, r.Codes)
		expectEqual(t, "errors", map[string]string{"Product Stage": "1"}, r.Locations["error"])
		if r.Status != 0 || len(r.Details) != 2 || r.Details[0].Subject != "STOVE (420)" || len(r.Database) != len(plainCounts)-1 {
			t.Errorf("%+v", r)
		}
	})

	t.Run("an engine that refuses the index fails the run", func(t *testing.T) {
		c := connect(t, shop, first)
		defer proxy.Intercept(nil)
		proxy.Intercept(func(w http.ResponseWriter, r *http.Request, _ []byte) bool {
			creates := r.Method == http.MethodPut && strings.Count(r.URL.Path, "/") == 1
			if creates {
				http.Error(w, `{"error":{"type":"illegal_argument_exception","reason":"unknown analyzer"}}`, http.StatusBadRequest)
			}
			return creates
		})
		r := c.finished(c.start("2"))
		expectEqual(t, "codes", map[string]string{"DI2003E": "1"}, r.Codes)
		if r.Status != 1 || !strings.Contains(r.Failure, "unknown analyzer") {
			t.Errorf("%+v", r)
		}
	})

	t.Run("an SQL error fails the run", func(t *testing.T) {
		s, c := shop.In(t), connect(t, shop, first)
		s.Exec("ALTER TABLE inventory RENAME quantity TO hidden")
		defer s.Exec("ALTER TABLE inventory RENAME hidden TO quantity")
		r := c.finished(c.start("2"))
		if r.Status != 1 || r.Codes["DI2008E"] != "1" || r.Codes["DI0003I"] != "" || !strings.Contains(r.Failure, "quantity") {
			t.Errorf("%+v", r)
		}
	})

	t.Run("a finished report is the same from any instance, whatever has changed since", func(t *testing.T) {
		s := shop.In(t)
		want := string(connect(t, s, first).rawReport(done))
		s.Exec("INSERT INTO contract (contract_id) VALUES (424242)")
		second := s.Start("--roles", "api", "--language-fallback=false")
		expectEqual(t, "from a second instance", want, string(connect(t, s, second).rawReport(done)))
		first.Stop()
		second.Stop()
		expectEqual(t, "from the command", decode[any](t, []byte(want)), decode[any](t, []byte(s.Must("report", done, "--json"))))
		expectEqual(t, "after a restart", want, string(connect(t, s, s.Start("--roles", "api")).rawReport(done)))
	})
}
