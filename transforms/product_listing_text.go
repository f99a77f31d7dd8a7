package transforms

import (
	"cmp"
	"strings"
)

// ListingText is the searchable text of a product family in one language.
type ListingText struct {
	Name string `json:"name,omitempty"`
	// Summary has the distinct words of short descriptions, keywords, brands, searchable values, category names and item names.
	Summary string `json:"summary,omitempty"`
	Details string `json:"details,omitempty"` // the long description, and the entry's part numbers
}

// textLanguage returns a language's code, such as "de" for the locale de_DE, or "und" if it has no locale.
func (s *Store) textLanguage(id int64) string {
	code := s.locales[id]
	if end := strings.IndexFunc(code, func(r rune) bool { return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') }); end >= 0 {
		code = code[:end]
	}
	return cmp.Or(strings.ToLower(code), "und")
}

// TextLanguages returns the language codes, such as "de", of v.Language and then of its fallback languages.
func (v View) TextLanguages() (codes []string) {
	for _, id := range v.tried {
		codes = AppendNew(codes, v.Store.textLanguage(id))
	}
	return codes
}

type writtenText struct {
	EntryText
	language int64
}

// The written method returns an entry's texts, best first: the store's override in v.Language, then the entry's description.
func (p *Products) written(v View, e *Entry) []writtenText {
	texts := []writtenText{{e.overridden(v.Store, v.Language.ID), v.Language.ID}}
	if row, found := p.descriptions.find(v, e.ID); found {
		texts = append(texts, writtenText{e.overridden(v.Store, row.Language).or(row.EntryText), row.Language})
	}
	return texts
}

// column returns the first non-NULL value of a column, with its language.
func column(texts []writtenText, of func(EntryText) *string) (language int64, text string) {
	for _, t := range texts {
		if value := of(t.EntryText); value != nil {
			return t.language, *value
		}
	}
	return 0, ""
}

func nameOf(t EntryText) *string    { return t.Name }
func shortOf(t EntryText) *string   { return t.Short }
func longOf(t EntryText) *string    { return t.Long }
func keywordOf(t EntryText) *string { return t.Keyword }

type textByLanguage struct {
	store  *Store
	pieces map[string][]string
}

func (t textByLanguage) add(language int64, text string) {
	if strings.TrimSpace(text) != "" {
		code := t.store.textLanguage(language)
		t.pieces[code] = append(t.pieces[code], text)
	}
}

// listingText groups a family's texts by their actual language, so that a text in a fallback language gets the right stemmer.
func (p *Products) listingText(v View, e *Entry, items []*Entry, categories []int64, attributes map[int64]ProductAttribute) map[string]ListingText {
	gather := func() textByLanguage { return textByLanguage{v.Store, map[string][]string{}} }
	name, summary, details := gather(), gather(), gather()
	own := p.written(v, e)
	if product := p.ParentProduct(v.Store, e); product != nil {
		own = append(own, p.written(v, product)...)
	}
	name.add(column(own, nameOf))
	details.add(v.Language.ID, strings.Join(e.partNumbers(), " "))
	details.add(column(own, longOf))

	summary.add(column(own, shortOf))
	summary.add(column(own, keywordOf))
	summary.add(v.Language.ID, e.Manufacturer)
	for _, item := range items {
		texts := p.written(v, item)
		summary.add(column(texts, nameOf))
		summary.add(column(texts, shortOf))
		summary.add(column(texts, keywordOf))
		summary.add(v.Language.ID, item.Manufacturer)
	}
	for _, id := range categories {
		if row := p.Hierarchy.descriptions.in(v, id); row.Published {
			summary.add(row.Language, row.Name)
		}
	}
	for id, attribute := range attributes {
		if orZero(p.dictionary.attributes[id].Searchable) {
			for _, value := range attribute.Value {
				summary.add(p.dictionary.valueDescriptions.in(v, value.ID).Language, value.Raw)
			}
		}
	}

	byLanguage := map[string]ListingText{}
	for _, code := range v.TextLanguages() {
		words := sortedSet(strings.Fields(strings.Join(sortedSet(summary.pieces[code]), " ")))
		text := ListingText{strings.Join(name.pieces[code], " "), strings.Join(words, " "), strings.Join(details.pieces[code], " ")}
		if text != (ListingText{}) {
			byLanguage[code] = text
		}
	}
	return byLanguage
}
