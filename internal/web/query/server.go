package query

import (
	"context"
	_ "embed" // for the OpenAPI file
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/gzhttp"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/time/rate"

	"tidelta/internal/search"
)

const (
	// Root is the URL path prefix of the Query API's endpoints.
	Root = "/search/resources"

	callTimeout  = 10 * time.Second // limits a request, since a shopper will not wait longer
	writeTimeout = time.Minute      // long enough to download a large reply
	idleTimeout  = 2 * time.Minute  // lets a load balancer reuse its connections
	logInterval  = 10 * time.Second // the least time between error logs, so that an outage does not flood the log
	maxHeaders   = 64 << 10         // fits a URL with 200 part numbers

	preflightSeconds = "7200" // how long browsers may cache a CORS preflight; Chromium's maximum

	parameterSize  = 160        // bytes of memory for one URL parameter, or one element of a comma-separated value
	compressorSize = 1280 << 10 // bytes of memory for a gzip or zstd writer
)

// Config says where the Query API listens, and which pages may call it from a browser.
type Config struct {
	Listen  string
	Origins []string // the allowed CORS origins, such as https://shop.example, or * for all
	Token   string   // the bearer token needed to choose a contract; if empty, no client can choose one
}

// OpenAPI is the Query API's OpenAPI specification.
//
//go:embed openapi.yaml
var OpenAPI []byte

// Server serves a Service over HTTP.
type Server struct {
	config   Config
	mux      *http.ServeMux
	patterns []string
	observer *observer
	budget   *budget
	// Failures and refusals for lack of memory have separate log rate limits, so that neither kind hides the other.
	failureLog, busyLog rate.Sometimes
}

// NewServer checks the settings and sets up the routes.
func NewServer(config Config, service *Service, tracer trace.Tracer) (*Server, error) {
	for _, origin := range config.Origins {
		if u, err := url.Parse(origin); origin != "*" && (err != nil || u.Host == "" || strings.Contains(origin, "*") || origin != u.Scheme+"://"+u.Host) {
			return nil, fmt.Errorf("TIDELTA_QUERY_ORIGINS must list origins such as https://shop.example, with no path, or be *; it has %q", origin)
		}
	}
	s := &Server{config: config, mux: http.NewServeMux(), observer: newObserver(tracer), budget: newBudget()}
	s.failureLog.Interval, s.busyLog.Interval = logInterval, logInterval
	const content = Root + "/store/{storeId}/sitecontent"
	mount(s, "products", Root+"/api/v2/products", service.Products)
	mount(s, "categories", Root+"/api/v2/categories", service.Categories)
	mount(s, "urls", Root+"/api/v2/urls", service.URLs)
	mount(s, "suggestions", content+"/suggestions", service.Suggestions)
	mount(s, "keyword_suggestions", content+"/keywordSuggestionsByTerm/{term}", service.KeywordSuggestions)
	mount(s, "product_suggestions", content+"/productSuggestionsBySearchTerm/{term}", service.ProductSuggestions)
	s.handlePage(Root+"/openapi.yaml", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/yaml")
		_, _ = w.Write(OpenAPI) // fails only if the client has gone
	})
	s.handlePage("/metrics", s.observer.metrics().ServeHTTP)
	s.handle("/healthz", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, healthy) })
	s.handlePage("/readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), callTimeout)
		defer cancel()
		s.reply(w, r, healthy, service.Ready(ctx))
	})
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet || r.Method == http.MethodHead {
			writeJSON(w, http.StatusNotFound, Refusal{Message: "there is no such call: " + Root + "/openapi.yaml lists them"})
			return
		}
		w.Header().Set("Allow", "GET, HEAD")
		writeJSON(w, http.StatusMethodNotAllowed, Refusal{Message: "every call is a GET"})
	})
	return s, nil
}

var healthy = map[string]bool{"ok": true}

func (s *Server) handle(path string, handler http.HandlerFunc) {
	s.mux.Handle("GET "+path, handler)
	s.patterns = append(s.patterns, path)
}

// handlePage registers the handler of a small page, such as /metrics. Its requests count against the memory budget too.
func (s *Server) handlePage(path string, handler http.HandlerFunc) {
	page := s.admitted(func(w http.ResponseWriter, r *http.Request) int {
		if err := take(r.Context(), compressorSize); err != nil {
			return s.reply(w, r, nil, err)
		}
		handler(w, r)
		return http.StatusOK
	})
	s.handle(path, func(w http.ResponseWriter, r *http.Request) { page(w, r) })
}

func mount[T any](s *Server, name, path string, call func(context.Context, url.Values) (T, error)) {
	s.handle(path, s.observer.observe(name, path, s.admitted(func(w http.ResponseWriter, r *http.Request) int {
		ctx, cancel := context.WithTimeout(s.identify(w, r), callTimeout)
		defer cancel()
		query := r.URL.RawQuery
		members := strings.Count(query, "&") + strings.Count(query, ",") + strings.Count(query, "%2") // %2C is an encoded comma
		if err := take(ctx, decodedSize*len(query)+parameterSize*members); err != nil {
			return s.reply(w, r, nil, err)
		}
		reply, err := call(ctx, parameters(r))
		if r.Header.Get("Accept-Encoding") != "" && !allowanceOf(ctx).tryTaking(compressorSize) {
			w.Header().Set(gzhttp.HeaderNoCompression, "1")
		}
		return s.reply(w, r, reply, err)
	})))
}

