package mirror

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/goccy/go-json"

	"tidelta/delta/mirror/debezium"
	"tidelta/internal/testing/connect"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

// service describes one service of docker-compose.yml, in the JSON that `docker-compose config` prints.
type service struct {
	Image       string
	Build       struct{ Target string }
	Command     []string
	Environment map[string]string
	DependsOn   map[string]struct{ Condition string } `json:"depends_on"`
	Ports       []struct {
		Target    int
		Published string
	}
}

func composeServices(t *testing.T) map[string]service {
	command := exec.CommandContext(t.Context(), testbed.Path("scripts", "tool"), "docker-compose", "--profile", "mirror", "config", "--format", "json")
	command.Dir = testbed.Path()
	printed, err := command.Output()
	testbed.Must(t, err)
	var project struct{ Services map[string]service }
	testbed.Must(t, json.Unmarshal(printed, &project))
	return project.Services
}

func readFile(t *testing.T, path ...string) string {
	content, err := os.ReadFile(testbed.Path(path...))
	testbed.Must(t, err)
	return string(content)
}

// The result is the first capture group. The test fails if nothing matches.
func found(t *testing.T, pattern, text string) string {
	t.Helper()
	match := regexp.MustCompile("(?m)" + pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("nothing matches %s", pattern)
	}
	return match[1]
}

func TestTheSettingsOfTheComposeProfileAgree(t *testing.T) {
	t.Parallel()
	services := composeServices(t)
	for _, name := range []string{"mirror", "mirror-database", "mirror-setup", "mirror-query", "connect"} {
		if _, ok := services[name]; !ok {
			t.Fatalf("the profile has no service %s", name)
		}
	}
	dockerfile, worker := readFile(t, "Dockerfile"), readFile(t, "deploy", "connect.properties")
	mirror, setup, query := services["mirror"].Environment, services["mirror-setup"].Environment, services["mirror-query"].Environment
	source, database := services[setup["PGHOST"]], services["mirror-database"].Environment
	brokers := found(t, `INTERNAL://([^,]+)`, services["kafka"].Environment["KAFKA_ADVERTISED_LISTENERS"])
	connectPort := found(t, `^listeners=http://:(\d+)`, worker)

	type pair struct{ what, got, want string }
	pairs := []pair{
		{"the mode", mirror["TIDELTA_DELTAS"], "mirror"},
		{"the mirror's database", mirror["TIDELTA_DATABASE_URL"],
			fmt.Sprintf("postgres://postgres:%s@mirror-database:5432/%s?sslmode=disable", database["POSTGRES_PASSWORD"], database["POSTGRES_DB"])},
		{"the mirror's Kafka", mirror["TIDELTA_KAFKA_BROKERS"], brokers},
		{"the worker's Kafka", found(t, `^bootstrap.servers=(.*)`, worker), brokers},
		{"the source's database", setup["PGDATABASE"], source.Environment["POSTGRES_DB"]},
		{"the source's password", setup["PGPASSWORD"], source.Environment["POSTGRES_PASSWORD"]},
		{"the source's log", found(t, `wal_level=(\w+)`, strings.Join(source.Command, " ")), "logical"},
		{"the worker's address", setup["CONNECT_URL"], "http://connect:" + connectPort},
		{"the worker's port", strconv.Itoa(services["connect"].Ports[0].Target), connectPort},
		{"the worker's connector", found(t, `^plugin.path=([^,\n]+)`, worker), found(t, `^COPY --from=debezium \S+ (\S+)`, dockerfile)},
		{"Debezium's version", found(t, `connector-postgres:([^:]+)`, dockerfile), found(t, `^debezium_version=(.*)`, readFile(t, "scripts", "lib", "connect.sh"))},
		{"the worker's image", found(t, `^FROM (\S+) AS `+services["connect"].Build.Target+"$", dockerfile), services["kafka"].Image},
		{"the setup's image", found(t, `^FROM (\S+) AS `+services["mirror-setup"].Build.Target+"$", dockerfile), source.Image},
		{"the last stage, which is tidelta's", found(t, `(?s).*^FROM (\S+)`, dockerfile), "scratch"},
		{"the console's port", mirror["TIDELTA_LISTEN"], fmt.Sprint("0.0.0.0:", services["mirror"].Ports[0].Target)},
		{"the Query API's port", query["TIDELTA_QUERY_LISTEN"], fmt.Sprint("0.0.0.0:", services["mirror-query"].Ports[0].Target)},
		{"the Query API's env", query["TIDELTA_ENV"], mirror["TIDELTA_ENV"]},
		{"the Query API's engine", query["TIDELTA_SEARCH_URL"], mirror["TIDELTA_SEARCH_URL"]},
		{"what the setup awaits of the source", services["mirror-setup"].DependsOn[setup["PGHOST"]].Condition, "service_healthy"},
		{"what the setup awaits of the worker", services["mirror-setup"].DependsOn["connect"].Condition, "service_healthy"},
	}
	for _, name := range []string{"TIDELTA_ENV", "TIDELTA_DATABASE_URL", "TIDELTA_KAFKA_BROKERS", "TIDELTA_SEARCH_URL"} {
		pairs = append(pairs, pair{"the setup's " + name, setup[name], mirror[name]})
	}
	for _, p := range pairs {
		if p.got != p.want || p.want == "" {
			t.Errorf("%s is %q, want %q", p.what, p.got, p.want)
		}
	}
	if mirror["TIDELTA_ENV"] == services["tidelta"].Environment["TIDELTA_ENV"] {
		t.Error("the mirror has the env of the sample's own indexes")
	}
	var published []string
	for name, service := range services {
		for _, port := range service.Ports {
			if slices.Contains(published, port.Published) {
				t.Errorf("%s publishes the port %s, which is taken", name, port.Published)
			}
			published = append(published, port.Published)
		}
	}
}

