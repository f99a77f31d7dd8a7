package query

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// These limits keep a search within the engine's limit of 1,024 clauses in a query.
const (
	maxWords          = 32
	maxWordsWithTypos = 12
)

// shopperText is the search text that a shopper typed. It is taken literally: no character acts as a query operator.
type shopperText struct {
	typed      string
	words      []string
	unfinished bool // the shopper may still be typing the last word
}

func readText(p *params, name string) shopperText {
	typed := p.text(name)
	words := splitWords(typed)
	if countWords(words) > maxWords {
		p.refuse(name, "has more than %d words", maxWords)
	}
	return shopperText{typed: typed, words: words}
}

// A script is a writing system. In Japanese and Korean, a word ends where the writing system changes.
type script int

const (
	notAWord script = iota
	spaced
	han
	hiragana
	katakana
	hangul
)

func scriptOf(r rune) script {
	switch {
	case unicode.Is(unicode.Han, r):
		return han
	case unicode.Is(unicode.Hiragana, r):
		return hiragana
	case unicode.Is(unicode.Katakana, r), strings.ContainsRune("ーｰﾞﾟ", r):
		return katakana
	case unicode.Is(unicode.Hangul, r):
		return hangul
	case unicode.IsLetter(r), unicode.IsDigit(r):
		return spaced
	}
	return notAWord
}

func scriptOfWord(word string) script { return scriptOf([]rune(word)[0]) }

// splitWords splits text at spaces, at punctuation and where the writing system changes. "1.5" and "men's" stay whole.
func splitWords(text string) (words []string) {
	runes, start, current := []rune(norm.NFC.String(text)+" "), 0, notAWord
	for i, r := range runes {
		next := scriptOf(r)
		if current != notAWord && i+1 < len(runes) && joins(runes[i-1], r, runes[i+1]) {
			next = current
		}
		if next != current {
			if current != notAWord {
				words = append(words, string(runes[start:i]))
			}
			start, current = i, next
		}
	}
	return words
}

func joins(before, r, after rune) bool {
	switch r {
	case '.', ',':
		return unicode.IsDigit(before) && unicode.IsDigit(after)
	case '\'', '’':
		return unicode.IsLetter(after)
	case 'ー': // the long-vowel mark is classed as katakana, but hiragana words use it too
		return scriptOf(before) == hiragana
	}
	return unicode.IsMark(r) || unicode.Is(unicode.Cf, r) && r != '\u200b'
}

// countWords counts words as the engine does: each Chinese, Japanese or Korean character is a word.
func countWords(words []string) (count int) {
	for _, word := range words {
		if scriptOfWord(word) == spaced {
			count += 1 + strings.Count(word, "'") + strings.Count(word, "’")
		} else {
			count += len([]rune(word))
		}
	}
	return count
}

// fold removes the differences that a search ignores: case, accents, full-width forms and soft hyphens.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= '\u0300' && r <= '\u036f' || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
}

// minorWords lists the articles, prepositions and conjunctions that a product need not contain to match a search. The engines'
// own stop word lists are not used, because they include useful words such as the French "été" and the clothing size "m".
var minorWords = map[string]string{
	"da": "af den det en et for i med og til",
	"de": "aus das dem den der die ein eine fuer fur im in mit und von zu zum zur",
	"en": "a an and for in of the to with",
	"es": "con de del el en la las los para por un una y",
	"fr": "a au aux avec de des du en et la le les pour un une",
	"it": "con da del della di e i il in la le per un una",
	"nb": "av den det en et for i med og til",
	"nl": "de een en het in met van voor",
	"no": "av den det en et for i med og til",
	"pt": "a com da de do e em o para um uma",
	"sv": "av den det en ett for i med och till",
}

// isMinor reports whether a word is in minorWords or is written in hiragana, as grammatical particles are.
func isMinor(word string, languages []string) bool {
	folded := fold(word)
	return scriptOfWord(word) == hiragana ||
		slices.ContainsFunc(languages, func(language string) bool { return slices.Contains(strings.Fields(minorWords[language]), folded) })
}

// plurals lists each language's regular word endings, as "singular/plural": "y/ies" turns "body" into "bodies". Synonym look-ups
// need it, because the synonym index is not stemmed.
var plurals = map[string]string{
	"da": "/e /er /r",
	"de": "/e /en /n /s",
	"en": "/s y/ies s/ses x/xes ch/ches sh/shes",
	"es": "/s /es",
	"fr": "/s u/ux",
	"it": "a/e e/i o/i",
	"nb": "/er /r",
	"nl": "/en /s",
	"no": "/er /r",
	"pt": "/s /es",
	"sv": "a/or /ar /er",
}

func pluralsAndSingulars(word, language string) (others []string) {
	const shortestStem = 3 // keeps "as" from being the plural of "a"
	word = fold(word)
	for endings := range strings.FieldsSeq(plurals[language]) {
		singular, plural, _ := strings.Cut(endings, "/")
		if stem, ok := strings.CutSuffix(word, plural); ok && len(stem) >= shortestStem {
			others = append(others, stem+singular)
		} else if stem, ok := strings.CutSuffix(word, singular); ok && len(word) >= shortestStem {
			others = append(others, stem+plural)
		}
	}
	return others
}
