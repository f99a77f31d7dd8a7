package tracing

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-json"
	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/telemetry/history"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
	"tidelta/producer"
)

func TestMain(m *testing.M) { e2e.Main(m) }

// stove is the _id of the document for entry 420, whose part number is STOVE.
const stove = "1--1-10001-420"

// renameStove returns SQL that renames the stove and inserts a delta row.
// It adds the SQL interval `off` to the delta row's LASTUPDATE, to imitate a wrong clock.
func renameStove(name, off string) string {
	return fmt.Sprintf(`UPDATE catentdesc SET name = '%s' WHERE catentry_id = 420;
		INSERT INTO ti_delta_catentry VALUES (10001, 420, 'U', now() AT TIME ZONE 'UTC' + '%s')`, name, off)
}

func TestChangesAreObservable(t *testing.T) {
	spans := newCollector(t)
	shop := e2e.NewShop(t, testbed.Sample())
	engine := shop.ProxyEngine()
	instance := shop.With("OTEL_EXPORTER_OTLP_ENDPOINT", spans.url, "OTEL_BSP_SCHEDULE_DELAY", "50", "TZ", "Asia/Tokyo").Start()
	shop.Wait()
	var usual time.Duration // how long a change normally takes to become searchable on this machine

	t.Run("one trace leads from a category's delta row through its levels to a product write", func(t *testing.T) {
		s := shop.In(t)
		s.Change("UPDATE catgrpdesc SET name = 'Outdoors' WHERE catgroup_id = 4" + e2e.CategoryRow(4, "U"))
		var line, trace []span
		e2e.Eventually(t, "the tent's write is traced, and no span of that trace lacks its parent", func() bool {
			all := spans.all()
			for _, write := range all {
				line = lineage(all, write)
				if write.Name == "bulk" && len(line) > 1 && line[len(line)-2].has("tidelta.ids", "300") {
					trace = slices.DeleteFunc(slices.Clone(all), func(s span) bool { return !slices.Equal(s.TraceId, write.TraceId) })
					return !slices.ContainsFunc(trace, func(s span) bool { return lineage(all, s) == nil })
				}
			}
			return false
		})
		var path []string
		for _, step := range line {
			path = append(path, strings.Replace(step.Name, "tidelta."+s.Env+".", "", 1)+strings.Join(step.get("tidelta.action"), ""))
		}
		want := []string{
			"change categoryU", "send category.live", "process category.liveU", "send category.live", "process category.livenext",
			"send category.live", "process category.livenext", "send product.live", "process product.livebuild", "bulk",
		}
		if !slices.Equal(path, want) || !line[0].has("tidelta.ids", "4") || !line[4].has("tidelta.ids", "5") || !line[6].has("tidelta.ids", "6") {
			t.Fatalf("the write descends from %q, want %q through the categories 4, 5 and 6", path, want)
		}
		if !line[1].has("messaging.system", "kafka") || !line[2].has("messaging.operation.type", "process") || !line[9].has("db.operation.name", "bulk") {
			t.Error("the conventional attributes are missing")
		}
		for _, stage := range []string{"delta", "claim", "publish", "kafka", "read", "transform", "bulk", "refresh"} {
			if !slices.ContainsFunc(trace, func(s span) bool { return s.Name == stage && s.EndTimeUnixNano >= s.StartTimeUnixNano }) {
				t.Errorf("the trace has no span for %s", stage)
			}
		}
		tent := awaitChange(s, t, "TENT", func(c history.Change) bool { return c.Origin != nil && c.Origin.ID == 4 })
		usual = tent.SearchableAt.Sub(tent.BeganAt)
		if text := s.Must("trace", "300"); !strings.Contains(text, "a dependent of category 4") {
			t.Errorf("trace does not name the category:\n%s", text)
		}
	})

	for _, c := range []struct {
		stage history.Stage
		path  string
		off   string
		basis event.Basis
	}{{history.Bulk, "/_bulk", "-5 hours", event.FromLastPoll}, {history.Refresh, "/_refresh", "9 hours", event.FromLastPoll}} {
		t.Run(fmt.Sprintf("a delay in %s is measured and blamed, with LASTUPDATE off by %s", c.stage, c.off), func(t *testing.T) {
			s := shop.In(t)
			name := "Stove " + string(c.stage)
			reached, release := engine.Stall(func(r *http.Request, body []byte) bool {
				return strings.HasSuffix(r.URL.Path, c.path) && strings.Contains(r.URL.Path+string(body), "product")
			})
			defer engine.Intercept(nil)
			committing := time.Now()
			s.Exec(renameStove(name, c.off))
			committed := time.Now()
			e2e.Eventually(t, "the request is stalled", reached)
			stalledAt := time.Now()
			if text := s.Must("trace", "STOVE"); !strings.Contains(text, "waiting in Kafka or being written") {
				t.Errorf("trace does not say where the change is:\n%s", text)
			}
			if c.stage == history.Refresh && announced(s, t, committing, producer.Written, stove) {
				t.Error("the document was announced before its refresh")
			}
			// The stalled stage must be the slowest, even on a busy machine. So wait until it has taken longer than all the others together.
			e2e.Eventually(t, "the delay is long", func() bool { return time.Since(stalledAt) > 2*time.Second+usual+2*stalledAt.Sub(committing) })
			released := time.Now()
			release()
			e2e.Eventually(t, "a search finds the name", func() bool { return s.Field("1.product", stove, "name.raw") == `"`+name+`"` })
			observed, delay := time.Since(committed), released.Sub(stalledAt)

			change := awaitChange(s, t, "STOVE", func(c history.Change) bool {
				return c.Cause == event.CauseDelta && c.Origin == nil && c.SearchableAt.After(stalledAt)
			})
			reported := time.Duration(change.Latency * float64(time.Millisecond))
			t.Logf("observed %s, reported %s, of which %s were injected", observed, reported, delay)
			if reported < released.Sub(committed) || (reported-observed).Abs() > delay/2 || change.Basis != c.basis {
				t.Errorf("reported %s from %s, observed %s", reported, change.Basis, observed)
			}
			text := s.Must("trace", "STOVE", "--last", "10")
			if change.Slowest != c.stage || !strings.Contains(text, "slowest: "+string(c.stage)) {
				t.Errorf("the waterfall blames %s:\n%s", change.Slowest, text)
			}
			s.Wait()
			if !announced(s, t, released, producer.Written, stove) {
				t.Error("the document was not announced")
			}
		})
	}

	t.Run("a feed is in the history, and its deletes are announced", func(t *testing.T) {
		s, since := shop.In(t), time.Now()
		s.Change("UPDATE catentry SET markfordelete = 1 WHERE catentry_id = 502; INSERT INTO ti_delta_catentry SELECT 10001, generate_series(400, 600), 'U'")
		awaitChange(s, t, "502", func(c history.Change) bool { return c.Lane == event.Bulk && c.Count == 201 && c.Origin == nil })
		if !announced(s, t, since, producer.Deleted, "1--1-10001-502") || announced(s, t, since, producer.Deleted, stove) {
			t.Error("the deleted document, and not one that stays, must be announced as deleted")
		}
		s.Fails(1, "no entry or category", "trace", "NO-SUCH")
	})

	t.Run("the first build's swap was announced", func(t *testing.T) {
		s := shop.In(t)
		if !announced(s, t, time.Unix(1, 0), producer.Swapped, s.Aliases()["1.product"]) {
			t.Error("no swap names the product index")
		}
	})

	t.Run("every metric of the alerts and the dashboard is served", func(t *testing.T) {
		page := scrape(t, instance)
		e2e.Eventually(t, "every server answers a scrape", func() bool {
			page = scrape(t, instance)
			return len(regexp.MustCompile(`tidelta_server_up.* 1\n`).FindAllString(page, -1)) == 3
		})
		for _, file := range []string{"deploy/alerts.yml", "deploy/dashboard.json", "docs/reference/metrics.md"} {
			text, err := os.ReadFile(testbed.Path(file))
			testbed.Must(t, err)
			names := regexp.MustCompile(`\btidelta_[a-z_]+`).FindAllString(string(text), -1)
			if len(names) == 0 {
				t.Errorf("%s names no metric", file)
			}
			for _, name := range names {
				if strings.HasPrefix(name, "tidelta_query_seconds") { // only `tidelta query` serves this metric, and e2e/storefront checks it
					continue
				}
				if !regexp.MustCompile(`(?m)^` + name + `(_count)?[{ ]`).MatchString(page) {
					t.Errorf("%s names %s, which is not served", file, name)
				}
			}
		}
		if !regexp.MustCompile(`tidelta_stage_seconds_count{lane="live",stage="bulk",type="product"} [1-9]`).MatchString(page) {
			t.Error("no live product write was counted")
		}
	})

	t.Run("a scrape tells of an engine that is down, and of the change that waits for it", func(t *testing.T) {
		s := shop.In(t)
		engine.Intercept(func(w http.ResponseWriter, _ *http.Request, _ []byte) bool {
			w.WriteHeader(http.StatusServiceUnavailable)
			return true
		})
		s.Exec(renameStove("Stove retried", "0"))
		shown := regexp.MustCompile(`tidelta_oldest_waiting_seconds{place="live"} [1-9]`)
		e2e.Eventually(t, "the metrics show it", func() bool {
			page := scrape(t, instance)
			return strings.Contains(page, `tidelta_server_up{server="engine"} 0`) && !strings.Contains(page, `tidelta_retries_total{server="engine"} 0`) && shown.MatchString(page)
		})
		engine.Intercept(nil)
		awaitChange(s, t, "STOVE", func(c history.Change) bool {
			return slices.ContainsFunc(c.Stages, func(bar history.Bar) bool { return bar.Stage == history.Retry })
		})
	})

	t.Run("a collector that hangs and a history that cannot be written stop nothing", func(t *testing.T) {
		s := shop.In(t)
		spans.hangs.Store(true)
		s.Exec("DROP TABLE tidelta.history")
		s.Change(renameStove("Stove unseen", "0"))
		e2e.Eventually(t, "both have failed", func() bool {
			return spans.stuck.Load() && strings.Contains(instance.Log(), "history of changes is not being saved")
		})
		s.Change(renameStove("Stove still", "0"))
		s.Expect("1.product", stove, "name.raw", `"Stove still"`)
	})
	instance.Stop()
}

