package index

import (
	"context"

	"tidelta/internal/event"
	"tidelta/internal/index/dependents"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// URL is the kind of index with a document for each language and SEO keyword. Its ids are SEOURLKEYWORD ids. Keywords with equal
// text get one document.
const URL event.Kind = "url"

// notInURLs lists the entry tables that URL documents do not use.
var notInURLs = []string{"inventory", "offer", "offerprice", "listprice", "catentryattr", "massoccece", "atchrel"}

var urlType = Type{
	Kind: URL, Noun: "URL keyword", Format: 1, Size: Medium,
	scope: perLanguage, read: readURLs, tally: shop.TallyURLs, talliesAllLanguages: true,
	Needs: changes.Needs{Links: "url/unrecorded"},
	Dependents: []dependents.Step{
		{When: dependents.Reported, Relation: "url/of_keywords", Kind: URL, Action: event.Build},
	},
	// If several keywords have the same text, only one gets a document. Adding or deleting an entry or category can change
	// which keyword that is. So these steps use event.Update, which also rebuilds the other keywords with that text.
	// Coalesced is set so that a burst of price changes rebuilds each URL only once.
	Follows: map[event.Kind][]dependents.Step{
		Product: {
			{When: dependents.Reported, Unless: notInURLs, Relation: "url/of_entries", Kind: URL, Action: event.Update, Coalesced: true},
		},
		Category: {
			{When: dependents.Widening, Relation: "url/of_categories", Kind: URL, Action: event.Update, Coalesced: true},
			{When: dependents.Widening, Relation: "url/of_placed_entries", Kind: URL, Action: event.Build, Coalesced: true},
			{When: dependents.Reported, Unless: []string{"catgrpdesc"}, Relation: "url/of_parent_categories", Kind: URL, Action: event.Build, Coalesced: true},
		},
	},
	Stages: []Stage{
		{"Page Stage 1", "Page Document", []string{"url/static_pages"}},
		{"URL Stage 1c", "Redirects", []string{"url/redirects"}},
		{"URL Stage 1b", "Page Definitions", []string{"url/page_"}},
		{"URL Stage 1a", "URL Keywords", []string{"url/", "shared/seo_keywords"}},
	},
}

func readURLs(ctx context.Context, r request) (writeFunc, error) {
	rows, err := shop.ReadURLs(ctx, r.snap, r.stores, r.ids)
	if err != nil {
		return nil, err
	}
	all := transforms.NewURLs(rows)
	return func(w *writer) error {
		urls := all.In(w.store)
		return emitWhole(w, func(position int, id int64) (*transforms.URLDocument, error) {
			return urls.Document(w.views[position], id)
		})
	}, nil
}
