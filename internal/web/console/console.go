// Package console is the web page at an instance's root, and the endpoints that only it calls.
//
//	overview.go  shared.go   what every open tab polls, read once for all of them
//	lookup.go  verdict.go    is this entry live, and if not, where is it stuck?
//	actions.go               what its buttons do
//	web/                     the page, served as it is written; main.js is the place to start
package console

import (
	"embed"
	"io/fs"
	"net/http"

	"tidelta/internal/index"
	"tidelta/internal/inspect/status"
	"tidelta/internal/web/api"
	"tidelta/sql/state"
)

//go:embed web
var web embed.FS

// policy allows the page its own files and nothing else. With no trusted types, the browser
// also refuses any script that would parse a string as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

type console struct {
	status.Pipeline
	builder *index.Builder

	overviews shared[overview]
	plots     map[string]*plotWindow
	lookups   chan struct{} // holds one for each look-up under way
}

// Mount serves the console. For a run's report and to cancel one, the page calls api.Ingest.
func Mount(server *api.Server, pipeline status.Pipeline, builder *index.Builder) {
	c := &console{Pipeline: pipeline, builder: builder, plots: plotWindows(), lookups: make(chan struct{}, maxLookups)}
	server.Handle("GET /{$}", file("index.html"))
	files, _ := fs.ReadDir(web, "web") // the compiler has checked that it is there
	for _, f := range files {
		if f.Name() != "index.html" {
			server.Handle("GET /console/"+f.Name(), file(f.Name()))
		}
	}
	for pattern, endpoint := range map[string]api.Endpoint{
		"GET /console/overview": c.overview,
		"GET /console/latency":  c.latency,
		"GET /console/lookup":   c.lookUp,
		"POST /console/rebuild": c.rebuild,
		"POST /console/retry":   c.retry,
	} {
		server.Handle(pattern, c.installed(endpoint))
	}
}

func file(name string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		http.ServeFileFS(w, r, web, "web/"+name)
	})
}

// installed keeps an instance that was started with the wrong env from acting on another's tables.
func (c *console) installed(endpoint api.Endpoint) api.Endpoint {
	return func(r *http.Request) (any, error) {
		if _, err := state.ReadInstallation(r.Context(), c.DB, c.Env); err != nil {
			return nil, api.Errorf(http.StatusServiceUnavailable, "%w", err)
		}
		return endpoint(r)
	}
}
