// Package api is the admin HTTP server of a tidelta instance. It serves clients that were written for HCL's Ingest service.
//
//	server.go  guard.go  reply.go  what every handler gets: limits, protections, errors as JSON
//	endpoints.go  runs.go  categories.go  explain.go  health.go  the endpoints, which openapi.yaml describes
package api

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"time"
)

const (
	maxBody        = 8 << 20          // limited because a request body is read whole into memory
	maxHeaders     = 64 << 10         // leaves room for large cookies from a reverse proxy
	headerTimeout  = 10 * time.Second // drops a client that connects and sends nothing
	requestTimeout = time.Minute      // long enough for /explain to read Kafka's backlog
	idleTimeout    = 2 * time.Minute  // lets a polling client reuse its connection
	closeTimeout   = 2 * time.Second  // keeps a slow request from delaying a shutdown
)

// Config has the server's address, credentials and certificate.
type Config struct {
	Listen          string
	User, Password  string
	Token           string
	TLSCert, TLSKey string // paths of PEM files
}

func (c Config) hasCredentials() bool { return c.Password != "" || c.Token != "" }

// Server is an HTTP server that applies the same authentication and limits to every handler.
type Server struct {
	config   Config
	listener net.Listener
	tls      *tls.Config
	mux      *http.ServeMux
	patterns []string
	public   []string // the patterns that need no credentials
}

// Listen checks the settings and opens the port. No request is served until Start is called.
func Listen(config Config) (*Server, error) {
	s := &Server{config: config, mux: http.NewServeMux()}
	address, err := net.ResolveTCPAddr("tcp", config.Listen)
	switch {
	case err != nil:
		return nil, fmt.Errorf("TIDELTA_LISTEN must be a host and a port, as 127.0.0.1:30800: %w", err)
	case (config.User == "") != (config.Password == ""):
		return nil, errors.New("set both TIDELTA_API_USER and TIDELTA_API_PASSWORD, or neither")
	case (config.TLSCert == "") != (config.TLSKey == ""):
		return nil, errors.New("set both TIDELTA_TLS_CERT and TIDELTA_TLS_KEY, or neither")
	case !address.IP.IsLoopback() && !config.hasCredentials():
		return nil, fmt.Errorf("other machines can reach TIDELTA_LISTEN=%s: set TIDELTA_API_TOKEN, or TIDELTA_API_USER and TIDELTA_API_PASSWORD", config.Listen)
	}
	if config.TLSCert != "" {
		certificate, err := tls.LoadX509KeyPair(config.TLSCert, config.TLSKey)
		if pathError, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathError.Err // keep the path out of the error, in case the setting contains the private key itself
		}
		if err != nil {
			return nil, fmt.Errorf("TIDELTA_TLS_CERT and TIDELTA_TLS_KEY must be the paths of a PEM certificate and its key: %w", err)
		}
		s.tls = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}
	s.listener, err = net.ListenTCP("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address with TIDELTA_LISTEN", err)
	}
	if s.tls == nil && !address.IP.IsLoopback() {
		slog.Warn("credentials cross the network in the clear, unless a proxy adds TLS: set TIDELTA_TLS_CERT and TIDELTA_TLS_KEY")
	}
	return s, nil
}

// Handle mounts a handler on an http.ServeMux pattern.
func (s *Server) Handle(pattern string, handler http.Handler) {
	s.mux.Handle(pattern, handler)
	s.patterns = append(s.patterns, pattern)
}

// URL is where the server listens.
func (s *Server) URL() string {
	if s.tls != nil {
		return "https://" + s.listener.Addr().String()
	}
	return "http://" + s.listener.Addr().String()
}

// Start serves requests in the background. The returned function stops the server, giving running requests a moment to finish.
func (s *Server) Start() (stop func()) {
	server := &http.Server{
		Handler:           s.guard(http.HandlerFunc(s.route)),
		MaxHeaderBytes:    maxHeaders,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       requestTimeout,
		WriteTimeout:      requestTimeout + headerTimeout, // leaves time to send the error for a request that timed out
		IdleTimeout:       idleTimeout,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	listener := s.listener
	if s.tls != nil {
		listener = tls.NewListener(listener, s.tls)
	}
	slog.Info("listening", "url", s.URL())
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			slog.Error("no longer listening", "error", err)
		}
	}()
	return func() {
		ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close()
		}
	}
}

func (s *Server) route(w http.ResponseWriter, r *http.Request) {
	if _, pattern := s.mux.Handler(r); pattern == "" {
		w = unrouted{w, r}
	}
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	r = r.WithContext(ctx)
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)
	s.mux.ServeHTTP(w, r)
}

// unrouted turns ServeMux's plain-text 404 and 405 replies into JSON.
type unrouted struct {
	http.ResponseWriter
	request *http.Request
}

func (u unrouted) WriteHeader(status int) {
	err := Errorf(status, "this instance serves nothing at %s", u.request.URL.Path)
	if allowed := u.Header().Get("Allow"); allowed != "" {
		err = Errorf(status, "%s takes %s, not %s", u.request.URL.Path, allowed, u.request.Method)
	}
	writeError(u.ResponseWriter, err)
}

func (unrouted) Write(text []byte) (int, error) { return len(text), nil }
