// Package secured runs tidelta with only the rights that the manual lists. The tests read the grants and the topics from
// the manual's page on security.
package secured

import (
	"errors"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func TestMain(m *testing.M) { e2e.Main(m) }

func documented(t *testing.T, pattern string) (found []string) {
	t.Helper()
	page, err := os.ReadFile(testbed.Path("docs", "run", "security.md"))
	testbed.Must(t, err)
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(page), -1) {
		found = append(found, match[1])
	}
	return found
}

// asOnWindows returns text as Notepad saves it, with a byte order mark and CRLF line endings.
func asOnWindows(text string) string { return "\uFEFF" + strings.ReplaceAll(text+"\n", "\n", "\r\n") }

func TestSecuredServersWithTheLeastRights(t *testing.T) {
	testbed.Long(t)
	authority := newIdentity(t, "authority", nil)
	client := newIdentity(t, "client", authority)
	broker := secureBroker(t, authority)
	admin := broker.admin
	shop := e2e.NewShop(t, testbed.Sample())

	grants := documented(t, "(?s)```sql\n(.*?)```")
	database, err := url.Parse(shop.Role("REVOKE ALL ON SCHEMA public FROM PUBLIC; REVOKE TEMPORARY ON DATABASE " + shop.Name + " FROM PUBLIC;" +
		strings.ReplaceAll(grants[0], "indexer", "%[1]s")))
	testbed.Must(t, err)

	prefix := "tidelta." + shop.Env + "."
	for _, acl := range []*kadm.ACLBuilder{
		kadm.NewACLs().Topics(prefix).Operations(kadm.OpRead, kadm.OpWrite, kadm.OpDescribeConfigs),
		kadm.NewACLs().Groups(prefix).Operations(kadm.OpRead),
	} {
		created, err := admin.CreateACLs(t.Context(), acl.Allow("User:"+user).ResourcePatternType(kadm.ACLPatternPrefixed))
		testbed.Must(t, err)
		testbed.Must(t, created[0].Err)
	}

	ca, cert, key, secret := saved(t, asOnWindows(authority.certPEM)), saved(t, asOnWindows(client.certPEM)), saved(t, client.keyPEM), saved(t, asOnWindows(password))
	shop.Set(
		"TIDELTA_DATABASE_URL", "", "TIDELTA_DATABASE_URL_FILE", saved(t, database.String()),
		"TIDELTA_KAFKA_BROKERS", broker.address, "TIDELTA_KAFKA_CA", ca, "TIDELTA_KAFKA_CERT", cert, "TIDELTA_KAFKA_KEY", key,
		"TIDELTA_KAFKA_SASL", "SCRAM-SHA-512", "TIDELTA_KAFKA_USER", user, "TIDELTA_KAFKA_PASSWORD_FILE", secret,
		"TIDELTA_SEARCH_URL", secureEngine(t, authority), "TIDELTA_SEARCH_CA", ca, "TIDELTA_SEARCH_CERT", cert, "TIDELTA_SEARCH_KEY", key,
		"TIDELTA_SEARCH_USER", user, "TIDELTA_SEARCH_PASSWORD_FILE", secret,
	)
	instance := shop.Start("--deltas", "share")
	change := func(s *e2e.Shop, name string) {
		s.Change("UPDATE catentdesc SET name = '" + name + "' WHERE catentry_id = 100" + e2e.EntryRow(100, "U"))
		s.ExpectModel()
	}

	t.Run("it waits for an admin to make the topics, and then shares the deltas", func(t *testing.T) {
		e2e.Eventually(t, "it asks for a topic", func() bool { return strings.Contains(instance.Log(), "have an admin create the Kafka topic "+prefix) })
		topics := documented(t, "`tidelta\\.auth\\.([a-z.]+)`")
		for i := range topics {
			topics[i] = prefix + topics[i]
		}
		create := func(topics ...string) {
			created, err := admin.CreateTopics(t.Context(), 1, 1, nil, topics...)
			testbed.Must(t, errors.Join(err, created.Error()))
		}
		last := topics[len(topics)-1] // tidelta only writes to this topic, and never reads it
		create(topics[:len(topics)-1]...)
		shop.In(t).Fails(1, last+" cannot be created", "doctor")
		create(last)
		shop.In(t).Wait()
		change(shop.In(t), "Shared")
		instance.Stop()
	})

	t.Run("it indexes with AWS credentials, and fails over", func(t *testing.T) {
		instance.Stop()
		testAWS(t, shop.In(t).With("TIDELTA_DELTAS", "share"), broker.msk)
	})

	t.Run("it takes the deltas, rebuilds, replays and verifies, with capture that a DBA installed", func(t *testing.T) {
		s := shop.In(t)
		s.Exec(strings.ReplaceAll(grants[1], "indexer", database.User.Username()))
		shop.Start()
		s.Exec(s.Must("capture", "sql"))
		change(s, "Owned")
		if left := s.Int("SELECT count(*) FROM ti_delta_catentry"); left > 0 {
			t.Errorf("%d delta rows are left", left)
		}
		s.Must("rebuild")
		s.Must("replay", "--since", "1h")
		s.Change("UPDATE offerprice SET price = price + 1")
		s.Must("verify")
	})

	t.Run("doctor names each right that Kafka withholds", func(t *testing.T) { testDoctorOnACLs(t, shop.In(t), admin) })
	t.Run("OAUTHBEARER signs in with a token from the endpoint", func(t *testing.T) { testOAuth(t, shop.In(t)) })

	withKey := shop.With("TIDELTA_SEARCH_USER", "", "TIDELTA_SEARCH_PASSWORD_FILE", "", "TIDELTA_SEARCH_API_KEY", apiKey)
	stranger := newIdentity(t, "stranger", nil)
	const wrong = "Wr0ng-secret"
	for name, c := range map[string]struct {
		shop    *e2e.Shop
		problem string
	}{
		"SASL PLAIN works":                   {shop.With("TIDELTA_KAFKA_SASL", "plain"), ""},
		"SCRAM-SHA-256 works":                {shop.With("TIDELTA_KAFKA_SASL", "scram-sha-256"), ""},
		"an API key works":                   {withKey, ""},
		"a wrong Kafka password is named":    {shop.With("TIDELTA_KAFKA_PASSWORD_FILE", saved(t, wrong)), "SASL_AUTHENTICATION_FAILED"},
		"a wrong engine password is named":   {shop.With("TIDELTA_SEARCH_PASSWORD_FILE", saved(t, wrong)), "refuses our credentials"},
		"a wrong API key is named":           {withKey.With("TIDELTA_SEARCH_API_KEY", wrong), "refuses our credentials"},
		"a broker of another CA is refused":  {shop.With("TIDELTA_KAFKA_CA", saved(t, stranger.certPEM)), "unknown authority"},
		"an engine of another CA is refused": {shop.With("TIDELTA_SEARCH_CA", saved(t, stranger.certPEM)), "unknown authority"},
	} {
		t.Run(name, func(t *testing.T) {
			problems := strings.Join(c.shop.In(t).Status().Problems, "\n")
			if (problems == "") != (c.problem == "") || !strings.Contains(problems, c.problem) || strings.Contains(problems, wrong) {
				t.Errorf("want the problem %q and no secret, got %q", c.problem, problems)
			}
		})
	}
}

