package explain

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/goccy/go-json"

	"tidelta/internal/control/verify"
	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// URL is one of an entry's SEO keywords in one language.
type URL struct {
	ID       string `json:"id"`
	Keyword  string `json:"keyword"`
	Locale   string `json:"locale"`
	Active   bool   `json:"active"`
	Redirect string `json:"redirect,omitempty"`
	// LostTo names the entry, category or page that has the same keyword and takes precedence, if any.
	LostTo string `json:"lost_to,omitempty"`
	// Problem is empty if the index agrees with the database, or if the index was not read.
	Problem verify.Problem `json:"problem,omitempty"`
	Verdict string         `json:"verdict"` // the fields above, in words

	built index.Document
}

// readURLs builds the entry's URL documents for each store. URL.Keyword stays empty if the store does not serve the URL.
func (e *explainer) readURLs(ctx context.Context, snap *sql.Snapshot, f *facts) error {
	ids, err := shop.KeywordsOfEntry(ctx, snap, f.ID)
	if err != nil {
		return err
	}
	rows, err := shop.ReadURLs(ctx, snap, f.stores, ids)
	if err != nil {
		return err
	}
	batch, err := e.Builder.Read(ctx, snap, index.URL, f.stores, ids)
	if err != nil {
		return err
	}
	all := transforms.NewURLs(rows)
	f.urls = map[int64][]URL{}
	return batch.Each(func(d index.Document) error {
		store := &f.stores[slices.IndexFunc(f.stores, func(s transforms.Store) bool { return s.ID == d.Store })]
		views := e.Builder.Views(store)
		view := views[len(f.urls[d.Store])%len(views)]
		d.Body = bytes.Clone(d.Body)
		url := URL{ID: d.ID, Locale: view.Language.Locale, Active: string(valueAt(d.Body, "status")) == "1", built: d}
		_ = json.Unmarshal(valueAt(d.Body, "redirect"), &url.Redirect)
		if winner := all.In(store).Winner(view, d.Source); winner != nil {
			url.Keyword = winner.Keyword
			if winner.ID != d.Source {
				url.LostTo = fmt.Sprintf("%s %s (SEOURLKEYWORD %d)", winner.Token, winner.Value, winner.ID)
			}
		}
		f.urls[d.Store] = append(f.urls[d.Store], url)
		return nil
	})
}

// compareURLs returns the entry's URLs that the store serves, and any obsolete URLs that are still in the index.
func (e *explainer) compareURLs(ctx context.Context, f *facts, store int64) []URL {
	urls := append([]URL{}, f.urls[store]...)
	target := f.serving(index.URL, store)
	var stored []search.Stored
	if target != nil && len(urls) > 0 && len(e.aliased[target.Alias(e.Env)]) > 0 {
		var ids []string
		for _, url := range urls {
			ids = append(ids, url.ID)
		}
		stored, _ = e.getDocuments(ctx, target.Name, ids)
	}
	for i := range urls {
		url := &urls[i]
		switch {
		case i < len(stored):
			url.Problem = verify.Compare(url.built, stored[i].Source).Problem
			if url.Problem == verify.Extra {
				_ = json.Unmarshal(valueAt(stored[i].Source, "identifier.url"), &url.Keyword)
			}
		case target == nil && url.built.Body != nil:
			url.Problem = verify.Missing
		}
		url.Verdict = url.verdict()
	}
	return slices.DeleteFunc(urls, func(url URL) bool { return url.Keyword == "" && url.Problem == "" })
}

func (u URL) verdict() string {
	verdict := "inactive"
	switch {
	case u.Problem == verify.Extra && u.LostTo == "":
		verdict = "gone"
	case u.LostTo != "":
		verdict = "it leads to " + u.LostTo + ", which has the same keyword"
	case u.Redirect != "":
		verdict = "redirects to /" + u.Redirect
	case u.Active:
		verdict = "active"
	}
	return verdict + problemWords[u.Problem]
}
