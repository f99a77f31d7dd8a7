// Package console is the web page at an instance's root, and the endpoints that only that page calls.
//
//	overview.go  shared.go  the data that every open tab polls, read once for all tabs
//	lookup.go               whether an entry is live, from package explain
//	shop.go  absence.go     the shopper's view, from the Query API
//	actions.go              what the buttons do
//	web/                    the page, served with no build step; start at main.js
//
// To save screenshots, run `go test ./internal/testing/e2e/console` with -screenshots DIR.
// To update docs/console.png, run it with -run Picture -picture.
package console

import (
	"embed"
	"io/fs"
	"net/http"
	"time"

	"tidelta/internal/web/api"
	"tidelta/internal/web/query"
)

//go:embed web
var web embed.FS

// policy is the Content Security Policy. It forbids inline scripts, inline styles and innerHTML, so dom.js creates the elements.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

type console struct {
	*api.Endpoints
	shop *query.Service

	overviews   shared[overview]
	storefronts shared[[]storefront]
	plots       map[string]*plotWindow
}

// Mount adds the console's routes to the server. The page also needs the admin API, to read a run's report and to cancel a run.
func Mount(server *api.Server, endpoints *api.Endpoints) {
	c := &console{Endpoints: endpoints, shop: query.New(endpoints.Engine, endpoints.Env)}
	c.plots = map[string]*plotWindow{"5m": {length: 5 * time.Minute}, "1h": {length: time.Hour}, "24h": {length: 24 * time.Hour}}
	server.Handle("GET /{$}", file("index.html"))
	files, _ := fs.ReadDir(web, "web") // go:embed guarantees the folder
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
