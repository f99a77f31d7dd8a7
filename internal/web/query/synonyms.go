package query

import (
	"maps"
	"slices"
	"strings"

	"tidelta/internal/index"
)

const (
	maxAssociations = 500 // the most that one search reads; those that share most words with it come first
	maxSynonymWords = 32  // the most that they may add to a search
)

type synonymDocument struct {
	Type       string   `json:"type"`
	Terms      []string `json:"terms"`
	Associated []string `json:"associated"`
}

func (sc *scope) findSynonyms(t shopperText, found *[]synonymDocument) question {
	words := []string{t.typed}
	for _, word := range t.words {
		words = append(words, otherNumbers(word, sc.textLanguages[0])...)
	}
	return sc.question(index.Synonym, object{
		"query":   object{"bool": object{"filter": sc.inLanguage(), "must": object{"match": object{"terms.text": strings.Join(words, " ")}}}},
		"_source": []string{"type", "terms", "associated"}, "size": maxAssociations,
	}, into(found))
}

// meaning is a shopper's text under the shop's search term associations.
type meaning struct {
	shopperText
	parts       []part // an entry must have each
	landingPage string
	widened     bool // some part has synonyms
	replaced    bool // some words are not searched for themselves
}

// part is a word or, if an association names several together, those words.
type part struct {
	words    []string // none if they are replaced
	synonyms [][]string
}

func key(words []string) string { return fold(strings.Join(words, " ")) }

// expand applies, from left to right, the associations of the longest term that the words begin with.
func expand(t shopperText, associations []synonymDocument, language string) meaning {
	m, byTerm := meaning{shopperText: t}, map[string][]synonymDocument{}
	for _, a := range associations {
		for _, term := range a.Terms {
			switch term := key(splitWords(term)); {
			case a.Type != "landing":
				byTerm[term] = append(byTerm[term], a)
			case term == key(t.words) && m.landingPage == "" && len(a.Associated) > 0:
				m.landingPage = a.Associated[0]
			}
		}
	}
	addOtherNumbers(byTerm, language)
	room := maxSynonymWords
	for rest := t.words; len(rest) > 0; {
		length := 1
		for n := 2; n <= len(rest) && len(byTerm) > 0; n++ {
			if byTerm[key(rest[:n])] != nil {
				length = n
			}
		}
		p := newPart(rest[:length], byTerm[key(rest[:length])], &room)
		if len(p.synonyms) == 0 {
			p, length = part{words: rest[:1]}, 1
		}
		m.parts, rest = append(m.parts, p), rest[length:]
		m.widened, m.replaced = m.widened || len(p.synonyms) > 0, m.replaced || len(p.words) == 0
	}
	return m
}

// addOtherNumbers adds the plural or singular of each term. It lets the associations of "cagoule" hold for "cagoules" too,
// unless that has its own.
func addOtherNumbers(byTerm map[string][]synonymDocument, language string) {
	for _, term := range slices.Sorted(maps.Keys(byTerm)) {
		last := strings.LastIndexByte(term, ' ') + 1
		for _, other := range otherNumbers(term[last:], language) {
			if byTerm[term[:last]+other] == nil {
				byTerm[term[:last]+other] = byTerm[term]
			}
		}
	}
}

func newPart(words []string, associations []synonymDocument, room *int) part {
	p, seen, replaced, kept := part{words: words}, []string{key(words)}, false, false
	for _, a := range associations {
		others := a.Associated
		if a.Type == "synonyms" {
			others = slices.Concat(a.Terms, a.Associated)
		}
		for _, other := range others {
			synonym := splitWords(other)
			if a.Type == "instead" && len(synonym) > 0 {
				replaced, kept = true, kept || key(synonym) == key(words)
			}
			if count := countWords(synonym); count > 0 && count <= *room && !slices.Contains(seen, key(synonym)) {
				p.synonyms, seen, *room = append(p.synonyms, synonym), append(seen, key(synonym)), *room-count
			}
		}
	}
	if replaced && !kept {
		p.words = nil
	}
	return p
}
