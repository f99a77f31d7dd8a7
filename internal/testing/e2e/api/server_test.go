package api

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func TestTheServerIsUpWhileTheDatabaseIsDown(t *testing.T) {
	shop := e2e.NewShop(t).With("TIDELTA_DATABASE_URL", "postgres://shop:hunter2@"+e2e.FreeAddress(t)+"/shop")
	p := shop.Start()
	c := connect(t, shop, p)
	c.must("GET /healthz", "")
	e2e.Eventually(t, "/readyz names the database", func() bool {
		status, reply := c.send("GET /readyz", "")
		if status != http.StatusServiceUnavailable || strings.Contains(string(reply), "hunter2") {
			t.Fatalf("%d %s", status, reply)
		}
		return strings.Contains(string(reply), "cannot reach the database")
	})
	c.refuses(503, "cannot reach the database", "POST /connectors/ENV.reindex/run?storeId=1", "")

	file, err := os.ReadFile(testbed.Path("internal", "web", "api", "openapi.yaml"))
	testbed.Must(t, err)
	expectEqual(t, "the description that is served", string(file), string(c.must("GET /openapi.yaml", "")))

	t.Run("a taken port is one line", func(t *testing.T) {
		r := shop.In(t).Fails(2, "TIDELTA_LISTEN", "run", "--listen", p.Address)
		if strings.Count(r.Stderr, "\n") != 1 || !strings.Contains(r.Stderr, "already in use") {
			t.Error(r.Stderr)
		}
	})

	t.Run("without the role api there is health and no API", func(t *testing.T) {
		worker := connect(t, shop, shop.In(t).Start("--roles", "consumers"))
		worker.must("GET /healthz", "")
		worker.refuses(404, "serves nothing", "POST /connectors/ENV.reindex/run?storeId=1", "")
	})
}
