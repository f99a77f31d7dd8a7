package api

import (
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/goccy/go-json"

	"tidelta/internal/testing/testbed"
)

const trouble = "cannot reach db.internal"

func serve(t *testing.T, config Config) *Server {
	t.Helper()
	config.Listen = "127.0.0.1:0"
	s, err := Listen(config)
	testbed.Must(t, err)
	s.MountHealth(func() []string { return []string{trouble} })
	drain := Endpoint(func(r *http.Request) (any, error) { return io.Copy(io.Discard, r.Body) })
	s.Handle("GET /thing", drain)
	s.Handle("POST /thing", drain)
	t.Cleanup(s.Start())
	return s
}

type call struct {
	request string
	headers []string // pairs of a header's name and value
	body    io.Reader
	status  int
	says    string
}

func (c call) expect(t *testing.T, client *http.Client, s *Server) (http.Header, string) {
	t.Helper()
	method, path, _ := strings.Cut(c.request, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, s.URL()+path, c.body)
	testbed.Must(t, err)
	for header := range slices.Chunk(c.headers, 2) {
		request.Header.Set(header[0], header[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := client.Do(request)
	testbed.Must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testbed.Must(t, err)
	if response.StatusCode != c.status || !strings.Contains(string(body), c.says) || !json.Valid(body) || response.Header.Get("Content-Type") != "application/json" {
		t.Errorf("%s %v: want %d and JSON with %q, got %d %s", c.request, c.headers, c.status, c.says, response.StatusCode, body)
	}
	return response.Header, string(body)
}

func expectAll(t *testing.T, s *Server, calls []call) {
	t.Helper()
	for _, c := range calls {
		c.expect(t, http.DefaultClient, s)
	}
}

func basic(user, password string) []string {
	request := http.Request{Header: http.Header{}}
	request.SetBasicAuth(user, password)
	return []string{"Authorization", request.Header.Get("Authorization")}
}

func TestPagesOnOtherOriginsCanNeitherStartNorRead(t *testing.T) {
	s := serve(t, Config{})
	link := []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"}
	expectAll(t, s, []call{
		{request: "POST /thing", status: 200},
		{request: "POST /thing", headers: []string{"Sec-Fetch-Site", "same-origin", "Origin", s.URL()}, status: 200},
		{request: "GET /thing", headers: link, status: 200},
		{request: "POST /thing", headers: link, status: 403, says: "another origin"},
		{request: "POST /thing", headers: []string{"Origin", "http://shop.example"}, status: 403},
		{request: "POST /thing", headers: []string{"Origin", "null"}, status: 403},
		{request: "GET /thing", headers: []string{"Origin", "http://shop.example"}, status: 403},
		{request: "GET /thing", headers: []string{"Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "script"}, status: 403},
		{request: "GET /thing", headers: []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "iframe"}, status: 403},
	})
}

func TestWithoutCredentialsOnlyLoopbackNamesAreAnswered(t *testing.T) {
	s := serve(t, Config{})
	for host, status := range map[string]int{
		"localhost:30800": 200, "LOCALHOST": 200, "[::1]:30800": 200,
		"rebound.example:30800": 403, "localhost.example": 403, "127.0.0.1.example": 403,
	} {
		call{request: "GET /thing", headers: []string{"Host", host, "Sec-Fetch-Site", "same-origin"}, status: status}.expect(t, http.DefaultClient, s)
	}
}

func TestCredentialsAreNeededOnceSet(t *testing.T) {
	get := func(status int, headers ...string) call {
		return call{request: "GET /thing", headers: headers, status: status}
	}
	expectAll(t, serve(t, Config{User: "ops", Password: "pä:ss"}), []call{
		get(401), get(401, basic("ops", "wrong")...), get(401, basic("other", "pä:ss")...), get(401, basic("", "")...),
		get(401, "Authorization", "Bearer "), get(401, "Host", "rebound.example"),
		get(200, basic("ops", "pä:ss")...), get(200, append(basic("ops", "pä:ss"), "Host", "tidelta.example")...),
		get(403, append(basic("ops", "pä:ss"), "Sec-Fetch-Site", "cross-site")...),
		{request: "GET /nothing", status: 401},
	})
	s := serve(t, Config{Token: "t0ken"})
	expectAll(t, s, []call{
		get(401, "Authorization", "Bearer wrong"), get(401, basic("", "")...),
		get(200, "Authorization", "bearer t0ken"), get(200, basic("anyone", "t0ken")...),
	})
	if header, _ := get(401).expect(t, http.DefaultClient, s); !strings.HasPrefix(header.Get("WWW-Authenticate"), "Basic ") {
		t.Errorf("a browser is not asked to sign in: %v", header)
	}
}

func TestProbesNeedNoCredentialsAndLearnNoDetail(t *testing.T) {
	s := serve(t, Config{Token: "t0ken"})
	expectAll(t, s, []call{
		{request: "GET /healthz", status: 200},
		{request: "GET /readyz", headers: basic("", "t0ken"), status: 503, says: trouble},
	})
	if _, body := (call{request: "GET /readyz", status: 503}).expect(t, http.DefaultClient, s); strings.Contains(body, trouble) {
		t.Errorf("a stranger is told %s", body)
	}
}

func TestErrorsAreJSONWithTheirStatus(t *testing.T) {
	body := func(size int) io.Reader { return strings.NewReader(strings.Repeat(" ", size)) }
	expectAll(t, serve(t, Config{}), []call{
		{request: "GET /nothing", status: 404, says: "/nothing"},
		{request: "PUT /thing", status: 405, says: "GET, HEAD, POST"},
		{request: "GET //thing", status: 200},
		{request: "POST /thing", body: body(maxBody), status: 200},
		{request: "POST /thing", body: body(maxBody + 1), status: 413, says: "8 MiB"},
		{request: "POST /thing", body: io.MultiReader(body(maxBody + 1)), status: 413, says: "8 MiB"}, // sent without a Content-Length
	})
}

func TestUnsafeOrIncompleteSettingsAreRefused(t *testing.T) {
	const loopback = "127.0.0.1:0"
	for config, says := range map[Config]string{
		{Listen: ":0"}:                   "TIDELTA_API_TOKEN",
		{Listen: "0.0.0.0:0"}:            "TIDELTA_API_TOKEN",
		{Listen: "30800"}:                "a host and a port",
		{Listen: loopback, User: "ops"}:  "TIDELTA_API_PASSWORD",
		{Listen: loopback, TLSCert: "a"}: "TIDELTA_TLS_KEY",
		{Listen: loopback, TLSCert: "secret", TLSKey: "secret"}: "no such file",
	} {
		if _, err := Listen(config); err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%+v: want an error with %q, got %v", config, says, err)
		}
	}
}

func TestACertificateTurnsTLSOn(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // started only to borrow its certificate, and a client that trusts the certificate
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	testbed.Must(t, err)
	save := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		testbed.Must(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	s := serve(t, Config{TLSCert: save("CERTIFICATE", lender.Certificate().Raw), TLSKey: save("PRIVATE KEY", key)})
	if !strings.HasPrefix(s.URL(), "https://") {
		t.Fatalf("it serves %s", s.URL())
	}
	call{request: "GET /thing", status: 200}.expect(t, lender.Client(), s)
}

func TestOpenAPIDescribesExactlyTheRoutes(t *testing.T) {
	spec, err := openapi3.NewLoader().LoadFromData(openAPI)
	testbed.Must(t, err)
	testbed.Must(t, spec.Validate(t.Context()))
	var described []string
	for path, item := range spec.Paths.Map() {
		for method := range item.Operations() {
			described = append(described, method+" "+path)
		}
	}
	s := &Server{mux: http.NewServeMux()}
	s.MountHealth(nil)
	new(Endpoints).Mount(s)
	slices.Sort(described)
	if mounted := slices.Sorted(slices.Values(s.patterns)); !slices.Equal(described, mounted) {
		t.Errorf("described: %q\nmounted: %q", described, mounted)
	}
}
