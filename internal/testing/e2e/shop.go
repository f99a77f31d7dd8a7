// Package e2e runs the tidelta binary as an operator would, against real servers. Each subfolder tests one area.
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

// Patience is how long a test waits for a condition before it fails. It is far longer than any step should take.
const Patience = 3 * time.Minute

// Shop is a test's own database and env, with the topics and indexes that tidelta creates for them.
type Shop struct {
	*testbed.Database
	Env string

	t        testing.TB
	binary   string // the executable to run; empty means Binary, the one under test
	settings map[string]string
	// The test itself uses these addresses, which stay direct even when tidelta is given a proxy.
	engineURL string
	brokers   []string
	// All the shop's processes run under the context `alive`. If one of them crashes, abort cancels that context and kills the
	// rest. A running `tidelta wait` then fails at once, instead of timing out.
	alive context.Context
	abort context.CancelFunc
}

// NewShop loads SQL files into a new database. It turns off healing and the sweep of the large tables, which would repair
// a wrong document before the test saw it.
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

// In returns a copy of the shop that reports failures to a subtest.
func (s *Shop) In(t testing.TB) *Shop {
	copied := *s
	copied.t, copied.Database = t, s.Database.In(t)
	return &copied
}

// With returns a copy of the shop with changed settings, given as alternating names and values.
func (s *Shop) With(settings ...string) *Shop {
	copied := *s
	copied.settings = maps.Clone(s.settings)
	copied.Set(settings...)
	return &copied
}

// WithDefaults returns a copy of the shop with healing and the sweep on, as they are by default.
func (s *Shop) WithDefaults() *Shop { return s.With("TIDELTA_SWEEP", "", "TIDELTA_HEAL_RATE", "") }

// Set changes the settings of the shop's later commands. The arguments are alternating names and values.
func (s *Shop) Set(settings ...string) {
	for i := 0; i < len(settings); i += 2 {
		s.settings[settings[i]] = settings[i+1]
	}
}

// EntryRow returns SQL that reports an entry as Commerce does: it inserts a delta row, unless that row already exists.
func EntryRow(id int64, action string) string { return deltaRow("catentry", id, action) }

// CategoryRow returns the SQL with which a shop reports a category.
func CategoryRow(id int64, action string) string { return deltaRow("catgroup", id, action) }

func deltaRow(table string, id int64, action string) string {
	return fmt.Sprintf("; INSERT INTO ti_delta_%s VALUES (10001, %d, '%s') ON CONFLICT DO NOTHING;", table, id, action)
}

// Eventually waits until a condition is true, and fails the test if Patience runs out first.
func Eventually(t testing.TB, what string, isTrue func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	defer cancel()
	if retry.Poll(ctx, 50*time.Millisecond, func() (bool, error) { return isTrue(), nil }) != nil {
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