type statusHandler func(http.ResponseWriter, *http.Request) (status int)

// admitted wraps a handler. It reserves memory for each request, and compresses the reply if the client accepts that.
func (s *Server) admitted(handler statusHandler) statusHandler {
	return func(w http.ResponseWriter, r *http.Request) (status int) {
		memory, err := s.budget.admit(r.Context(), connectionOf(r))
		if err != nil {
			return s.reply(w, r, nil, err)
		}
		defer memory.release()
		compressed := gzhttp.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { status = handler(w, r) }))
		compressed(w, r.WithContext(context.WithValue(r.Context(), allowanceKey{}, memory)))
		return status
	}
}

// parameters returns a request's query parameters and path parameters. It does not use url.ParseQuery, which would drop a
// malformed parameter instead of letting the endpoint refuse it.
func parameters(r *http.Request) url.Values {
	values := url.Values{}
	for pair := range strings.SplitSeq(r.URL.RawQuery, "&") {
		name, encoded, _ := strings.Cut(pair, "=")
		value, err := url.QueryUnescape(encoded)
		if err != nil {
			value = "\xff" // invalid UTF-8, so that the request is refused if the endpoint reads this parameter
		}
		values.Add(name, value)
	}
	for _, name := range []string{"storeId", "term"} {
		if value := r.PathValue(name); value != "" {
			values.Set(name, value)
		}
	}
	return values
}

// reply writes the value or the error, and returns the HTTP status. An engine error names hosts, so its text is logged, not sent.
func (s *Server) reply(w http.ResponseWriter, r *http.Request, value any, err error) int {
	const clientHasGone = 499
	if err == nil {
		return writeJSON(w, http.StatusOK, value)
	}
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return writeJSON(w, refusal.Status, refusal)
	}
	if r.Context().Err() != nil {
		return clientHasGone
	}
	if search.HasTooManyClauses(err) {
		return writeJSON(w, http.StatusBadRequest, invalid("searchTerm", "has too many words, with their synonyms, for the search engine"))
	}
	trace.SpanFromContext(r.Context()).RecordError(err)
	w.Header().Set("Retry-After", "1")
	if errors.Is(err, errBusy) {
		s.busyLog.Do(func() { slog.Warn("calls are refused", "error", err) })
		return writeJSON(w, http.StatusServiceUnavailable, Refusal{Message: "the server is busy with other calls: try again, or ask for less at a time"})
	}
	s.failureLog.Do(func() { slog.Error("calls fail", "error", err) })
	return writeJSON(w, http.StatusServiceUnavailable, Refusal{Message: "the search engine is down or its indexes are not built yet: the log of `tidelta query` says which"})
}

func writeJSON(w http.ResponseWriter, status int, value any) int {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = writeStream(w, value) // fails only if the client has gone
	return status
}

// Handler returns the HTTP handler for all the Query API's endpoints.
func (s *Server) Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		client := connectionOf(r)
		client.beginCall()
		defer client.endCall()
		// No endpoint takes a request body. Close the connection, or net/http would read the body before sending the reply.
		if r.ContentLength != 0 {
			w.Header().Set("Connection", "close")
		}
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Add("Vary", "Origin")
		origin := r.Header.Get("Origin")
		allows := func(allowed string) bool { return allowed == "*" || strings.EqualFold(allowed, origin) }
		if origin != "" && strings.HasPrefix(r.URL.Path, Root+"/") && slices.ContainsFunc(s.config.Origins, allows) {
			w.Header().Set("Access-Control-Allow-Origin", origin)
			if r.Method == http.MethodOptions {
				w.Header().Set("Access-Control-Allow-Methods", http.MethodGet)
				w.Header().Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
				w.Header().Set("Access-Control-Max-Age", preflightSeconds)
				w.WriteHeader(http.StatusNoContent)
				return
			}
		}
		s.mux.ServeHTTP(w, r)
	})
}

// Listen opens the configured port.
func (s *Server) Listen() (net.Listener, error) {
	listener, err := net.Listen("tcp", s.config.Listen)
	if err != nil {
		return nil, fmt.Errorf("TIDELTA_QUERY_LISTEN must be a host and a free port, as 127.0.0.1:30900: %w", err)
	}
	return listener, nil
}

// Serve serves HTTP requests until ctx ends, and then lets the running requests finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: s.Handler(), MaxHeaderBytes: maxHeaders,
		ReadTimeout: callTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	slog.Info("listening", "url", "http://"+listener.Addr().String()+Root)
	failed := make(chan error, 1)
	go func() { failed <- serveWithinShare(server, listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		return server.Close()
	}
	return nil
}
