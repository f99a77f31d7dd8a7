package secured

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

const (
	user     = "indexer"
	password = "s3cret-Pa55,=word"
	apiKey   = "aWQ6a2V5LXNlY3JldA=="
)

// broker is a real Kafka broker that checks ACLs.
type broker struct {
	address string       // the address of a listener that requires a client certificate and SASL
	msk     string       // the address of a listener that requires Amazon MSK's IAM sign-in, and checks no ACLs
	admin   *kadm.Client // this client uses a third listener, which allows everything
}

func secureBroker(t *testing.T, authority *identity) broker {
	t.Helper()
	server, own := e2e.NewServer(t, "kafka"), newIdentity(t, "broker", authority)
	open, controller, address, behindMSK := server.Address(19092), server.Address(18092), server.Address(19093), server.Address(19094)
	msk := mskFront(t, own, behindMSK)
	oneLine := strings.NewReplacer("\n", `\n`).Replace
	properties := saved(t, strings.Join([]string{
		fmt.Sprintf("listeners=PLAINTEXT://%s,CONTROLLER://%s,SASL_SSL://%s,MSK://%s", open, controller, address, behindMSK),
		fmt.Sprintf("advertised.listeners=PLAINTEXT://%s,SASL_SSL://%s,MSK://%s", open, address, msk),
		"authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
		"super.users=User:ANONYMOUS",
		"listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL,MSK:PLAINTEXT",
		"sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
		`listener.name.sasl_ssl.oauthbearer.sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required ` +
			`unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="kafka";`,
		fmt.Sprintf("listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_%s=%q;", user, password),
		"listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;",
		"listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;",
		"listener.name.sasl_ssl.ssl.client.auth=required",
		"ssl.keystore.type=PEM",
		"ssl.keystore.key=" + oneLine(own.keyPEM),
		"ssl.keystore.certificate.chain=" + oneLine(own.certPEM),
		"ssl.truststore.type=PEM",
		"ssl.truststore.certificates=" + oneLine(authority.certPEM),
	}, "\n"))
	server.Start("SERVICES_KAFKA_PROPERTIES=" + properties)

	admin, err := kadm.NewOptClient(kgo.SeedBrokers(open))
	testbed.Must(t, err)
	t.Cleanup(admin.Close)
	for _, mechanism := range []kadm.ScramMechanism{kadm.ScramSha256, kadm.ScramSha512} {
		altered, err := admin.AlterUserSCRAMs(t.Context(), nil, []kadm.UpsertSCRAM{{User: user, Mechanism: mechanism, Iterations: 4096, Password: password}})
		testbed.Must(t, errors.Join(err, altered.Error()))
	}
	return broker{address, msk, admin}
}

// secureEngine starts a proxy in front of the engine, and returns its URL. The proxy requires a client certificate, and also
// either a password or an API key.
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
