// Package console is the web page at an instance's root, and the endpoints that only it calls.
//
//	overview.go  shared.go   what every open tab polls, read once for all of them
//	lookup.go                is this entry live? The answer is explain's
//	shop.go  absence.go      the shopper's view. The answers are the Query API's
//	actions.go               what its buttons do
//	web/                     the page, served as it is written; main.js is the place to start
package console

import (
	"embed"
	"io/fs"
	"net/http"

	"tidelta/internal/web/api"
	"tidelta/internal/web/query"
)

//go:embed web
var web embed.FS

// policy allows the page its own files and nothing else. With no trusted types, the browser
// also refuses any script that would parse a string as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

type console struct {
	*api.Inspect
	shop *query.Service

	overviews   shared[overview]
	storefronts shared[[]storefront]
	plots       map[string]*plotWindow
}

// Mount serves the console. For a run's report and to cancel one, the page calls api.Ingest.
func Mount(server *api.Server, inspect *api.Inspect) {
	c := &console{Inspect: inspect, shop: query.New(inspect.Engine, inspect.Env), plots: plotWindows()}
	server.Handle("GET /{$}", file("index.html"))
	files, _ := fs.ReadDir(web, "web") // the compiler has checked that it is there
	for _, f := range files {
		if f.Name() != "index.html" {
			server.Handle("GET /console/"+f.Name(), file(f.Name()))
		}
	}
	for pattern, endpoint := range map[string]api.Endpoint{
		"GET /console/overview":        c.overview,
		"GET /console/latency":         c.latency,
		"GET /console/lookup":          c.lookUp,
		"GET /console/suggest":         c.suggest,
		"GET /console/shop/stores":     c.shopStores,
		"GET /console/shop/products":   asShopper(c.shop.Products),
		"GET /console/shop/categories": asShopper(c.shop.Categories),
		"GET /console/shop/contracts":  asShopper(c.shop.Contracts),
		"GET /console/shop/absence":    c.absences,
		"POST /console/release":        c.release,
		"POST /console/rebuild":        c.rebuild,
		"POST /console/retry":          c.retry,
	} {
		server.Handle(pattern, c.Installed(endpoint))
	}
}

func file(name string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		http.ServeFileFS(w, r, web, "web/"+name)
	})
}
