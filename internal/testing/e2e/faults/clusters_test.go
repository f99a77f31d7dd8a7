package faults

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

const anotherCluster = "another cluster"

func hasJoined(p *e2e.Process) bool { return strings.Contains(p.Log(), "msg=running") }

// expectRefused checks that an instance exits without starting work, and that its error message contains every string in says.
func expectRefused(t *testing.T, p *e2e.Process, says ...string) {
	t.Helper()
	e2e.Eventually(t, "the instance exits or runs", func() bool { return p.Exited() || hasJoined(p) })
	if hasJoined(p) {
		t.Fatal("the instance runs")
	}
	expectExit(t, p, says...)
}

func expectExit(t *testing.T, p *e2e.Process, says ...string) {
	t.Helper()
	code := p.Exit()
	_, reason, _ := strings.Cut(p.Log(), "\ntidelta: ")
	if code != 1 || slices.ContainsFunc(says, func(text string) bool { return !strings.Contains(reason, text) }) {
		t.Errorf("want exit code 1 and %q, got %d and %q", says, code, reason)
	}
}

func expectNoIndexes(t *testing.T, s *e2e.Shop) {
	t.Helper()
	if indexes := s.Indexes(); len(indexes) > 0 {
		t.Errorf("the other cluster has the indexes %v", indexes)
	}
}

func expectStatusNames(t *testing.T, s *e2e.Shop, problem string) {
	t.Helper()
	if report := s.Status(); report.OK || !strings.Contains(strings.Join(report.Problems, "\n"), problem) {
		t.Errorf("status has the problems %q", report.Problems)
	}
}

func redirectTo(t *testing.T, engineURL string) e2e.Interceptor {
	engine, err := url.Parse(engineURL)
	testbed.Must(t, err)
	forward := httputil.NewSingleHostReverseProxy(engine)
	forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	return func(w http.ResponseWriter, r *http.Request, body []byte) bool {
		r.Body = io.NopCloser(bytes.NewReader(body))
		forward.ServeHTTP(w, r)
		return true
	}
}

const renameAll = "UPDATE catentdesc SET name = name || '+'; INSERT INTO ti_delta_catentry SELECT 10001, catentry_id, 'U' FROM catentry ON CONFLICT DO NOTHING"

