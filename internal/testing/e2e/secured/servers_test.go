package secured

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/testing/testbed"
)

const user, password, apiKey = "indexer", "s3cret-Pa55,=word", "aWQ6a2V5LXNlY3JldA=="

// secureBroker starts a real broker that checks ACLs. The address wants a client certificate and
// SASL, and admin goes through another listener, on which everything is allowed.
func secureBroker(t *testing.T, authority *identity) (address string, admin *kadm.Client) {
	t.Helper()
	offset, broker := 1000+rand.IntN(9000), newIdentity(t, "broker", authority)
	open, controller, address := fmt.Sprintf("127.0.0.1:%d", 19092+offset), fmt.Sprintf("127.0.0.1:%d", 18092+offset), fmt.Sprintf("127.0.0.1:%d", 19093+offset)
	oneLine := strings.NewReplacer("\n", `\n`).Replace
	properties := saved(t, strings.Join([]string{
		fmt.Sprintf("listeners=PLAINTEXT://%s,CONTROLLER://%s,SASL_SSL://%s", open, controller, address),
		fmt.Sprintf("advertised.listeners=PLAINTEXT://%s,SASL_SSL://%s", open, address),
		"authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
		"super.users=User:ANONYMOUS",
		"listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL",
		"sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
		fmt.Sprintf("listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_%s=%q;", user, password),
		"listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;",
		"listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;",
		"listener.name.sasl_ssl.ssl.client.auth=required",
		"ssl.keystore.type=PEM",
		"ssl.keystore.key=" + oneLine(broker.keyPEM),
		"ssl.keystore.certificate.chain=" + oneLine(broker.certPEM),
		"ssl.truststore.type=PEM",
		"ssl.truststore.certificates=" + oneLine(authority.certPEM),
	}, "\n"))

	data, err := os.MkdirTemp("", "tidelta-broker") // t.TempDir is closed to the user who runs the broker
	testbed.Must(t, errors.Join(err, os.Chmod(data, 0o755)))
	services := func(verb string) {
		command := exec.Command(testbed.Path("scripts", "services"), verb, "kafka")
		command.Env = append(os.Environ(), fmt.Sprint("SERVICES_PORT_OFFSET=", offset), "SERVICES_DATA="+data, "SERVICES_KAFKA_PROPERTIES="+properties)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("services %s kafka: %v\n%s", verb, err, output)
		}
	}
	t.Cleanup(func() {
		services("kill")
		_ = os.RemoveAll(data)
	})
	services("start")

	admin, err = kadm.NewOptClient(kgo.SeedBrokers(open))
	testbed.Must(t, err)
	t.Cleanup(admin.Close)
	for _, mechanism := range []kadm.ScramMechanism{kadm.ScramSha256, kadm.ScramSha512} {
		altered, err := admin.AlterUserSCRAMs(t.Context(), nil, []kadm.UpsertSCRAM{{User: user, Mechanism: mechanism, Iterations: 4096, Password: password}})
		testbed.Must(t, errors.Join(err, altered.Error()))
	}
	return address, admin
}

// secureEngine returns the URL of a proxy that wants a client certificate, and a password or an API key.
func secureEngine(t *testing.T, authority *identity) string {
	t.Helper()
	engine, err := url.Parse(testbed.Setting(t, "TIDELTA_SEARCH_URL"))
	testbed.Must(t, err)
	quiet, forward := log.New(io.Discard, "", 0), httputil.NewSingleHostReverseProxy(engine)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		givenUser, givenPassword, _ := r.BasicAuth()
		scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if givenUser == user && givenPassword == password || strings.EqualFold(scheme, "ApiKey") && key == apiKey {
			forward.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	server.Config.ErrorLog, forward.ErrorLog = quiet, quiet
	server.TLS = &tls.Config{
		Certificates: []tls.Certificate{newIdentity(t, "engine", authority).Certificate},
		ClientAuth:   tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool(),
	}
	server.TLS.ClientCAs.AddCert(authority.Leaf)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL
}
