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

// The tests that use real connectors must not run in parallel. They share one Kafka Connect server, and one of them kills it.

func startServers(t *testing.T, names ...string) {
	testbed.NeedsServers(t)
	for _, name := range names {
		t.Cleanup(func() { testbed.Must(t, connect.Services("", "stop", name)) })
		testbed.Must(t, connect.Services("", "start", name))
	}
}

// startConnector waits until tidelta has created the topics, and then starts a Debezium connector. The connector's configuration
// is the output of `tidelta mirror config`.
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

// expectDocumentsOfTheSource checks that the indexes match the reference model. It also checks that `tidelta export` gives the
// same documents from the mirror as from the source database.
func expectDocumentsOfTheSource(t *testing.T, s *e2e.Shop) {
	t.Helper()
	s.ExpectModel()
	mirrored, direct := export(s), export(s.With("TIDELTA_DATABASE_URL", s.URL))
	if len(direct) == 0 || !slices.Equal(mirrored, direct) {
		t.Errorf("the mirror's export, of %d lines, differs from the source's, of %d", len(mirrored), len(direct))
	}
}

var builtAt = regexp.MustCompile(`"__meta":\{"modified":"[^"]*"`)

// export returns the lines of `tidelta export`, sorted, and without the time at which each document was built.
func export(s *e2e.Shop) []string {
	return slices.Sorted(strings.Lines(builtAt.ReplaceAllString(s.Must("export"), "")))
}