// startComposesWorker starts Kafka Connect with the settings that docker-compose.yml uses.
// The only difference is that the group id and the storage topics are prefixed with the test shop's env.
func startComposesWorker(t *testing.T, s *e2e.Shop) {
	ours := regexp.MustCompile(`(?m)^(group.id|\w+.storage.topic)=`)
	file := filepath.Join(t.TempDir(), "connect.properties")
	settings := ours.ReplaceAllString(readFile(t, "deploy", "connect.properties"), "${0}tidelta."+s.Env+".")
	testbed.Must(t, os.WriteFile(file, []byte(settings), 0o600))
	t.Setenv("SERVICES_CONNECT_PROPERTIES", file)
	startServers(t, "connect")
}

func TestTheComposeProfilesSetupGivesAWorkingMirror(t *testing.T) {
	testbed.Long(t)
	s, mirror := mirrored(t, testbed.Sample())
	dropSlotAtTheEnd(t, s)
	startComposesWorker(t, s)
	address, err := url.Parse(s.URL)
	testbed.Must(t, err)
	programs := t.TempDir()
	testbed.Must(t, os.Symlink(e2e.Binary, filepath.Join(programs, "tidelta")))
	runSetup := func() error {
		command := exec.CommandContext(t.Context(), "bash", testbed.Path("deploy", "mirror-setup.sh"))
		command.Env = append(os.Environ(), "PATH="+programs+":"+os.Getenv("PATH"), "CONNECT_URL="+testbed.Setting(t, "TEST_CONNECT_URL"),
			"PGHOST="+address.Hostname(), "PGPORT="+address.Port(), "PGUSER="+address.User.Username(), "PGDATABASE="+s.Name,
			"TIDELTA_ENV="+s.Env, "TIDELTA_DELTAS=mirror", "TIDELTA_DATABASE_URL="+mirror.URL)
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%w\n%s", err, output)
		}
		return nil
	}

	// Under Compose, the connector may start before `tidelta run` has created the topics. So start the connector first here.
	first := make(chan error, 1)
	go func() { first <- runSetup() }()
	e2e.Eventually(t, "the connector runs", func() bool {
		status, _ := connect.Status(debezium.Connector{Name: debezium.ConnectorName(s.Env)})
		return strings.Count(status, "RUNNING") == 2 || len(first) > 0
	})
	s.Start()
	testbed.Must(t, <-first)
	s.ExpectModel()

	s.Exec("UPDATE offerprice SET price = 44 WHERE offer_id = 4201")
	testbed.Must(t, runSetup()) // a second `docker compose up` runs the setup again
	s.ExpectModel()
}