func TestWrongSecuritySettingsAreNamed(t *testing.T) {
	shop, me, other := e2e.NewShop(t), newIdentity(t, "me", nil), newIdentity(t, "other", nil)
	for says, settings := range map[string][]string{
		"TIDELTA_SEARCH_URL_FILE, not both":     {"TIDELTA_SEARCH_URL_FILE", saved(t, "http://127.0.0.1:1")},
		"TIDELTA_KAFKA_PASSWORD_FILE must be":   {"TIDELTA_KAFKA_PASSWORD_FILE", password},
		"the file is empty":                     {"TIDELTA_KAFKA_PASSWORD_FILE", saved(t, "\n")},
		"larger than 1 MiB":                     {"TIDELTA_KAFKA_PASSWORD_FILE", saved(t, strings.Repeat("x", 2<<20))},
		"TIDELTA_KAFKA_PASSWORD together":       {"TIDELTA_KAFKA_USER", user, "TIDELTA_KAFKA_PASSWORD", password},
		"must be plain":                         {"TIDELTA_KAFKA_SASL", "gssapi", "TIDELTA_KAFKA_USER", user, "TIDELTA_KAFKA_PASSWORD", password},
		"set TIDELTA_KAFKA_OAUTH_URL":           {"TIDELTA_KAFKA_SASL", "oauthbearer", "TIDELTA_KAFKA_USER", user, "TIDELTA_KAFKA_PASSWORD", password},
		"need TIDELTA_KAFKA_SASL=oauthbearer":   {"TIDELTA_KAFKA_OAUTH_SCOPES", "kafka"},
		"so unset TIDELTA_KAFKA_USER":           {"TIDELTA_KAFKA_SASL", "aws-msk-iam", "TIDELTA_KAFKA_USER", user, "TIDELTA_KAFKA_PASSWORD", password},
		"TIDELTA_KAFKA_CA: the file holds no":   {"TIDELTA_KAFKA_CA", saved(t, me.keyPEM)},
		"TIDELTA_KAFKA_KEY together":            {"TIDELTA_KAFKA_CERT", saved(t, me.certPEM)},
		"a PEM certificate and its unencrypted": {"TIDELTA_SEARCH_CERT", saved(t, me.certPEM), "TIDELTA_SEARCH_KEY", saved(t, other.keyPEM)},
		"needs an https":                        {"TIDELTA_SEARCH_CA", saved(t, me.certPEM)},
		"or a user, not both":                   {"TIDELTA_SEARCH_API_KEY", apiKey, "TIDELTA_SEARCH_USER", user, "TIDELTA_SEARCH_PASSWORD", password},
		"TIDELTA_SEARCH_PASSWORD together":      {"TIDELTA_SEARCH_PASSWORD", password},
	} {
		if result := shop.With(settings...).Fails(2, says, "run"); strings.Contains(result.Stderr, password) {
			t.Errorf("the password is in %q", result.Stderr)
		}
	}
}
