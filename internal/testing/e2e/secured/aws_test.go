package secured

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-json"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

const (
	awsKey    = "AKIDTEST"
	awsSecret = "test/secret+key"
	awsToken  = "test/session+token"
	awsRegion = "eu-west-1"
)

// withAWS returns a copy of the shop that runs tidelta with only the test's AWS credentials. It also keeps the AWS SDK from
// asking a metadata service for other credentials.
func withAWS(t *testing.T, shop *e2e.Shop, secret string) *e2e.Shop {
	keys := ""
	if secret != "" {
		keys = fmt.Sprintf("[default]\naws_access_key_id=%s\naws_secret_access_key=%s\naws_session_token=%s\n", awsKey, secret, awsToken)
	}
	shop = shop.With("AWS_EC2_METADATA_DISABLED", "true", "AWS_REGION", awsRegion, "AWS_SHARED_CREDENTIALS_FILE", saved(t, keys), "AWS_CONFIG_FILE", saved(t, ""))
	for _, name := range []string{
		"PROFILE", "DEFAULT_PROFILE", "ACCESS_KEY_ID", "ACCESS_KEY", "WEB_IDENTITY_TOKEN_FILE", "CONTAINER_CREDENTIALS_RELATIVE_URI", "CONTAINER_CREDENTIALS_FULL_URI",
	} {
		shop.Set("AWS_"+name, "")
	}
	return shop
}

func testAWS(t *testing.T, shop *e2e.Shop, msk string) {
	first, second := signedEngine(t), signedEngine(t)
	shop = shop.With("TIDELTA_KAFKA_BROKERS", msk, "TIDELTA_KAFKA_SASL", "AWS_MSK_IAM", "TIDELTA_SEARCH_AWS_REGION", awsRegion, "TIDELTA_SEARCH_URL", first.URL+","+second.URL)
	for _, name := range []string{"KAFKA_USER", "KAFKA_PASSWORD_FILE", "SEARCH_USER", "SEARCH_PASSWORD_FILE", "SEARCH_CA", "SEARCH_CERT", "SEARCH_KEY"} {
		shop.Set("TIDELTA_"+name, "")
	}
	for secret, says := range map[string][]string{
		"wrong": {"SASL_AUTHENTICATION_FAILED", "403 Forbidden: The signature does not match"},
		"":      {"there are no AWS credentials: ", "no AWS credentials to sign in to the search engine"},
	} {
		if report := withAWS(t, shop, secret).Fails(1, says[0], "doctor").Stdout; !strings.Contains(report, says[1]) {
			t.Errorf("with the secret %q, want %q in\n%s", secret, says[1], report)
		}
	}

	shop = withAWS(t, shop, awsSecret)
	shop.Must("doctor")
	instance := shop.Start()
	shop.Must("rebuild")
	_ = first.Config.Close() // stop the first engine proxy and drop its connections, as a crash would
	shop.Change("UPDATE catentdesc SET name = 'Signed' WHERE catentry_id = 100" + e2e.EntryRow(100, "U"))
	shop.ExpectModel()
	shop.Must("verify")
	shop.Must("doctor")
	if !strings.Contains(instance.Log(), "next="+second.URL) {
		t.Error("the log does not tell of the failover")
	}
	instance.Stop()
}

// signature computes an AWS Signature Version 4 as AWS documents it. It shares no code with the signers that it checks.
func signature(service, moment string, canonicalRequest ...string) (credential, signed string) {
	scope := []string{moment[:min(len(moment), 8)], awsRegion, service, "aws4_request"}
	text := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", moment, strings.Join(scope, "/"), sha256.Sum256([]byte(strings.Join(canonicalRequest, "\n"))))
	key := []byte("AWS4" + awsSecret)
	for _, part := range append(scope, text) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	return awsKey + "/" + strings.Join(scope, "/"), fmt.Sprintf("%x", key)
}

