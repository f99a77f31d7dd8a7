package query

import (
	"maps"
	"slices"
	"strings"

	"tidelta/internal/index"
)

const (
	maxAssociations = 500 // bounds the synonym documents that one search reads
	maxSynonymWords = 32  // adding more synonym words than this could exceed the engine's limit on clauses
)

type synonymDocument struct {
	Type       string   `json:"type"`
	Terms      []string `json:"terms"`
	Associated []string `json:"associated"`
}

func (sc *scope) findSynonyms(t shopperText, found *[]synonymDocument) question {
	words := []string{t.typed}
	for _, word := range t.words {
		words = append(words, pluralsAndSingulars(word, sc.textLanguages[0])...)
	}
	return sc.question(index.Synonym, object{
		"query":   object{"bool": object{"filter": sc.inLanguage(), "must": object{"match": object{"terms.text": strings.Join(words, " ")}}}},
		"_source": []string{"type", "terms", "associated"}, "size": maxAssociations,
	}, into(found))
}

// An expansion is a shopper's search text after the shop's synonyms and replacements have been applied.
type expansion struct {
	shopperText
	parts       []part // a search finds an entry only if the entry matches every part
	landingPage string
	widened     bool // at least one of the parts has synonyms
	replaced    bool // a synonym rule of the type "instead" has replaced some of the shopper's words
}

// A part is one word of the shopper's search text, or a phrase in that text that has synonyms.
type part struct {
	words    []string // nil if the synonyms replace the words
	synonyms [][]string
}

func termKey(words []string) string { return fold(strings.Join(words, " ")) }

// Split the search text into parts, from left to right. Each part is the longest phrase that has synonyms, or else one word.
func expand(t shopperText, associations []synonymDocument, language string) expansion {
	m, byTerm := expansion{shopperText: t}, map[string][]synonymDocument{}
	for _, a := range associations {
		for _, term := range a.Terms {
			switch term := termKey(splitWords(term)); {
			case a.Type != "landing":
				byTerm[term] = append(byTerm[term], a)
			case term == termKey(t.words) && m.landingPage == "" && len(a.Associated) > 0:
				m.landingPage = a.Associated[0]
			}
		}
	}
	addPlurals(byTerm, language)
	room := maxSynonymWords
	for rest := t.words; len(rest) > 0; {
		length := 1
		for n := 2; n <= len(rest) && len(byTerm) > 0; n++ {
			if byTerm[termKey(rest[:n])] != nil {
				length = n
			}
		}
		p := newPart(rest[:length], byTerm[termKey(rest[:length])], &room)
		if len(p.synonyms) == 0 {
			p, length = part{words: rest[:1]}, 1
		}
		m.parts = append(m.parts, p)
		rest = rest[length:]
		m.widened, m.replaced = m.widened || len(p.synonyms) > 0, m.replaced || len(p.words) == 0
	}
	return m
}

// addPlurals copies a term's synonyms to its plural or singular, so that "cagoules" gets the synonyms of "cagoule".
// A plural or singular that already has synonyms is left alone.
func addPlurals(byTerm map[string][]synonymDocument, language string) {
	for _, term := range slices.Sorted(maps.Keys(byTerm)) {
		last := strings.LastIndexByte(term, ' ') + 1
		for _, other := range pluralsAndSingulars(term[last:], language) {
			if byTerm[term[:last]+other] == nil {
				byTerm[term[:last]+other] = byTerm[term]
			}
		}
	}
}

// newPart collects the synonyms of a word or phrase. *room is how many more words may be added to the search, and newPart
// subtracts the words that it adds.
func newPart(words []string, associations []synonymDocument, room *int) part {
	p, seen, replaced, kept := part{words: words}, []string{termKey(words)}, false, false
	for _, a := range associations {
		others := a.Associated
		if a.Type == "synonyms" {
			others = slices.Concat(a.Terms, a.Associated)
		}
		for _, other := range others {
			synonym := splitWords(other)
			if a.Type == "instead" && len(synonym) > 0 {
				replaced, kept = true, kept || termKey(synonym) == termKey(words)
			}
			if count := countWords(synonym); count > 0 && count <= *room && !slices.Contains(seen, termKey(synonym)) {
				p.synonyms = append(p.synonyms, synonym)
				seen = append(seen, termKey(synonym))
				*room -= count
			}
		}
	}
	if replaced && !kept {
		p.words = nil
	}
	return p
}
