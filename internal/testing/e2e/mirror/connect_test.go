package mirror

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"tidelta/delta/mirror/debezium"
	"tidelta/internal/testing/connect"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

// The tests with real connectors share one Kafka Connect, and one of them kills it, so they take turns.

// startServers starts servers of scripts/services for as long as a test lasts.
func startServers(t *testing.T, names ...string) {
	testbed.NeedsServers(t)
	for _, name := range names {
		t.Cleanup(func() { testbed.Must(t, connect.Services("", "stop", name)) })
		testbed.Must(t, connect.Services("", "start", name))
	}
}

// startConnector gives Kafka Connect the printed configuration, once tidelta has made the topics.
func startConnector(t *testing.T, s *e2e.Shop, flags []string, port, user, password string) debezium.Connector {
	connector, err := connect.FillIn(s.Must(append([]string{"mirror", "config"}, flags...)...), port, user, password)
	testbed.Must(t, err)
	e2e.Eventually(t, "the topics are made", func() bool { return strings.Contains(s.Run("doctor").Stdout, "start the connector") })
	testbed.Must(t, connect.Start(connector))
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(connect.Status(connector))
		}
		if err := connect.Remove(connector); err != nil {
			t.Log(err)
		}
	})
	return connector
}

// expectDocumentsOfTheSource holds the indexes to the model, and the mirror's documents to those
// that tidelta builds from the shop's own PostgreSQL database.
func expectDocumentsOfTheSource(t *testing.T, s *e2e.Shop) {
	t.Helper()
	s.ExpectModel()
	mirrored, direct := export(s), export(s.With("TIDELTA_DATABASE_URL", s.URL))
	if len(direct) == 0 || !slices.Equal(mirrored, direct) {
		t.Errorf("the mirror's export, of %d lines, differs from the source's, of %d", len(mirrored), len(direct))
	}
}

var builtAt = regexp.MustCompile(`"__meta":\{"modified":"[^"]*"`)

// export returns its lines in order, and without the time at which each document was built.
func export(s *e2e.Shop) []string {
	return slices.Sorted(strings.Lines(builtAt.ReplaceAllString(s.Must("export"), "")))
}
