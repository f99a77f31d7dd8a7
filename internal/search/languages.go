package search

import (
	"maps"
	"slices"
)

type language struct {
	stemmer   string
	compounds bool // the language joins several words into one, as German does
	elides    bool // the language joins articles to words, as in "l'eau"
}

// An unlisted language gets no stemming. It is searched by whole words, or in Chinese and Japanese by sequences of characters.
var languages = map[string]language{
	"ar": {stemmer: "arabic"},
	"cs": {stemmer: "czech"},
	"da": {stemmer: "danish", compounds: true},
	"de": {stemmer: "light_german", compounds: true},
	"el": {stemmer: "greek"},
	"en": {stemmer: "english"},
	"es": {stemmer: "light_spanish"},
	"fi": {stemmer: "finnish", compounds: true},
	"fr": {stemmer: "light_french", elides: true},
	"hu": {stemmer: "hungarian"},
	"it": {stemmer: "italian", elides: true},
	"nb": {stemmer: "norwegian", compounds: true},
	"nl": {stemmer: "dutch", compounds: true},
	"no": {stemmer: "norwegian", compounds: true},
	"pt": {stemmer: "brazilian"},
	"ro": {stemmer: "romanian"},
	"ru": {stemmer: "russian"},
	"sv": {stemmer: "swedish", compounds: true},
	"tr": {stemmer: "turkish"},
}

const korean = "ko"

// HasCompounds reports whether a language joins words, as German does. Its text then has the subfields "endings" and "parts".
func HasCompounds(code string) bool { return languages[code].compounds }

func addLanguages(analysis object) {
	for section, definitions := range ReadMapping[object](mappingFiles, "listing") {
		maps.Copy(member(analysis, section), definitions)
	}
	plain, html := []string{"all_angles", "html_strip", "marks"}, []string{"tag_attributes", "angles_outside_tags", "html_strip", "marks"}
	add := func(name string, markup, characters []string, filters ...[]string) {
		member(analysis, "analyzer")[name] = object{
			"type": "custom", "char_filter": slices.Concat(markup, characters), "tokenizer": "standard", "filter": slices.Concat(filters...),
		}
	}
	folding := []string{"cjk_width", "asciifolding", "lowercase", "syllable_pairs"}
	for code, l := range languages {
		characters, filters := []string{"word_breaks", "accents"}, slices.Clone(folding)
		switch {
		case l.elides:
			characters = slices.Insert(characters, 0, "elisions")
		case code == "ru":
			characters = characters[:1] // accents stay, because the Russian stemmer must tell й from и
		case code == "de":
			filters = append(filters, "german_normalization") // makes Muetze match Mütze
		}
		member(analysis, "filter")["stem_"+code] = object{"type": "stemmer", "language": l.stemmer}
		filters = append(filters, "stem_"+code)
		add("words_"+code, plain, characters, filters)
		add("html_words_"+code, html, characters, filters)
		if l.compounds {
			add("endings_"+code, plain, characters, filters, []string{"reverse", "beginnings", "reverse"})
		}
	}
	characters := []string{"word_breaks", "accents"}
	add("word_parts", plain, characters, folding, []string{"parts"})
	// Many Korean words are a single syllable inside a longer written word, so this analyser indexes single syllables too.
	add("syllables", plain, characters, folding[:3], []string{"syllables_and_pairs"})
}

// textLeaf returns the mapping of listing.text.<language code>.
func textLeaf(code string) object {
	text := func(indexedBy, searchedBy string) object {
		return object{"type": "text", "analyzer": indexedBy, "search_analyzer": searchedBy}
	}
	words, html := "words", "html_words"
	if _, known := languages[code]; known {
		words, html = words+"_"+code, html+"_"+code
	}
	short := text(words, words)
	switch {
	case code == korean:
		short = text("syllables", words)
	case HasCompounds(code):
		endings, parts := text("endings_"+code, words), text("word_parts", "words")
		endings["index_options"], parts["index_options"] = "docs", "docs"
		short["fields"] = object{"endings": endings, "parts": parts}
	}
	return object{"properties": object{"name": short, "summary": short, "details": text(html, words)}}
}
