package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/internal/web/api"
	"tidelta/internal/web/query"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

type storefront struct {
	choice
	Languages       []choice `json:"languages"`
	Catalogs        []choice `json:"catalogs"`
	DefaultLanguage int64    `json:"default_language,string"`
	DefaultCatalog  int64    `json:"default_catalog,string"`
}

type choice struct {
	ID   int64  `json:"id,string"`
	Name string `json:"name"`
}

func (c *console) shopStores(r *http.Request) (any, error) {
	return c.storefronts.get(r.Context(), func(ctx context.Context) (fronts []storefront, err error) {
		err = c.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) error {
			stores, err := c.Builder.Stores(ctx, snap)
			fronts = make([]storefront, len(stores))
			for i := 0; err == nil && i < len(stores); i++ {
				fronts[i], err = readStorefront(ctx, snap, stores[i])
			}
			return err
		})
		return fronts, err
	})
}

func readStorefront(ctx context.Context, snap *sql.Snapshot, store transforms.Store) (storefront, error) {
	front := storefront{
		choice: choice{store.ID, store.Identifier}, Languages: []choice{}, Catalogs: []choice{},
		DefaultLanguage: store.DefaultLanguage, DefaultCatalog: store.DefaultCatalog,
	}
	for _, language := range store.Languages {
		front.Languages = append(front.Languages, choice{language.ID, language.Locale})
	}
	var catalogs []int64
	for _, catalog := range store.Catalogs {
		catalogs = append(catalogs, catalog.ID)
	}
	titles, err := shop.Titles(ctx, snap, index.Catalog, catalogs, store.DefaultLanguage)
	for _, catalog := range store.Catalogs {
		front.Catalogs = append(front.Catalogs, choice{catalog.ID, cmp.Or(titles[catalog.ID], catalog.Identifier)})
	}
	return front, err
}

func asShopper[T any](call func(context.Context, url.Values) (T, error)) api.Endpoint {
	return func(r *http.Request) (any, error) {
		reply, err := call(r.Context(), r.URL.Query())
		return reply, shopperError(err)
	}
}

func shopperError(err error) error {
	if refusal, ok := errors.AsType[*query.Refusal](err); ok {
		return api.Errorf(refusal.Status, "%w", err)
	}
	if search.IsMissing(err) {
		return api.Errorf(http.StatusServiceUnavailable, "an index of this store is missing: %w", err)
	}
	return err
}
