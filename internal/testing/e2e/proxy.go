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

// Interceptor sees a request to the engine and its body. It may wait, and it may answer in the
// engine's place by returning true.
type Interceptor func(w http.ResponseWriter, r *http.Request, body []byte) (answered bool)

// EngineProxy stands between tidelta and the real engine, to inject faults.
type EngineProxy struct{ interceptor atomic.Pointer[Interceptor] }

// Intercept replaces the interceptor. With nil, everything passes.
func (p *EngineProxy) Intercept(i Interceptor) { p.interceptor.Store(&i) }

// ProxyEngine sends the commands that follow through a proxy.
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

// Hold stalls each request that matches until release is called or its sender goes away. reached
// reports whether there has been one.
func (p *EngineProxy) Hold(matches func(r *http.Request, body []byte) bool) (reached func() bool, release func()) {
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
