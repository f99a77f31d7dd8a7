package query

import (
	"slices"
	"strings"
	"unicode"

	"tidelta/internal/search"
)

// places lists the fields in which a search word can match, with their scores. Only a word's best match counts. The scores are
// constants, because the engine's own scoring would rank a rare word in a description above a common word in a name.
var places = []struct {
	// Both lists name subfields of listing.text.<language>. The ofCompounds fields exist only for languages with compound words.
	fields, ofCompounds []string
	score               float64
}{
	{[]string{"name"}, nil, 16},
	{nil, []string{"name.endings"}, 12}, // German "Jacke" (jacket) at the end of a compound: "Regenjacke" is a jacket
	{nil, []string{"name.parts"}, 8},    // German "Jacke" (jacket) elsewhere in a compound: "Jackenhalter" is not a jacket
	{[]string{"summary"}, []string{"summary.endings"}, 4},
	{[]string{"details"}, []string{"summary.parts"}, 1},
}

const (
	exactPartNumberScore = 10_000  // outranks any sum of word scores
	fragmentScore        = 10      // a match on a piece of a part number ranks below a name match, and above a summary match
	wordsInOrderScore    = 4       // prefers a name that has the words in the order typed
	shortNameWeight      = 0.01    // tiny, so that the engine's relevance score (higher for short names) only breaks ties
	minorWordWeight      = 0.05    // an article or a preposition counts for less than any other word
	synonymWeight        = 0.9     // ranks the typed word above its synonyms
	longestWordWithTypos = 40      // typo matching on a longer word could exceed the engine's limits
	maxNearSpellings     = 5       // limits the fuzzy matches for each word, since each one adds a query clause
	longestUnspacedWord  = 3       // a longer sequence of Chinese, Japanese or Korean characters may be several words
	unspacedOverlap      = "2<70%" // allows typos in a CJK word of over 2 characters: 70% of it must match
)

// typoScores has the scores for a misspelt word: in the summary, then in the name. An exact match in that field scores more.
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

// The matching method builds the query for the shopper's text, or returns nil if there is no text. If `forgiving` is set,
// the query also allows typos and other spellings, and tries any text as a piece of a part number.
func (sc *scope) matching(wanted expansion, forgiving bool) []object {
	if wanted.typed == "" {
		return nil
	}
	if len(wanted.words) == 0 {
		return []object{{"match_none": object{}}}
	}
	ways := []object{sc.withWords(wanted, forgiving && countWords(wanted.words) <= maxWordsWithTypos)}
	if !wanted.replaced {
		// Match a piece of a part number only if the text has a digit or the search is forgiving: "men" must not find ELEMENT-1.
		ways = append(ways, sc.withPartNumber(wanted.typed, forgiving || strings.ContainsFunc(wanted.typed, unicode.IsDigit)))
	}
	if wanted.unfinished && !wanted.replaced {
		ways = append(ways, scored(nameBeginning(wanted.typed), places[0].score*float64(len(wanted.words))))
	}
	return []object{anyOf(ways...)}
}

// nameBeginning builds a query for names that contain all the typed words. The last word also matches as a prefix.
func nameBeginning(typed string) object {
	return object{"match_bool_prefix": object{"name.text": object{"query": typed, "operator": "and"}}}
}

// withPartNumber builds a query for the families that have the text as a part number. If orPiece is set, a piece of a part
// number matches too. It uses only one nested query, because every nested query has to repeat the contract's filter.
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
