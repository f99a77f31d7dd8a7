package explain

import (
	"fmt"
	"slices"

	"tidelta/internal/words"
)

// Outcome says whether shoppers see an entry in a Place.
type Outcome string

const (
	Shown    Outcome = "live"
	Unpriced Outcome = "unpriced" // the entry is shown without a price
	NotShown Outcome = "hidden"
)

// Place is a group of stores, languages or catalogs in which the entry has the same Outcome for the same reasons.
type Place struct {
	Where   string  `json:"where"`
	Outcome Outcome `json:"outcome"`
	Why     Reasons `json:"why"`
}

func (p Place) isLike(other Place) bool {
	return p.Outcome == other.Outcome && slices.EqualFunc(p.Why, other.Why, func(a, b Reason) bool { return a.Text == b.Text })
}

// The settled function returns the verdict for an entry whose indexed documents agree with the database.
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
				at = len(places)
				places = append(places, place)
				wheres = append(wheres, nil)
			}
			wheres[at] = append(wheres[at], place.Where)
			places[at].Where = words.FirstFew(wheres[at], maxNamed)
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

// The places method lists where the store shows or hides the entry. Usually it covers only the default catalog.
// Another catalog is listed if it shows the entry while the default catalog does not, or if the store has no default catalog.
func (s Store) places() (places []Place) {
	if why := s.Reasons.having(OffStorePath, NoViews); len(why) > 0 {
		return []Place{{s.Identifier, NotShown, why}}
	}
	var catalogs []int64
	for _, d := range s.Documents {
		if !slices.Contains(catalogs, d.Catalog) {
			catalogs = append(catalogs, d.Catalog)
		}
	}
	shownByDefault := slices.ContainsFunc(s.Documents, func(d Document) bool { return d.DefaultCatalog && d.Searchable })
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

func languagePlaces(where string, documents []Document) []Place {
	places := make([]Place, len(documents))
	for i, d := range documents {
		places[i] = Place{fmt.Sprintf("%s (%s)", where, d.Locale), Shown, d.Reasons.having(NoValidOffer)}
		if !d.Searchable {
			places[i].Outcome, places[i].Why = NotShown, append(d.hiding(), d.Reasons.having(OutOfRange)...)
		} else if len(places[i].Why) > 0 {
			places[i].Outcome = Unpriced
		}
	}
	if !slices.ContainsFunc(places, func(p Place) bool { return !p.isLike(places[0]) }) {
		return []Place{{where, places[0].Outcome, places[0].Why}}
	}
	return places
}

func (d Document) hiding() Reasons {
	return d.Reasons.having(NoCategory, NotInMenu, Unpublished, OutOfDates)
}

func (d Document) catalogWords() string {
	if d.DefaultCatalog {
		return "the default catalog “" + d.CatalogName + "”"
	}
	return "the catalog “" + d.CatalogName + "”"
}

// Hiding returns the reasons why the document d is hidden from all shoppers, regardless of their contract.
func (e CatalogEntry) Hiding(s Store, d Document) Reasons {
	return slices.Concat(e.Reasons.having(Deleted, MarkedForDelete), s.Reasons.having(OffStorePath), d.hiding())
}
