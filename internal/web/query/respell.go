package query

import (
	"strings"
	"unicode"

	"tidelta/internal/search"
)

const (
	// maxCuts limits how many splits of a word into two words one search tries. Each split adds several clauses to the query.
	maxCuts = 30
	// shortestPart is the fewest letters that each half of a split compound word may have. Shorter halves would match by chance.
	shortestPart = 3
	// respeltScore is the relevance score of a respelt match. It beats a match with a typo, since all the letters are right.
	respeltScore = 6
)

// The respellings type builds queries for other spellings of the shopper's words. It is used when a search finds nothing as typed.
type respellings struct {
	*scope
	parts []part
	cuts  int // how many splits of a word have been tried so far
}

// The of method returns a query for each alternative spelling of r.parts[at].
func (r *respellings) of(at int) (ways []object) {
	word := r.word(at)
	if word == "" {
		return nil
	}
	var spellings []string
	switch scriptOfWord(word) {
	case hiragana:
		spellings = []string{inKatakana(word)}
	case spaced:
		// Joining neighbours lets "head lamp" find "headlamp".
		if before := r.word(at - 1); before != "" {
			spellings = append(spellings, before+word)
		}
		if after := r.word(at + 1); after != "" {
			spellings = append(spellings, word+after)
		}
		ways = r.asTwoWords([]rune(word))
	}
	for _, spelling := range spellings {
		ways = append(ways, scored(hasAll(spelling, r.textFields("name", "summary")), respeltScore))
	}
	return ways
}

func (r *respellings) word(at int) string {
	if at < 0 || at >= len(r.parts) || len(r.parts[at].words) != 1 {
		return ""
	}
	return r.parts[at].words[0]
}

func (r *respellings) asTwoWords(word []rune) (ways []object) {
	language := r.textLanguages[0]
	for cut := 1; cut < len(word) && r.cuts < maxCuts; cut++ {
		if unicode.IsDigit(word[cut-1]) && unicode.IsDigit(word[cut]) {
			continue
		}
		r.cuts++
		head, tail := string(word[:cut]), string(word[cut:])
		// Splitting lets "tshirt" find "T-shirt", and "65l" find "65 l".
		ways = append(ways, scored(object{"multi_match": object{"query": head + " " + tail, "fields": r.textFields("name"), "type": "phrase"}}, respeltScore))
		// Splitting a compound lets "Kinderjacke" find a "Regenjacke" in the category "Kinder".
		if search.HasCompounds(language) && min(cut, len(word)-cut) >= shortestPart {
			ways = append(ways, scored(all(
				hasAll(head, fieldsIn(language, []string{"name", "name.parts", "summary"})),
				hasAll(tail, fieldsIn(language, []string{"name", "name.endings"})),
			), respeltScore))
		}
	}
	return ways
}

func hasAll(words string, fields []string) object {
	return object{"multi_match": object{"query": words, "fields": fields, "operator": "and"}}
}

func inKatakana(word string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'ぁ' && r <= 'ゖ' {
			return r + 'ァ' - 'ぁ'
		}
		return r
	}, word)
}
