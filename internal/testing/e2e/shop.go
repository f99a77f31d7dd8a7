// Package e2e drives the tidelta binary as an operator would, against the real servers. Each
// folder below holds the tests of one area.
package e2e

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/retry"
	"tidelta/internal/testing/testbed"
)

// Patience is how long a test waits for a condition before it fails. Nothing is meant to take that long.
const Patience = 3 * time.Minute

// Shop is a database and an env of its own, with everything that tidelta makes for them.
type Shop struct {
	*testbed.Database
	Env string

	t        testing.TB
	binary   string // if not Binary
	settings map[string]string
	// The test's own view of the servers, which stays direct when tidelta is given a proxy.
	engineURL string
	brokers   []string
	// A crash of one process ends the others, so that a `wait` does not sit out its patience.
	alive context.Context
	abort context.CancelFunc
}

// NewShop loads SQL files into a new database. Healing and the sweep of the large tables are off, so that they hide no fault.
func NewShop(t testing.TB, files ...string) *Shop {
	t.Helper()
	db := testbed.NewDatabase(t, files...)
	s := &Shop{
		Database: db, Env: db.Name, t: t,
		engineURL: testbed.Setting(t, "TIDELTA_SEARCH_URL"),
		brokers:   strings.Split(testbed.Setting(t, "TIDELTA_KAFKA_BROKERS"), ","),
	}
	s.alive, s.abort = context.WithCancel(context.Background())
	s.settings = map[string]string{
		"TIDELTA_DATABASE_URL":     db.URL,
		"TIDELTA_KAFKA_BROKERS":    strings.Join(s.brokers, ","),
		"TIDELTA_SEARCH_URL":       s.engineURL,
		"TIDELTA_ENV":              s.Env,
		"TIDELTA_DELTAS":           "own",
		"TIDELTA_SWEEP":            "false",
		"TIDELTA_HEAL_RATE":        "0",
		"TIDELTA_KAFKA_PARTITIONS": "2",
	}
	t.Cleanup(s.removeFromServers)
	return s
}

// Indexed returns a shop whose indexes are built, and the instance that follows its changes.
func Indexed(t testing.TB, files ...string) (*Shop, *Process) {
	t.Helper()
	s := NewShop(t, files...)
	p := s.Start()
	s.Wait()
	return s, p
}

// In returns the same shop for a subtest, so that failures are the subtest's.
func (s *Shop) In(t testing.TB) *Shop {
	copied := *s
	copied.t, copied.Database = t, s.Database.In(t)
	return &copied
}

// With returns the same shop with other settings, given as name and value in turn.
func (s *Shop) With(settings ...string) *Shop {
	copied := *s
	copied.settings = maps.Clone(s.settings)
	copied.Set(settings...)
	return &copied
}

// WithDefaults returns the same shop with healing and the sweep on, as users run it.
func (s *Shop) WithDefaults() *Shop { return s.With("TIDELTA_SWEEP", "", "TIDELTA_HEAL_RATE", "") }

// Set changes settings, given as name and value in turn, for the commands that follow.
func (s *Shop) Set(settings ...string) {
	for i := 0; i < len(settings); i += 2 {
		s.settings[settings[i]] = settings[i+1]
	}
}

// EntryRow is the SQL with which a shop reports an entry: it writes a delta row unless one is there.
func EntryRow(id int64, action string) string { return deltaRow("catentry", id, action) }

// CategoryRow is EntryRow for a category.
func CategoryRow(id int64, action string) string { return deltaRow("catgroup", id, action) }

func deltaRow(table string, id int64, action string) string {
	return fmt.Sprintf("; INSERT INTO ti_delta_%s VALUES (10001, %d, '%s') ON CONFLICT DO NOTHING;", table, id, action)
}

// Eventually waits until a condition holds.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	defer cancel()
	if retry.Poll(ctx, 50*time.Millisecond, func() (bool, error) { return holds(), nil }) != nil {
		t.Fatalf("gave up waiting until %s", what)
	}
}

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testbed.Must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// Kafka returns a client that the caller closes.
func (s *Shop) Kafka(options ...kgo.Opt) *kgo.Client {
	s.t.Helper()
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(s.brokers...), kgo.MetadataMinAge(10*time.Millisecond))...)
	testbed.Must(s.t, err)
	return client
}

func (s *Shop) removeFromServers() {
	s.Engine(http.MethodDelete, "/*"+s.Env+"*?expand_wildcards=all", "")
	admin := kadm.NewClient(s.Kafka())
	defer admin.Close()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	topics, err := admin.ListTopics(ctx)
	var ours []string
	for name := range topics {
		if strings.Contains(name, s.Env) {
			ours = append(ours, name)
		}
	}
	if len(ours) > 0 {
		_, err = admin.DeleteTopics(ctx, ours...)
	}
	if err != nil {
		s.t.Logf("topics are left behind: %v", err)
	}
}
