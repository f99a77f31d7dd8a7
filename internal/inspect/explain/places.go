package explain

import (
	"fmt"
	"slices"
)

// Outcome is what a shopper gets in a Place.
type Outcome string

const (
	Shown    Outcome = "live"
	Unpriced Outcome = "unpriced" // shown, without a price
	NotShown Outcome = "hidden"
)

// Place is the stores, or the languages or catalogs of stores, that have one outcome for the same reasons.
type Place struct {
	Where   string   `json:"where"`
	Outcome Outcome  `json:"outcome"`
	Why     []Reason `json:"why"`
}

func (p Place) isLike(other Place) bool {
	return p.Outcome == other.Outcome && slices.EqualFunc(p.Why, other.Why, func(a, b Reason) bool { return a.Text == b.Text })
}

// settled gives the verdict for an entry whose documents equal the database.
func settled(entry CatalogEntry, searchable bool) Verdict {
	var places []Place
	var wheres [][]string
	for _, store := range entry.Stores {
		if store.unrelated && searchable {
			continue
		}
		for _, place := range store.places() {
			at := slices.IndexFunc(places, place.isLike)
			if at < 0 {
				at, places, wheres = len(places), append(places, place), append(wheres, nil)
			}
			wheres[at] = append(wheres[at], place.Where)
			places[at].Where = few(wheres[at])
		}
	}
	switch {
	case !searchable:
		return Verdict{State: Hidden, Headline: "search is up to date, and shoppers do not see it", Places: places}
	case slices.ContainsFunc(places, func(p Place) bool { return p.Outcome == NotShown }):
		return Verdict{State: PartlyLive, Headline: "search is up to date, but shoppers do not see it everywhere", Places: places}
	case slices.ContainsFunc(places, func(p Place) bool { return p.Outcome == Unpriced }):
		return Verdict{State: PartlyLive, Headline: "search is up to date, but not every shopper sees a price", Places: places}
	}
	return Verdict{State: Live, Headline: "shoppers find what the database holds", Places: places}
}

// places says where in the store the thing is shown. It judges by the default catalog, which is what a shopper sees
// unless a storefront asks for another. Other catalogs are named only if they show it and the default one does not.
func (s Store) places() (places []Place) {
	if why := having(s.Reasons, OffStorePath, NoViews); len(why) > 0 {
		return []Place{{s.Identifier, NotShown, why}}
	}
	var catalogs []int64
	shownByDefault := false
	for _, d := range s.Documents {
		if shownByDefault = shownByDefault || d.DefaultCatalog && d.Searchable; !slices.Contains(catalogs, d.Catalog) {
			catalogs = append(catalogs, d.Catalog)
		}
	}
	hasDefault := slices.ContainsFunc(s.Documents, func(d Document) bool { return d.DefaultCatalog })
	for _, catalog := range catalogs {
		documents := slices.DeleteFunc(slices.Clone(s.Documents), func(d Document) bool { return d.Catalog != catalog })
		switch {
		case documents[0].DefaultCatalog:
			places = append(languagePlaces(s.Identifier, documents), places...)
		case !hasDefault || !shownByDefault && slices.ContainsFunc(documents, func(d Document) bool { return d.Searchable }):
			places = append(places, languagePlaces(s.Identifier+" under “"+documents[0].CatalogName+"”", documents)...)
		}
	}
	return places
}

// languagePlaces makes one place of a catalog's documents, or one for each language if their outcomes differ.
func languagePlaces(where string, documents []Document) []Place {
	places := make([]Place, len(documents))
	for i, d := range documents {
		places[i] = Place{fmt.Sprintf("%s (%s)", where, d.Locale), Shown, d.having(NoValidOffer)}
		if !d.Searchable {
			places[i].Outcome, places[i].Why = NotShown, append(d.hiding(), d.having(OutOfRange)...)
		} else if len(places[i].Why) > 0 {
			places[i].Outcome = Unpriced
		}
	}
	if !slices.ContainsFunc(places, func(p Place) bool { return !p.isLike(places[0]) }) {
		return []Place{{where, places[0].Outcome, places[0].Why}}
	}
	return places
}

func (d Document) having(codes ...Code) []Reason { return having(d.Reasons, codes...) }

func (d Document) hiding() []Reason { return d.having(NoCategory, NotInMenu, Unpublished, OutOfDates) }

func (d Document) catalogWords() string {
	if d.DefaultCatalog {
		return "the default catalog “" + d.CatalogName + "”"
	}
	return "the catalog “" + d.CatalogName + "”"
}

// Hiding returns the reasons for which the database keeps one of the entry's documents from shoppers, whatever their contract.
func (e CatalogEntry) Hiding(s Store, d Document) []Reason {
	return slices.Concat(having(e.Reasons, Deleted, MarkedForDelete), having(s.Reasons, OffStorePath), d.hiding())
}
