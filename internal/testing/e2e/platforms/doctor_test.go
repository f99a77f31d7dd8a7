package platforms

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

// engineFindings returns doctor's findings about the engine. It runs doctor without the database and Kafka.
func engineFindings(s *e2e.Shop) string {
	report := s.With("TIDELTA_DATABASE_URL", "", "TIDELTA_KAFKA_BROKERS", "").Run("doctor").Stdout
	var lines []string
	for line := range strings.Lines(report) {
		if strings.Contains(line, " engine: ") {
			lines = append(lines, strings.Join(strings.Fields(line), " "))
		}
	}
	return strings.Join(lines, "\n")
}

func expect(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in\n%s", want, text)
		}
	}
}

func TestDoctorTriesWhatRunNeeds(t *testing.T) {
	shop := e2e.NewShop(t)

	for request, says := range map[string]string{
		"DELETE doctor-": "cannot delete an index", "POST /_bulk": "cannot write documents", "POST /_aliases": "cannot add an alias",
	} {
		t.Run(says+", and leaves nothing", func(t *testing.T) {
			s := shop.In(t).With()
			method, path, _ := strings.Cut(request, " ")
			s.ProxyEngine().Intercept(func(w http.ResponseWriter, r *http.Request, _ []byte) bool {
				refused := r.Method == method && strings.Contains(r.URL.Path, path)
				if refused {
					http.Error(w, `{"error":{"type":"security_exception","reason":"not for you"}}`, http.StatusForbidden)
				}
				return refused
			})
			expect(t, engineFindings(s), "blocks engine: "+says, "not for you")
			if left := s.Indexes(); len(left) > 0 {
				t.Errorf("it has left %v", left)
			}
		})
	}

	t.Run("it deletes the index of a doctor that was killed, but not of one at work", func(t *testing.T) {
		s := shop.In(t)
		name := func(made time.Time) string { return fmt.Sprintf("tidelta.%s.doctor-%d", s.Env, made.UnixNano()) }
		old, recent := name(time.Now().Add(-time.Hour)), name(time.Now())
		s.MustEngine(http.MethodPut, "/"+old, "", nil)
		s.MustEngine(http.MethodPut, "/"+recent, "", nil)
		defer s.Engine(http.MethodDelete, "/"+recent, "")
		expect(t, engineFindings(s), "ok engine: a trial index")
		if left := s.Indexes(); !slices.Equal(left, []string{recent}) {
			t.Errorf("there are %v", left)
		}
	})

	t.Run("it asks each URL what it is", func(t *testing.T) {
		posingAs := func(version, cluster string) string {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				_, _ = fmt.Fprintf(w, `{"cluster_uuid":%q,"version":{"number":%q}}`, cluster, version)
			}))
			t.Cleanup(server.Close)
			return server.URL
		}
		with := func(urls ...string) string {
			return engineFindings(shop.In(t).With("TIDELTA_SEARCH_URL", strings.Join(urls, ",")))
		}
		expect(t, with(posingAs("7.16.3", "a")), `blocks engine: "elasticsearch 7.16.3" is not`)
		expect(t, with(posingAs("7.17.0", "a"), posingAs("8.0.0", "b")), "ok engine: elasticsearch 7.17.0", "blocks engine: these are different clusters")
		down := "http://" + e2e.FreeAddress(t)
		expect(t, with(down, testbed.Setting(t, "TIDELTA_SEARCH_URL")), "warning engine: "+down, "ok engine: a trial index")
	})

	t.Run("it asks Kafka for topics as run would", func(t *testing.T) {
		s := shop.In(t).With("TIDELTA_KAFKA_REPLICATION", "2", "TIDELTA_SEARCH_URL", "", "TIDELTA_DATABASE_URL", "")
		expect(t, s.Fails(1, "cannot be created", "doctor").Stdout, "INVALID_REPLICATION_FACTOR", "lower TIDELTA_KAFKA_REPLICATION")
	})
}