func TestAnInstallationStaysOnOneEngine(t *testing.T) {
	t.Parallel()
	server := e2e.NewServer(t, "search")
	server.Start()
	firstURL, secondURL := testbed.Setting(t, "TIDELTA_SEARCH_URL"), "http://"+server.EngineAddress()

	t.Run("another cluster is refused while an instance runs, and another URL of the same one is not", func(t *testing.T) {
		s, _ := e2e.Indexed(t, testbed.Sample())
		stray, before := s.OnEngine(secondURL), s.Aliases()
		expectRefused(t, stray.Start(), "TIDELTA_SEARCH_URL", anotherCluster, "stop every instance")
		for _, command := range [][]string{{"doctor"}, {"wait"}, {"verify", "--repair"}, {"rollback"}, {"rebuild"}, {"explain", "COMPASS"}} {
			stray.Fails(1, anotherCluster, command...)
		}
		expectStatusNames(t, stray, anotherCluster)

		mixed := s.With("TIDELTA_SEARCH_URL", firstURL+","+secondURL)
		expectRefused(t, mixed.Start(), "different clusters", secondURL)
		mixed.Fails(1, "different clusters", "verify")
		mixed.Fails(1, "different clusters", "query", "--query-listen", e2e.FreeAddress(t))

		proxied := s.With()
		proxied.ProxyEngine()
		awaitReady(t, proxied.Start())
		proxied.Change(renameAll)
		s.ExpectModel()
		expectNoIndexes(t, stray)
		if !maps.Equal(before, s.Aliases()) {
			t.Error("the indexes were rebuilt")
		}
	})

	t.Run("a stray does not stop an instance of the release before, which records no cluster", func(t *testing.T) {
		s := e2e.NewShop(t, testbed.Sample())
		released := s.Released(e2e.SecondRelease)
		old := released.Start()
		released.Wait()
		stray := s.OnEngine(secondURL)
		expectRefused(t, stray.Start(), anotherCluster, "stop every instance")
		stray.Fails(1, anotherCluster, "doctor")
		released.Change(rename(compass, "By the old one"))
		expectName(t, s, compass, "By the old one")
		expectNoIndexes(t, stray)

		s.Start()
		expectUpgrade(t, old)
		s.Change(rename(compass, "By the new one"))
		s.ExpectModel()
	})

	t.Run("one of two instances that start at once on different clusters runs", func(t *testing.T) {
		first := e2e.NewShop(t, testbed.Sample())
		shops := []*e2e.Shop{first, first.OnEngine(secondURL)}
		instances := []*e2e.Process{shops[0].Start(), shops[1].Start()}
		e2e.Eventually(t, "one runs", func() bool { return slices.ContainsFunc(instances, hasJoined) })
		winner := slices.IndexFunc(instances, hasJoined)
		expectRefused(t, instances[1-winner], anotherCluster)
		shops[winner].Wait()
		shops[winner].ExpectModel()
		expectNoIndexes(t, shops[1-winner])
	})

	t.Run("it moves once every instance has stopped, and one that was only frozen exits when it wakes", func(t *testing.T) {
		first, instance := e2e.Indexed(t, testbed.Sample())
		second := first.OnEngine(secondURL)
		instance.Stop()
		if findings := second.Must("doctor"); !strings.Contains(findings, "would move there") {
			t.Errorf("doctor does not warn of the move:\n%s", findings)
		}
		// The instance must not move to the new cluster yet, because its unreachable URL might belong to the old one.
		unsure := first.With("TIDELTA_SEARCH_URL", "http://"+e2e.FreeAddress(t)+","+secondURL).Start()
		awaitNotReady(t, unsure, "an answer from each")
		unsure.Stop()

		frozen := second.Start()
		second.Change(rename(compass, "Moved"))
		second.ExpectModel()

		frozen.Signal(syscall.SIGSTOP)
		left := second.Indexes()
		first.Start()
		first.Wait()
		first.ExpectModel()
		first.Exec(renameAll)
		frozen.Signal(syscall.SIGCONT)
		expectExit(t, frozen, "has moved")
		first.Wait()
		first.ExpectModel()
		if now := second.Indexes(); !slices.Equal(left, now) {
			t.Errorf("the indexes of the cluster that was left went from %v to %v", left, now)
		}
	})

	t.Run("a URL that comes to lead elsewhere stops its instance's work, until those of all instances do", func(t *testing.T) {
		s := e2e.NewShop(t, testbed.Sample())
		one, other := s.With(), s.With()
		oneProxy, otherProxy := one.ProxyEngine(), other.ProxyEngine()
		leader := one.Start()
		s.Wait()
		follower := other.Start()
		awaitReady(t, follower)
		replacement := s.OnEngine(secondURL)

		oneProxy.Intercept(redirectTo(t, secondURL))
		s.Exec(renameAll)
		awaitWhileRunning(t, leader, "it says where it is led", func() bool {
			if indexes := replacement.Indexes(); len(indexes) > 0 {
				t.Fatalf("it has made the indexes %v there", indexes)
			}
			_, reasons := get(leader, "/readyz")
			return strings.Contains(reasons, "stop every instance")
		})
		s.Wait()
		s.ExpectModel()
		expectNoIndexes(t, replacement)

		otherProxy.Intercept(redirectTo(t, secondURL))
		one.Change(renameAll)
		replacement.ExpectModel()
		awaitReady(t, leader)
		awaitReady(t, follower)
	})
}

func TestAnInstallationStaysOnOneKafka(t *testing.T) {
	testbed.Long(t)
	t.Parallel()
	for name, settings := range map[string][]string{"another id": {"SERVICES_KAFKA_CLUSTER=YW5vdGhlci1jbHVzdGVyIQ"}, "the same id": nil} {
		t.Run("a cluster with "+name, func(t *testing.T) {
			server := e2e.NewServer(t, "kafka")
			server.Start(settings...)
			broker := server.Address(19092)
			first, instance := e2e.Indexed(t, testbed.Sample())
			second := first.With("TIDELTA_KAFKA_BROKERS", broker)

			expectRefused(t, second.Start(), "TIDELTA_KAFKA_BROKERS", anotherCluster, "stop every instance")
			second.Fails(1, anotherCluster, "doctor")
			client, err := kgo.NewClient(kgo.SeedBrokers(broker))
			testbed.Must(t, err)
			defer client.Close()
			if topics, err := kadm.NewClient(client).ListTopics(t.Context()); err != nil || len(topics) > 0 {
				t.Errorf("the other cluster has the topics %v: %v", topics.Names(), err)
			}
			if settings != nil {
				mixed := first.With("TIDELTA_KAFKA_BROKERS", testbed.Setting(t, "TIDELTA_KAFKA_BROKERS")+","+broker)
				expectRefused(t, mixed.Start(), "different clusters", broker)
			}

			instance.Stop()
			// Start a consumers-only instance first. It can never be the leader, and must not keep the poller from starting.
			awaitReady(t, second.Start("--roles", "consumers"))
			poller := second.Start("--roles", "poller")
			awaitWhileRunning(t, poller, "the poller has joined", func() bool { return hasJoined(poller) })
			second.Change(rename(compass, "Moved"))
			second.ExpectModel()

			// Commands that still use the old Kafka cluster must fail. Its empty topics would suggest that nothing is waiting.
			first.Fails(1, anotherCluster, "wait")
			first.Fails(1, anotherCluster, "replay", "--since", "1m")
			expectStatusNames(t, first, anotherCluster)

			// Replace the cluster behind the same address. The running instances must move to the new cluster.
			server.Wipe()
			server.Start("SERVICES_KAFKA_CLUSTER=YS1yZXBsYWNlbWVudCEhIQ")
			second.Change(rename(compass, "Replaced"))
			second.ExpectModel()
			awaitReady(t, poller)
		})
	}
}

