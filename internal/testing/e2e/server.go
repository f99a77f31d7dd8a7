package e2e

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"tidelta/internal/testing/testbed"
)

// Server is a PostgreSQL, Kafka or search server for one test only. A test uses one when it needs special settings or faults,
// which would disturb the tests on the shared servers.
type Server struct {
	t          testing.TB
	name, data string
	offset     int
}

// NewServer chooses ports and a data folder for a server, without starting it. The server is killed when the test ends.
func NewServer(t testing.TB, name string) *Server {
	t.Helper()
	testbed.NeedsServers(t)
	data, err := os.MkdirTemp("", "tidelta-"+name) // not t.TempDir, which the server's Unix user may not enter
	testbed.Must(t, errors.Join(err, os.Chmod(data, 0o755)))
	s := &Server{t: t, name: name, data: data, offset: 1000 + rand.IntN(9000)}
	t.Cleanup(func() {
		s.services("kill")
		_ = os.RemoveAll(data)
	})
	return s
}

// Address returns this server's equivalent of a port of the shared server, as host:port.
func (s *Server) Address(port int) string { return fmt.Sprintf("127.0.0.1:%d", port+s.offset) }

// enginePorts maps each value of SERVICES_ENGINE to the port on which scripts/services starts that engine.
var enginePorts = map[string]int{"": 19200, "opensearch": 19200, "elasticsearch8": 19201, "elasticsearch7": 19202, "opensearch2": 19203}

// EngineAddress returns this server's address. The server must be a search engine.
func (s *Server) EngineAddress() string { return s.Address(enginePorts[os.Getenv("SERVICES_ENGINE")]) }

// DatabaseAddress returns this server's address. The server must be PostgreSQL.
func (s *Server) DatabaseAddress() string {
	if os.Getenv("SERVICES_POSTGRES") == "14" {
		return s.Address(15433)
	}
	return s.Address(15432)
}

// RestartAsStandby restarts PostgreSQL as a standby, like a primary that was demoted. A test can undo this with pg_promote().
func (s *Server) RestartAsStandby() {
	s.t.Helper()
	s.services("stop")
	folders, err := filepath.Glob(filepath.Join(s.data, "postgres*", "data"))
	testbed.Must(s.t, err)
	testbed.Must(s.t, os.WriteFile(filepath.Join(folders[0], "standby.signal"), nil, 0o644))
	s.Start()
}

// Wipe kills the server and deletes its data, so that Start brings up an empty server at the same address.
func (s *Server) Wipe() {
	s.t.Helper()
	s.services("kill")
	testbed.Must(s.t, os.RemoveAll(s.data))
}

// OnEngine returns a copy of the shop in which both tidelta and the test's checks use another engine.
func (s *Shop) OnEngine(url string) *Shop {
	moved := s.With("TIDELTA_SEARCH_URL", url)
	moved.engineURL = url
	return moved
}

// Start starts the server, and waits until it answers. The settings are NAME=value variables for scripts/services.
func (s *Server) Start(settings ...string) {
	s.t.Helper()
	// Turn off Java's optimising compiler, which does not help a server that runs for only seconds.
	s.services("start", append(settings, "SERVICES_ENGINE_HEAP=512m", "SERVICES_JAVA_OPTIONS=-XX:TieredStopAtLevel=1")...)
}

func (s *Server) services(verb string, settings ...string) {
	s.t.Helper()
	command := exec.Command(testbed.Path("scripts", "services"), verb, s.name)
	command.Env = append(append(os.Environ(), settings...), fmt.Sprint("SERVICES_PORT_OFFSET=", s.offset), "SERVICES_DATA="+s.data)
	if output, err := command.CombinedOutput(); err != nil {
		s.t.Fatalf("services %s %s: %v\n%s", verb, s.name, err, output)
	}
}
