package query

import (
	"slices"
	"strings"
	"unicode"

	"tidelta/internal/search"
)

// places are where a word can be found, and what it scores there. A word counts once, at its best place.
// The scores are fixed, because by the engine's own a rare word in a description outranks a common one in a name.
var places = []struct {
	// Both are fields of listing.text.<language>. Only a language of compound words has the second kind.
	fields, ofCompounds []string
	score               float64
}{
	{[]string{"name"}, nil, 16},
	{nil, []string{"name.endings"}, 12}, // a Regenjacke is a Jacke
	{nil, []string{"name.parts"}, 8},    // and a Jackenhalter is not
	{[]string{"summary"}, []string{"summary.endings"}, 4},
	{[]string{"details"}, []string{"summary.parts"}, 1},
}

const (
	exactPartNumberScore = 10_000
	fragmentScore        = 10
	wordsInOrderScore    = 4
	// shortNameWeight lets the engine's score, which favours a short name, settle ties and no more.
	shortNameWeight = 0.01
	// synonymWeight puts what a shopper typed before what the shop takes to mean the same.
	synonymWeight = 0.9
	// longestWordWithTypos spares the engine the near spellings of a longer word, which can be too many for it.
	longestWordWithTypos = 40
)

func scored(filter object, score float64) object {
	return object{"constant_score": object{"filter": filter, "boost": score}}
}

func best(queries []object) object { return object{"dis_max": object{"queries": queries}} }

func (sc *scope) textFields(names ...string) (fields []string) {
	for _, language := range sc.textLanguages {
		fields = append(fields, fieldsIn(language, names)...)
	}
	return fields
}

func fieldsIn(language string, names []string) (fields []string) {
	for _, name := range names {
		fields = append(fields, "listing.text."+language+"."+name)
	}
	return fields
}

// matching returns the condition that finds and scores a search, or none for a page without words.
// If it is forgiving, a word may have a typo or be respelt, and any text may be a piece of a part number.
func (sc *scope) matching(wanted meaning, forgiving bool) []object {
	if wanted.typed == "" {
		return nil
	}
	if len(wanted.words) == 0 {
		return []object{{"match_none": object{}}}
	}
	ways := []object{sc.withWords(wanted, forgiving && countWords(wanted.words) <= maxWordsWithTypos)}
	if !wanted.replaced {
		// Letters alone are more likely a word than a piece of a part number: "men" must not find ELEMENT-1.
		ways = append(ways, sc.withPartNumber(wanted.typed, forgiving || strings.ContainsFunc(wanted.typed, unicode.IsDigit)))
	}
	if wanted.unfinished && !wanted.replaced {
		ways = append(ways, scored(nameBeginning(wanted.typed), places[0].score*float64(len(wanted.words))))
	}
	return []object{anyOf(ways...)}
}

// nameBeginning finds the names that have some words, of which the last may be cut short.
func nameBeginning(typed string) object {
	return object{"match_bool_prefix": object{"name.text": object{"query": typed, "operator": "and"}}}
}

// withPartNumber finds and scores the families of which the entry or a shown item has a part number or, with
// orPiece, one that contains it. It asks the items only once, since each time repeats the contract's filter.
func (sc *scope) withPartNumber(typed string, orPiece bool) object {
	in := func(field string) object {
		ways := []object{scored(term(field, typed), exactPartNumberScore)}
		if orPiece {
			ways = append(ways, scored(object{"match_phrase": object{field + ".fragments": typed}}, fragmentScore))
		}
		return anyOf(ways...)
	}
	ofItem := object{"bool": object{"must": in(items + ".part_number"), "filter": sc.shownItems()}}
	return best([]object{in("listing.part_number"), {"nested": object{"path": items, "score_mode": "max", "query": ofItem}}})
}

func (sc *scope) withWords(wanted meaning, forgiving bool) object {
	names := sc.textFields("name")
	optional := []object{{"multi_match": object{"query": wanted.typed, "fields": names, "boost": shortNameWeight}}}
	if len(wanted.words) > 1 {
		optional = append(optional, scored(object{"multi_match": object{"query": wanted.typed, "fields": names, "type": "phrase"}}, wordsInOrderScore))
	}
	var required, minor []object
	respelt := respellings{scope: sc, parts: wanted.parts}
	for at, part := range wanted.parts {
		var ways []object
		if forgiving {
			ways = respelt.of(at)
		}
		if len(part.words) > 0 {
			ways = append(ways, sc.withEach(part.words, forgiving, 1))
		}
		for _, synonym := range part.synonyms {
			ways = append(ways, sc.withEach(synonym, false, synonymWeight))
		}
		if len(part.synonyms) == 0 && isMinor(part.words[0], sc.textLanguages) {
			minor = append(minor, best(ways))
		} else {
			required = append(required, best(ways))
		}
	}
	if len(required) == 0 {
		required = minor
	} else if len(minor) > 0 {
		optional = append(optional, object{"bool": object{"should": minor, "boost": 0.05}})
	}
	return object{"bool": object{"must": required, "should": optional}}
}

func (sc *scope) withEach(words []string, forgiving bool, weight float64) object {
	each := make([]object, len(words))
	for i, word := range words {
		each[i] = sc.withWord(word, forgiving)
	}
	return object{"bool": object{"must": each, "boost": weight}}
}

func (sc *scope) withWord(word string, forgiving bool) object {
	in := func(fields []string) object { return object{"query": word, "fields": fields, "operator": "and"} }
	unspaced, length := scriptOfWord(word) != spaced, len([]rune(word))
	var ways []object
	for i, place := range places {
		fields := sc.textFields(place.fields...)
		for _, language := range sc.textLanguages {
			if search.HasCompounds(language) && !unspaced {
				fields = append(fields, fieldsIn(language, place.ofCompounds)...)
			}
		}
		if i == len(places)-1 {
			fields = append(fields, "unstructure")
		}
		if len(fields) == 0 {
			continue
		}
		match := in(fields)
		// A few characters are one word. More may be several, which the text need not have side by side.
		if unspaced && length <= 3 {
			match["type"] = "phrase"
		}
		ways = append(ways, scored(object{"multi_match": match}, place.score))
	}
	// A word with a digit has no typos: 65l and 55l are different things.
	if forgiving && length <= longestWordWithTypos && !slices.ContainsFunc([]rune(word), unicode.IsDigit) {
		for i, field := range []string{"summary", "name"} {
			match := in(sc.textFields(field))
			if unspaced {
				match["operator"], match["minimum_should_match"] = "or", "2<70%"
			} else {
				match["fuzziness"], match["prefix_length"], match["max_expansions"] = "AUTO", 1, 5
			}
			ways = append(ways, scored(object{"multi_match": match}, float64(1+3*i)))
		}
	}
	return best(ways)
}
