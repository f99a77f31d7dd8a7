package transforms

import (
	"cmp"
	"slices"
	"strings"
)

// ListingText is the searchable text of a product family in one language.
type ListingText struct {
	Name string `json:"name,omitempty"`
	// Summary is a list of distinct words. They come from the short description, keywords, brand, searchable attribute
	// values and category names, and from the items' names, short descriptions and keywords.
	Summary string `json:"summary,omitempty"`
	Details string `json:"details,omitempty"` // the long description, and the entry's part numbers
}

// textLanguage returns the language code from a language's locale, such as "de" for de_DE. With no locale it returns "und".
func (s *Store) textLanguage(id int64) string {
	code := s.locales[id]
	if end := strings.IndexFunc(code, func(r rune) bool { return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') }); end >= 0 {
		code = code[:end]
	}
	return cmp.Or(strings.ToLower(code), "und")
}

// TextLanguages lists language codes such as "de": first the code of v.Language, then those of its fallback languages.
func (v View) TextLanguages() (codes []string) {
	for _, id := range v.tried {
		if code := v.Store.textLanguage(id); !slices.Contains(codes, code) {
			codes = append(codes, code)
		}
	}
	return codes
}

type writtenText struct {
	EntryText
	language int64
}

// The written method returns the sources of an entry's text, each with its language. The store's override in v.Language
// comes first, then the entry's description, which may be in a fallback language.
func (p *Products) written(v View, e *Entry) []writtenText {
	texts := []writtenText{{e.overridden(v.Store, v.Language.ID), v.Language.ID}}
	if row, found := p.descriptions.find(v, e.ID); found {
		texts = append(texts, writtenText{e.overridden(v.Store, row.Language).or(row.EntryText), row.Language})
	}
	return texts
}

// The column function returns the first non-NULL value that the getter finds in texts, and the language of that value.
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

// listingText groups a family's text by the language that it is written in. Text from a fallback language is then analysed
// with that language's stemmer.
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
