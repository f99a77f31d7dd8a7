package platforms

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func onElasticsearch() bool { return strings.HasPrefix(os.Getenv("SERVICES_ENGINE"), "elasticsearch") }

// shopWithOwnEngine starts a private engine with the given files in its config folder, and returns a shop that uses it. In the
// files, the placeholder ENV is replaced by the shop's TIDELTA_ENV.
func shopWithOwnEngine(t *testing.T, login string, files map[string]string) (shop *e2e.Shop, address string) {
	server := e2e.NewServer(t, "search")
	address = server.EngineAddress()
	t.Setenv("TIDELTA_SEARCH_URL", "http://"+login+address)
	shop = e2e.NewShop(t, testbed.Sample())
	config := t.TempDir()
	for name, content := range files {
		testbed.Must(t, os.WriteFile(filepath.Join(config, name), []byte(strings.ReplaceAll(content, "ENV.", shop.Env+".")), 0o644))
	}
	server.Start("SERVICES_ENGINE_CONFIG=" + config)
	return shop, address
}

func TestIndexesHaveTheReplicasThatZoneBalanceDemands(t *testing.T) {
	testbed.Long(t)
	if onElasticsearch() {
		t.Skip("only OpenSearch enforces zone balance")
	}
	shop, _ := shopWithOwnEngine(t, "", map[string]string{"opensearch.yml": `
node.attr.zone: a
cluster.routing.allocation.awareness.attributes: zone
cluster.routing.allocation.awareness.force.zone.values: a,b,c
cluster.routing.allocation.awareness.balance: true
`})
	if status, _ := shop.Engine(http.MethodPut, "/unbalanced", `{"settings":{"number_of_replicas":0}}`); status != http.StatusBadRequest {
		t.Fatalf("the engine does not enforce zone balance: %d", status)
	}
	expectReplicas := func(want string) {
		t.Helper()
		var indexes map[string]struct{ Settings map[string]any }
		shop.MustEngine(http.MethodGet, "/"+shop.Env+".*/_settings?flat_settings", "", &indexes)
		for name, index := range indexes {
			if index.Settings["index.number_of_replicas"] != want || index.Settings["index.auto_expand_replicas"] != nil || index.Settings["index.refresh_interval"] != nil {
				t.Errorf("want %s replicas and refreshes for %s: %v", want, name, index.Settings)
			}
		}
		shop.ExpectModel()
	}

	expect(t, shop.Must("doctor"), "Nothing blocks")
	instance := shop.Start()
	shop.Wait()
	expectReplicas("2")
	instance.Stop()

	shop.Set("TIDELTA_REPLICAS", "3")
	expect(t, shop.Must("doctor"), "indexes get 5 replicas and not 3")
	shop.Start()
	shop.Must("rebuild")
	expectReplicas("5")
}
