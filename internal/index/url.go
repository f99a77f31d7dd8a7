package index

import (
	"context"

	"tidelta/internal/event"
	"tidelta/internal/index/dependents"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// URL has a document for each language and keyword. Its ids are those of SEOURLKEYWORD, and of the
// rows that share a text, only the one that wins it has a document.
const URL event.Kind = "url"

// notInURLs are the changes to an entry that no page's texts can show.
var notInURLs = []string{"inventory", "offer", "offerprice", "listprice", "catentryattr", "massoccece", "atchrel"}

var urlType = Type{
	Kind: URL, Noun: "URL keyword", Format: 1, Size: Medium,
	scope: perLanguage, read: readURLs, tally: shop.TallyURLs, talliesAllLanguages: true,
	Needs: changes.Needs{Links: "url/unrecorded"},
	Dependents: []dependents.Step{
		{When: dependents.Reported, Relation: "url/of_keywords", Kind: URL, Action: event.Build},
	},
	// An entry or category that comes or goes can take a keyword from another, or leave it to one. So its keywords
	// get an Update, which widens in turn. A delta row does not say what changed, so the steps are coalesced, and a
	// burst of price changes rebuilds each URL only once.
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

func readURLs(ctx context.Context, snap *sql.Snapshot, stores []transforms.Store, ids []int64, _ Options) (func(*writer) error, error) {
	rows, err := shop.ReadURLs(ctx, snap, stores, ids)
	if err != nil {
		return nil, err
	}
	all := transforms.NewURLs(rows)
	return func(w *writer) error {
		urls := all.In(w.store)
		for _, id := range ids {
			for position, view := range w.views {
				document, err := urls.Document(view, id)
				if err := emitWhole(w, position, id, document, err); err != nil {
					return err
				}
			}
		}
		return nil
	}, nil
}
