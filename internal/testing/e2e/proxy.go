package e2e

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"

	"tidelta/internal/testing/testbed"
)

// Interceptor is called with each request to the engine, and with the request's body. It may delay the request. If it
// returns true, the request is not forwarded to the engine.
type Interceptor func(w http.ResponseWriter, r *http.Request, body []byte) (answered bool)

// EngineProxy stands between tidelta and the real engine, to inject faults.
type EngineProxy struct{ interceptor atomic.Pointer[Interceptor] }

// Intercept replaces the interceptor. With nil, the proxy forwards every request.
func (p *EngineProxy) Intercept(i Interceptor) { p.interceptor.Store(&i) }

// ProxyEngine starts a proxy in front of the engine. tidelta commands that the test starts afterwards use the proxy.
func (s *Shop) ProxyEngine() *EngineProxy {
	s.t.Helper()
	engine, err := url.Parse(s.engineURL)
	testbed.Must(s.t, err)
	forward := httputil.NewSingleHostReverseProxy(engine)
	forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	p := &EngineProxy{}
	p.Intercept(nil)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if intercept := *p.interceptor.Load(); err == nil && (intercept == nil || !intercept(w, r, body)) {
			r.Body = io.NopCloser(bytes.NewReader(body))
			forward.ServeHTTP(w, r)
		}
	}))
	s.t.Cleanup(server.Close)
	s.Set("TIDELTA_SEARCH_URL", server.URL)
	return p
}

// Stall makes the proxy block each matching request, until release is called or the sender disconnects. The returned function
// `reached` reports whether a matching request has arrived.
func (p *EngineProxy) Stall(matches func(r *http.Request, body []byte) bool) (reached func() bool, release func()) {
	var seen atomic.Bool
	released := make(chan struct{})
	p.Intercept(func(_ http.ResponseWriter, r *http.Request, body []byte) bool {
		if !matches(r, body) {
			return false
		}
		seen.Store(true)
		select {
		case <-released:
			return false
		case <-r.Context().Done():
			return true
		}
	})
	return seen.Load, func() { close(released) }
}
