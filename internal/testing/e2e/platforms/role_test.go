package platforms

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/shopper"
	"tidelta/internal/testing/testbed"
)

// A shortfall is a test case: a permission to remove from the role given in the manual, and the message that
// `tidelta doctor` must then print.
type shortfall struct{ part, says string }

var (
	elasticsearchShortfalls = []shortfall{
		{"monitor", "cluster:monitor/"},
		{"manage, ", "indices:admin/"},
		{"read, ", "cannot get documents"},
		{", write", "cannot write documents"},
		{`"tidelta.ENV.*", `, "cannot delete an index"},
		{`, "ENV.*"`, "cannot add an alias"},
	}
	// This list is shorter than Elasticsearch's, because two of the role's permissions are optional on OpenSearch.
	// OpenSearch checks access to an alias against the index behind it, and a scroll that tidelta cannot clear just expires.
	openSearchShortfalls = []shortfall{
		{"cluster_monitor, ", "cluster:monitor/"},
		{"cluster_composite_ops, ", "cannot write documents"},
		{`"tidelta.ENV.*", `, "cannot delete an index"},
	}
)

// accounts has the search engine's user and role files, as a map from file name to content. All users have the same password.
type accounts map[string]string

const password = "s3cret"

func newAccounts(t *testing.T, roles map[string]string) accounts {
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	testbed.Must(t, err)
	files, superuser := accounts{}, "superuser"
	if !onElasticsearch() {
		superuser = "all_access"
		for file, kind := range map[string]string{"internal_users.yml": "internalusers", "roles.yml": "roles", "roles_mapping.yml": "rolesmapping"} {
			files[file] = fmt.Sprintf("_meta: {type: %s, config_version: 2}\n", kind)
		}
	}
	files.addUser("admin", superuser, hash)
	for name, role := range roles {
		files.addUser(name, name, hash)
		files["roles.yml"] += name + ":" + role
	}
	return files
}

func (files accounts) addUser(name, role string, hash []byte) {
	if onElasticsearch() {
		files["users"] += fmt.Sprintf("%s:%s\n", name, hash)
		files["users_roles"] += role + ":" + name + "\n"
	} else {
		files["internal_users.yml"] += fmt.Sprintf("%s: {hash: %q}\n", name, hash)
		files["roles_mapping.yml"] += fmt.Sprintf("%s: {users: [%s]}\n", role, name)
	}
}

func TestTheDocumentedRoleIsEnoughAndDoctorKnowsWhenItIsNot(t *testing.T) {
	documented := matches(t, "docs/run/security.md", "(?s)```yaml\nindexer:(.*?)```")
	role, shortfalls := documented[0], elasticsearchShortfalls
	if os.Getenv("SERVICES_ENGINE") == "opensearch2" {
		role, shortfalls = documented[1], openSearchShortfalls
	} else if !onElasticsearch() {
		t.Skip("this engine has no security plugin: `make test-elasticsearch` runs the test on an engine with security")
	}
	roles := map[string]string{"indexer": strings.ReplaceAll(role, "auth.", "ENV.")}
	roles["shopper"] = ` {indices: [{names: ["tidelta.ENV.*", "ENV.*"], privileges: [read]}]}` + "\n"
	if !onElasticsearch() {
		roles["shopper"] = ` {cluster_permissions: [cluster_composite_ops_ro],` +
			` index_permissions: [{index_patterns: ["tidelta.ENV.*", "ENV.*"], allowed_actions: [read]}]}` + "\n"
	}
	for i, s := range shortfalls {
		roles[fmt.Sprint("lacking", i)] = strings.Replace(roles["indexer"], s.part, "", 1)
	}
	shop, address := shopWithOwnEngine(t, "admin:"+password+"@", newAccounts(t, roles))
	shop.Set("TIDELTA_SEARCH_URL", "http://"+address, "TIDELTA_SEARCH_USER", "indexer", "TIDELTA_SEARCH_PASSWORD", password)
	shop.MustEngine(http.MethodPut, "/of-another-team", `{"aliases":{"theirs":{}}}`, nil)

	for i, s := range shortfalls {
		expect(t, engineFindings(shop.With("TIDELTA_SEARCH_USER", fmt.Sprint("lacking", i))), "blocks engine: ", s.says)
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

	api := shopper.Start(t, shop.With("TIDELTA_SEARCH_USER", "shopper"))
	if found := shopper.PartNumbers(api.Products("storeId=1&searchTerm=secured").Contents); found != "JACKET" {
		t.Errorf("with the right to read, the Query API finds %q", found)
	}
}
