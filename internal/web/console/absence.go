package console

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"tidelta/internal/control/verify"
	"tidelta/internal/index"
	"tidelta/internal/inspect/explain"
	"tidelta/internal/web/api"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// absence explains why an entry is missing from the results of a search.
type absence struct {
	shop.Match
	Type     string           `json:"type"`
	Place    int              `json:"place"` // position in the results; 0 if the entry is not found
	Headline string           `json:"headline"`
	Because  []explain.Reason `json:"because"`
}

// absences explains why the entries named by the URL parameter "why" are missing from a search. The other parameters describe
// the search.
func (c *console) absences(r *http.Request) (any, error) {
	for _, name := range []string{"storeId", "langId", "catalogId"} {
		if len(r.URL.Query()[name]) != 1 {
			return nil, api.Errorf(http.StatusBadRequest, "give %s once", name)
		}
	}
	report, err := c.Explain(r, "why")
	answers := make([]absence, len(report.Entries))
	for i := 0; err == nil && i < len(answers); i++ {
		answers[i], err = c.absence(r, report.Entries[i])
	}
	return answers, shopperError(err)
}

func (c *console) absence(r *http.Request, entry explain.CatalogEntry) (absence, error) {
	values := r.URL.Query()
	a := absence{Match: entry.Match, Type: entry.Type, Because: []explain.Reason{}}
	documents := entry.Stores[0].Documents
	at := slices.IndexFunc(documents, func(d explain.Document) bool {
		return fmt.Sprint(d.Language) == values.Get("langId") && fmt.Sprint(d.Catalog) == values.Get("catalogId")
	})
	if at < 0 {
		return a, api.Errorf(http.StatusBadRequest, "the store has no such language or catalog")
	}
	d := documents[at]
	hiding := entry.Hiding(entry.Stores[0], d)
	family := cmp.Or(d.ListedAs, entry.ID)
	standing, err := c.shop.Standing(r.Context(), values, strconv.FormatInt(family, 10))
	if err != nil {
		return a, err
	}

	entitled := transforms.Verdict{Allowed: true}
	if len(hiding) == 0 && d.Compared && d.Problem != verify.Missing {
		values.Set("id", strconv.FormatInt(entry.ID, 10))
		categoryName := func(id int64) string {
			titles, _ := shop.Titles(r.Context(), c.DB, index.Category, []int64{id}, d.Language) // on an error, the id is shown
			return titles[id]
		}
		entitled, err = c.shop.Entitled(r.Context(), values, categoryName)
		if err != nil {
			return a, err
		}
	}

	// An item that is hidden, or excluded by the contract, is absent even if its product is in the results.
	switch hidden := len(hiding) > 0; {
	case standing.Place > 0 && (family == entry.ID || !hidden && entitled.Allowed):
		a.Place, a.Headline = standing.Place, standing.Words()
		if family != entry.ID {
			a.Headline = "a listing has one row for a product and its items, and its product's is here: " + a.Headline
		} else if !entitled.Allowed {
			a.Headline = "this contract leaves out the product itself, and one of its items has its row: " + a.Headline
		}
	case hidden:
		a.Headline, a.Because = "the database hides it from this shopper", hiding
	case !entitled.Allowed:
		a.Headline, a.Because = "this contract leaves it out", []explain.Reason{{Text: entitled.Why}}
	case !standing.Unshown:
		a.Headline = "it is live, and this search or these choices leave it out"
		for _, cause := range standing.Causes {
			a.Because = append(a.Because, explain.Reason{Text: cause})
		}
	case entry.Verdict.Settled():
		a.Headline = "this contract leaves out its product, or all of its items"
	default:
		a.Headline = "search does not have it as the database does"
	}
	if !entry.Verdict.Settled() {
		a.Because = slices.Concat(a.Because, []explain.Reason{{Text: entry.Verdict.Headline}}, entry.Verdict.Because)
	}
	return a, nil
}
