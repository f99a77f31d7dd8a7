package transforms

import (
	"cmp"
	"slices"
	"strings"
)

// ListingText has the words in one language by which a search finds a family.
type ListingText struct {
	Name string `json:"name,omitempty"`
	// Summary has each word once, from the short description, the keywords, the brand, the
	// searchable values, the categories' names, and the items' names, short descriptions and keywords.
	Summary string `json:"summary,omitempty"`
	Details string `json:"details,omitempty"` // the long description, and the entry's part numbers
}

// textLanguage returns the first part of a language's locale, such as "de", or "und" if the locale is missing.
func (s *Store) textLanguage(id int64) string {
	code := s.locales[id]
	if end := strings.IndexFunc(code, func(r rune) bool { return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') }); end >= 0 {
		code = code[:end]
	}
	return cmp.Or(strings.ToLower(code), "und")
}

// TextLanguages lists the codes of the view's language and then of its fallback languages.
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

// written lists an entry's overrides and description, highest priority first, each with its language.
func (p *Products) written(v View, e *Entry) []writtenText {
	texts := []writtenText{{e.overridden(v.Store, v.Language.ID), v.Language.ID}}
	if row, found := p.descriptions.find(v, e.ID); found {
		texts = append(texts, writtenText{e.overridden(v.Store, row.Language).or(row.EntryText), row.Language})
	}
	return texts
}

// column returns the first non-NULL value of a column in texts, and its language.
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

// listingText groups a family's text by the language that it is written in, so that fallback text gets the right stemmer.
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
