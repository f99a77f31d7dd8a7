package query

import (
	"slices"
	"strings"
	"unicode"

	"tidelta/internal/search"
)

// places lists where a word can be found, and its score there. A word counts once, at its best place. Scores are fixed,
// because the engine would rank a rare word in a description above a common word in a name.
var places = []struct {
	// Both lists name fields of listing.text.<language>. Only languages with compound words have ofCompounds.
	fields, ofCompounds []string
	score               float64
}{
	{[]string{"name"}, nil, 16},
	{nil, []string{"name.endings"}, 12}, // "Jacke" in "Regenjacke", which is a jacket
	{nil, []string{"name.parts"}, 8},    // "Jacke" in "Jackenhalter", which is not a jacket
	{[]string{"summary"}, []string{"summary.endings"}, 4},
	{[]string{"details"}, []string{"summary.parts"}, 1},
}

const (
	exactPartNumberScore = 10_000  // outranks any sum of word scores
	fragmentScore        = 10      // a partial part number ranks between a name and a summary
	wordsInOrderScore    = 4       // prefers a name that has the words in the order typed
	shortNameWeight      = 0.01    // the engine's own score, which favours short names, only breaks ties
	minorWordWeight      = 0.05    // an article or a preposition counts for less than any other word
	synonymWeight        = 0.9     // ranks the typed word above its synonyms
	longestWordWithTypos = 40      // a longer word can have too many fuzzy matches for the engine
	maxNearSpellings     = 5       // each fuzzy match of a word costs a clause
	longestUnspacedWord  = 3       // a longer run of CJK characters may be several words
	unspacedOverlap      = "2<70%" // tolerates typos in a CJK word: 70% of it must match
)

// typoScores are the scores of a misspelt word in a summary and in a name. Each is below an exact match there.
var typoScores = []float64{1, 4}

func scored(filter object, score float64) object {
	return object{"constant_score": object{"filter": filter, "boost": score}}
}

func bestOf(queries []object) object { return object{"dis_max": object{"queries": queries}} }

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

// matching returns the condition that finds and scores the text, or nil if there is no text. If forgiving is set, a word may
// have a typo or be respelt, and any text may be a piece of a part number.
func (sc *scope) matching(wanted expansion, forgiving bool) []object {
	if wanted.typed == "" {
		return nil
	}
	if len(wanted.words) == 0 {
		return []object{{"match_none": object{}}}
	}
	ways := []object{sc.withWords(wanted, forgiving && countWords(wanted.words) <= maxWordsWithTypos)}
	if !wanted.replaced {
		// Text without a digit is more likely a word than a piece of a part number: "men" must not find ELEMENT-1.
		ways = append(ways, sc.withPartNumber(wanted.typed, forgiving || strings.ContainsFunc(wanted.typed, unicode.IsDigit)))
	}
	if wanted.unfinished && !wanted.replaced {
		ways = append(ways, scored(nameBeginning(wanted.typed), places[0].score*float64(len(wanted.words))))
	}
	return []object{anyOf(ways...)}
}

// nameBeginning finds the names that have all the typed words. The last word may be a prefix.
func nameBeginning(typed string) object {
	return object{"match_bool_prefix": object{"name.text": object{"query": typed, "operator": "and"}}}
}

// withPartNumber finds the families in which the text is a part number or, with orPiece, a piece of a part number. It uses a
// single nested query, since each nested query repeats the contract's filter.
func (sc *scope) withPartNumber(typed string, orPiece bool) object {
	in := func(field string) object {
		ways := []object{scored(term(field, typed), exactPartNumberScore)}
		if orPiece {
			ways = append(ways, scored(object{"match_phrase": object{field + ".fragments": typed}}, fragmentScore))
		}
		return anyOf(ways...)
	}
	ofItem := object{"bool": object{"must": in(items + ".part_number"), "filter": sc.shownItems()}}
	return bestOf([]object{in("listing.part_number"), {"nested": object{"path": items, "score_mode": "max", "query": ofItem}}})
}

func (sc *scope) withWords(wanted expansion, forgiving bool) object {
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
			minor = append(minor, bestOf(ways))
		} else {
			required = append(required, bestOf(ways))
		}
	}
	if len(required) == 0 {
		required = minor
	} else if len(minor) > 0 {
		optional = append(optional, object{"bool": object{"should": minor, "boost": minorWordWeight}})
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
		if unspaced && length <= longestUnspacedWord {
			match["type"] = "phrase"
		}
		ways = append(ways, scored(object{"multi_match": match}, place.score))
	}
	// No typo is allowed in a word with a digit: 65l and 55l are different products.
	if forgiving && length <= longestWordWithTypos && !slices.ContainsFunc([]rune(word), unicode.IsDigit) {
		for i, field := range []string{"summary", "name"} {
			match := in(sc.textFields(field))
			if unspaced {
				match["operator"], match["minimum_should_match"] = "or", unspacedOverlap
			} else {
				match["fuzziness"], match["prefix_length"], match["max_expansions"] = "AUTO", 1, maxNearSpellings
			}
			ways = append(ways, scored(object{"multi_match": match}, typoScores[i]))
		}
	}
	return bestOf(ways)
}