func TestAKafkaThatHasLostItsTopicsIsNotTakenForAnother(t *testing.T) {
	t.Parallel()
	s := e2e.NewShop(t, testbed.Sample())
	s.Set("TIDELTA_KAFKA_PARTITIONS", "1")
	leader := s.Start("--roles", "poller")
	s.Start("--roles", "consumers")
	s.Wait()
	client := s.Kafka()
	defer client.Close()
	admin := kadm.NewClient(client)
	topics, err := admin.ListTopics(t.Context())
	testbed.Must(t, err)
	ours := slices.DeleteFunc(topics.Names(), func(name string) bool { return !strings.HasPrefix(name, "tidelta."+s.Env+".") })

	leader.Signal(syscall.SIGSTOP) // freeze the leader, so that it cannot record the recreated topics in the database
	_, err = admin.DeleteTopics(t.Context(), ours...)
	testbed.Must(t, err)
	starting := s.Start("--roles", "consumers")
	e2e.Eventually(t, "it has missed the topics", func() bool { return strings.Contains(starting.Log(), "none of the topics") })
	var missed time.Time
	testbed.Must(t, s.Conn.QueryRow(t.Context(), "SELECT now()").Scan(&missed))
	waiting := s.Launch("wait")
	e2e.Eventually(t, "the other instance has beaten for as long as a frozen leader keeps its lock", func() bool {
		return s.Int("SELECT count(*) FROM tidelta.instance WHERE seen_at > $1::timestamptz + interval '10 seconds'", missed) > 0
	})
	leader.Signal(syscall.SIGCONT)
	if code := waiting.Exit(); code != 0 {
		t.Errorf("wait exits with %d: %s", code, waiting.Log())
	}
	awaitWhileRunning(t, starting, "it has joined", func() bool { return hasJoined(starting) })
	s.Change(rename(compass, "On new topics"))
	s.ExpectModel()
}

func TestNoWriteCreatesAnIndex(t *testing.T) {
	t.Parallel()
	shop := e2e.NewShop(t, testbed.Sample())
	proxy := shop.ProxyEngine()
	shop.Start()
	shop.Wait()

	t.Run("an index that has lost its write alias, or shares it with a restored copy, is written all the same", func(t *testing.T) {
		s := shop.In(t)
		index := s.Aliases()["1.product"]
		s.MustEngine(http.MethodDelete, "/"+index+"/_alias/tidelta.*", "", nil)
		s.Change(rename(compass, "Without the alias"))
		expectName(t, s, compass, "Without the alias")
		s.MustEngine(http.MethodPut, "/restored-"+s.Env, `{"aliases":{"`+index+`.WRITE":{}}}`, nil)
		s.Change(rename(compass, "Beside a copy"))
		expectName(t, s, compass, "Beside a copy")
		if s.Aliases()["1.product"] != index {
			t.Error("it was rebuilt")
		}
	})

	for name, change := range map[string]string{
		"write":  rename(compass, "Late"),
		"delete": "UPDATE catentry SET markfordelete = 1 WHERE catentry_id = 9007199254740993" + e2e.EntryRow(compass, "D"),
	} {
		t.Run("a "+name+" that comes after its index was deleted", func(t *testing.T) {
			s := shop.In(t)
			s.Change("UPDATE catentry SET markfordelete = 0 WHERE catentry_id = 9007199254740993;" + rename(compass, "Before"))
			index := s.Aliases()["1.product"]
			var sent atomic.Pointer[[]byte]
			proxy.Intercept(func(_ http.ResponseWriter, r *http.Request, body []byte) bool {
				if isBulk(r) && bytes.Contains(body, []byte(index)) {
					sent.Store(&body)
				}
				return false
			})
			s.Change(change)
			s.MustEngine(http.MethodDelete, "/"+index, "", nil)
			s.MustEngine(http.MethodPost, "/_bulk", string(*sent.Load()), nil)
			if slices.Contains(s.Indexes(), index) {
				t.Error("the index is there again")
			}
			s.Change(rename(stove, "After the "+name))
			s.ExpectModel()
		})
	}
}
