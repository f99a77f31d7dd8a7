package platforms

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

// The port of each engine that scripts/services starts, by SERVICES_ENGINE.
var enginePorts = map[string]int{"": 19200, "opensearch": 19200, "elasticsearch8": 19201, "elasticsearch7": 19202}

func onElasticsearch() bool { return strings.HasPrefix(os.Getenv("SERVICES_ENGINE"), "elasticsearch") }

// shopWithOwnEngine starts an engine with more files in its config folder, in which ENV stands for the shop's env.
func shopWithOwnEngine(t *testing.T, login string, files map[string]string) (shop *e2e.Shop, address string) {
	server := e2e.NewServer(t, "search")
	address = server.Address(enginePorts[os.Getenv("SERVICES_ENGINE")])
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

func TestTheDocumentedRoleIsEnoughUnderElasticsearchsSecurity(t *testing.T) {
	if !onElasticsearch() {
		t.Skip("the OpenSearch of scripts/services has no security plugin: `make test-elasticsearch` runs this")
	}
	const password = "s3cret"
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	testbed.Must(t, err)
	role := strings.ReplaceAll(matches(t, "docs/security.md", "(?s)```yaml\nindexer:(.*?)```")[0], "auth.", "ENV.")
	// Each of these users has the documented role less one part, and doctor must say so.
	lacking := map[string]struct{ part, says string }{
		"no-monitor": {"monitor", "action [cluster:monitor/"},
		"no-manage":  {"manage, ", "unauthorized"},
		"no-read":    {"read, ", "cannot get documents"},
		"no-write":   {", write", "cannot write documents"},
		"no-indexes": {`"tidelta.ENV.*", `, "cannot delete an index"},
		"no-aliases": {`, "ENV.*"`, "cannot add an alias"},
	}
	files := map[string]string{"users": fmt.Sprintf("admin:%s\n", hash), "users_roles": "superuser:admin\n"}
	addUser := func(name, role string) {
		files["users"] += fmt.Sprintf("%s:%s\n", name, hash)
		files["users_roles"] += name + ":" + name + "\n"
		files["roles.yml"] += name + ":" + role
	}
	addUser("indexer", role)
	for name, c := range lacking {
		addUser(name, strings.Replace(role, c.part, "", 1))
	}
	shop, address := shopWithOwnEngine(t, "admin:"+password+"@", files)
	shop.Set("TIDELTA_SEARCH_URL", "http://"+address, "TIDELTA_SEARCH_USER", "indexer", "TIDELTA_SEARCH_PASSWORD", password)
	shop.MustEngine(http.MethodPut, "/of-another-team", `{"aliases":{"theirs":{}}}`, nil)

	for name, c := range lacking {
		expect(t, engineFindings(shop.With("TIDELTA_SEARCH_USER", name)), "blocks engine: ", c.says)
	}
	expect(t, shop.Must("doctor"), "Nothing blocks")
	if left := shop.Indexes(); len(left) > 0 {
		t.Errorf("doctor has left %v", left)
	}

	shop.Start()
	shop.Change("UPDATE catentdesc SET name = 'Secured' WHERE catentry_id = 100" + e2e.EntryRow(100, "U"))
	for _, command := range []string{"rebuild", "rollback", "verify"} {
		shop.Must(command)
	}
	shop.ExpectModel()
	if problems := shop.Status().Problems; len(problems) > 0 {
		t.Errorf("status says %q", problems)
	}
}