// awaitChange waits until `tidelta trace` shows a change for which wanted is true, and returns the latest such change.
func awaitChange(s *e2e.Shop, t *testing.T, name string, wanted func(history.Change) bool) (found history.Change) {
	t.Helper()
	e2e.Eventually(t, "trace shows the change of "+name, func() bool {
		var trails []history.Trail
		testbed.Must(t, json.Unmarshal([]byte(s.Must("trace", name, "--last", "50", "--json")), &trails))
		i := slices.IndexFunc(trails[0].Changes, wanted)
		if i >= 0 {
			found = trails[0].Changes[i]
		}
		return i >= 0
	})
	return found
}

// The announced function reports whether tidelta has published an announcement about `name` since the given time.
// `name` is the _id of a product document in store 1, or the name of that store's product index.
func announced(s *e2e.Shop, t *testing.T, since time.Time, what producer.AnnouncementType, name string) (found bool) {
	t.Helper()
	kafka, err := producer.New(producer.Config{Env: s.Env, Streams: index.Streams(), Brokers: strings.Split(testbed.Setting(t, "TIDELTA_KAFKA_BROKERS"), ",")})
	testbed.Must(t, err)
	defer kafka.Close()
	spans, err := kafka.Since(t.Context(), since, producer.Topic{Name: "tidelta." + s.Env + ".searchable"})
	testbed.Must(t, err)
	start := fmt.Sprintf(`{"tidelta":1,"type":%q,"alias":"%s.1.product",`, what, s.Env)
	testbed.Must(t, kafka.Read(t.Context(), spans, func(_ producer.Span, record *kgo.Record) error {
		found = found || bytes.HasPrefix(record.Value, []byte(start)) && bytes.Contains(record.Value, []byte(`"`+name+`"`))
		return nil
	}))
	return found
}

func scrape(t *testing.T, instance *e2e.Process) string {
	t.Helper()
	response, err := http.Get("http://" + instance.Address + "/metrics")
	testbed.Must(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("/metrics: %s, %v", response.Status, err)
	}
	return string(page)
}