var (
	awsEscapes    = strings.NewReplacer("+", "%20", "%2F", "/")
	authorization = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=(\S+), SignedHeaders=(\S*\bhost\b\S*), Signature=(\S+)$`)
)

func isSigned(r *http.Request, body []byte) bool {
	given := authorization.FindStringSubmatch(r.Header.Get("Authorization"))
	if given == nil || r.Header.Get("X-Amz-Security-Token") != awsToken {
		return false
	}
	all, headers := r.Header.Clone(), ""
	all.Set("Host", r.Host)
	for name := range strings.SplitSeq(given[2], ";") {
		headers += name + ":" + all.Get(name) + "\n"
	}
	path, _, _ := strings.Cut(r.RequestURI, "?") // AWS signs the path after URL-escaping it a second time
	credential, want := signature("es", all.Get("X-Amz-Date"), r.Method, awsEscapes.Replace(url.QueryEscape(path)),
		strings.ReplaceAll(r.URL.Query().Encode(), "+", "%20"), headers, given[2], fmt.Sprintf("%x", sha256.Sum256(body)))
	return given[1] == credential && given[3] == want
}

func signedEngine(t *testing.T) *httptest.Server {
	engine, err := url.Parse(testbed.Setting(t, "TIDELTA_SEARCH_URL"))
	testbed.Must(t, err)
	forward := httputil.NewSingleHostReverseProxy(engine)
	forward.ErrorLog = log.New(io.Discard, "", 0)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil || !isSigned(r, body) {
			http.Error(w, `{"message":"The signature does not match"}`, http.StatusForbidden)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server
}

func isSignedForMSK(payload []byte) bool {
	var given map[string]string
	if json.Unmarshal(payload, &given) != nil || given["action"] != "kafka-cluster:Connect" || given["x-amz-security-token"] != awsToken {
		return false
	}
	query := url.Values{}
	for _, name := range strings.Fields("Action X-Amz-Algorithm X-Amz-Credential X-Amz-Date X-Amz-Expires X-Amz-Security-Token X-Amz-SignedHeaders") {
		query.Set(name, given[strings.ToLower(name)])
	}
	credential, want := signature("kafka-cluster", given["x-amz-date"], "GET", "/", query.Encode(), "host:127.0.0.1\n", "host", fmt.Sprintf("%x", sha256.Sum256(nil)))
	return given["x-amz-credential"] == credential && given["x-amz-signature"] == want
}

// mskFront starts a TLS listener that imitates Amazon MSK: it relays a client to the broker after an IAM sign-in.
func mskFront(t *testing.T, own *identity, broker string) string {
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{own.Certificate}})
	testbed.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go serveMSK(client, broker)
		}
	}()
	return listener.Addr().String()
}

// serveMSK checks a client's IAM sign-in, then relays to the broker. Write errors are ignored, as the next read fails too.
func serveMSK(client net.Conn, address string) {
	defer client.Close()
	broker, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer broker.Close()
	go func() {
		_, _ = io.Copy(client, broker)
		_ = client.Close()
	}()
	for signedIn := false; !signedIn; {
		var size uint32
		if binary.Read(client, binary.BigEndian, &size) != nil {
			return
		}
		frame := make([]byte, size)
		if _, err := io.ReadFull(client, frame); err != nil {
			return
		}
		// Skip the Kafka request header: API key, version, correlation id and client id. In the protocol's "flexible" versions, the
		// header also ends with a list of tags, which is empty here.
		request := kmsg.RequestForKey(int16(binary.BigEndian.Uint16(frame)))
		request.SetVersion(int16(binary.BigEndian.Uint16(frame[2:])))
		reply, body := bytes.Clone(frame[4:8]), frame[10+binary.BigEndian.Uint16(frame[8:]):]
		if request.IsFlexible() {
			reply, body = append(reply, 0), body[1:]
		}
		if request.ReadFrom(body) != nil {
			return
		}
		switch request := request.(type) {
		case *kmsg.ApiVersionsRequest:
			_, _ = broker.Write(append(binary.BigEndian.AppendUint32(nil, size), frame...))
			continue
		case *kmsg.SASLHandshakeRequest:
			if request.Mechanism != "AWS_MSK_IAM" {
				return
			}
			reply = request.ResponseKind().AppendTo(reply)
		case *kmsg.SASLAuthenticateRequest:
			response := kmsg.SASLAuthenticateResponse{Version: request.Version, SASLAuthBytes: []byte(`{"version":"2020_10_22"}`)}
			signedIn = isSignedForMSK(request.SASLAuthBytes)
			if !signedIn {
				response.ErrorCode = kerr.SaslAuthenticationFailed.Code
			}
			reply = response.AppendTo(reply)
		default:
			return
		}
		_, _ = client.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(reply))), reply...))
	}
	_, _ = io.Copy(broker, client)
}
