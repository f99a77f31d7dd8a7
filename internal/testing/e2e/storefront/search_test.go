package storefront

import (
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/shopper"
	"tidelta/internal/testing/testbed"
	"tidelta/internal/web/query"
)

var languageIDs = map[string]int{"en": -1, "fr": -2, "de": -3, "it": -4, "es": -5, "zh": -7, "ko": -9, "ja": -10, "ru": -20, "ar": -25, "nl": -31, "sv": -32}

// The result is the query parameters for one language of the store in testdata/languages.sql.
func world(language string) string { return fmt.Sprint("storeId=3&langId=", languageIDs[language]) }

func find(api shopper.Client, view, typed string) query.Products {
	return api.Products(view + "&searchTerm=" + url.QueryEscape(typed))
}

func found(api shopper.Client, view, typed string) string {
	return shopper.PartNumbers(find(api, view, typed).Contents)
}

// shoppersFindWhatTheyWant runs the searches in testdata/searches.tsv. With -v, it logs how many of them find the expected
// product. The manual quotes those numbers.
func shoppersFindWhatTheyWant(t *testing.T, _ *e2e.Shop, api shopper.Client) {
	list, err := os.ReadFile("testdata/searches.tsv")
	testbed.Must(t, err)
	asked, hits := map[string]int{}, map[string]int{}
	for _, line := range strings.Split(strings.TrimSpace(string(list)), "\n")[1:] {
		fields := strings.Split(line, "\t")
		language, typed, want := fields[0], fields[1], fields[2]
		asked[language]++
		if first := found(api, world(language)+"&limit=3", typed); slices.Contains(strings.Fields(first), want) {
			hits[language]++
		} else {
			t.Logf("%s: %q finds %q, and not %s", language, typed, first, want)
		}
	}
	for _, language := range []string{"en", "fr", "de", "ja"} {
		t.Logf("%s: %d of %d are in the first three", language, hits[language], asked[language])
		if asked[language] < 20 || hits[language] < asked[language]*9/10 {
			t.Errorf("%s: want nine in ten of 20 searches or more", language)
		}
	}
}

// eachLanguage checks each language's text analysis. Each search must match as typed, without the help of typo correction.
func eachLanguage(t *testing.T, _ *e2e.Shop, api shopper.Client) {
	for _, c := range [][3]string{
		{"en", "hoodies", "MH-103"},
		{"en", "women’s sweaters", "WS-203"},
		{"en", "flintford watches", "AW-407"},
		{"en", "green tent", "CT-506"},
		{"en", "children boots", "KB-302"},
		{"fr", "l’echarpe", "AS-404"},
		{"fr", "été", "WD-204"},
		{"de", "Mützen", "AH-403"},
		{"de", "schirm", "AU-405"},
		{"de", "Daunen", "CS-503 MJ-102"},
		{"it", "giacche", "MJ-101"},
		{"it", "acqua", "KW-601"},
		{"es", "pantalones", "MT-104"},
		{"ru", "куртки", "MJ-101"},
		{"ar", "حقيبة", "CB-501"},
		{"ar", "خيمة", "CT-505"},
		{"nl", "jas", "MJ-101"},
		{"nl", "schoen", "MB-106"},
		{"sv", "ryggsäckar", "CB-501"},
		{"zh", "夹克", "MJ-101"},
		{"zh", "羽绒睡袋", "CS-503"},
		{"ko", "재킷", "MJ-101"},
		{"ko", "컵", "KM-604"},
		{"ja", "手袋", "AG-402"},
		{"ja", "ﾊﾟｰｶｰ", "MH-103"},
		// This product has only an English text, which must be stemmed as English whatever the shopper's language.
		{"de", "swim goggle", "AS-409"},
		{"ja", "swim goggle", "AS-409"},
	} {
		page := find(api, world(c[0]), c[1])
		got := slices.Sorted(slices.Values(strings.Fields(shopper.PartNumbers(page.Contents))))
		equal(t, c[0]+": "+c[1], strings.Join(got, " ")+page.MetaData.Approximate, c[2])
	}
}

func ranking(t *testing.T, _ *e2e.Shop, api shopper.Client) {
	const master = "storeId=1&catalogId=10001"
	for _, c := range [][3]string{
		{world("en"), "MJ-101", "MJ-101 AS-409"}, // AS-409 mentions MJ-101 in its description
		{world("en"), "mj101", "MJ-101"},
		{world("en"), "b50", "CB-501 CB-502"},
		{world("en"), "sleeping bag", "CS-503 CM-504 CB-502"},
		{world("en"), "northgate", ""}, // this is an attribute's value, but the attribute is not searchable
		{world("en"), "CB-599", ""},    // a part number that does not exist must not be corrected to a similar one
		{world("en"), "sun glasses", "AG-406"},
		{world("en"), "coffeemug", "KM-604"},
		{world("de"), "Damenpullover", "WS-203"},
		{world("ja"), "せーたー", "WS-203"},
		{master, "jacket moss s", "JACKET"},
		{master, "fw100", "JACKET"},
		{master, "jacket-rust-l", ""}, // this item is unpublished
		{master, "griddle", ""},
		{master + "&categoryId=7", "stove", "STOVE KITCHEN"},
	} {
		equal(t, c[1], found(api, c[0], c[1]), c[2])
	}
	german := strings.Fields(found(api, world("de"), "Jacke"))
	equal(t, "what is not a jacket comes last", german[min(5, len(german)):], []string{"AH-408", "AS-404"})

	typo, right := find(api, world("en"), "ketle"), find(api, world("en"), "hat")
	equal(t, "a typo", shopper.PartNumbers(typo.Contents)+" "+typo.MetaData.Approximate, "KK-605 true")
	equal(t, "a word that matches as it is", shopper.PartNumbers(right.Contents)+right.MetaData.Approximate, "AH-403")
}

func synonyms(t *testing.T, shop *e2e.Shop, api shopper.Client) {
	const master = "storeId=1&catalogId=10001&orderBy=2"
	for typed, want := range map[string]string{"Cagoule": "PONCHO", "slate cagoule": "PONCHO", "beaker": "MUG KITCHEN", "brew": "MUG KETTLE KITCHEN"} {
		equal(t, typed, found(api, master, typed), want)
	}
	equal(t, "another language's", found(api, master, "pfeifkessel")+"|"+found(api, master+"&langId=-3", "pfeifkessel"), "|KETTLE")
	equal(t, "a landing page", find(api, master, "Opening Hours").MetaData.Redirect, "/about-us")

	equal(t, "before the edit", found(api, world("en"), "brolly"), "")
	before := shop.Aliases()["3.product"]
	// Management Center writes no delta row when it adds synonyms, so the test writes none.
	shop.Exec(`INSERT INTO srchtermassoc (srchtermassoc_id, associationtype, storeent_id, language_id) VALUES (31, 1, 3, -1), (32, 3, 3, -1);
		INSERT INTO srchterm (srchtermassoc_id, type, term) VALUES (31, 1, 'brolly'), (31, 1, 'folding umbrella'), (32, 1, 'cashmere'), (32, 2, 'merino')`)
	e2e.Eventually(t, "the synonym applies", func() bool { return found(api, world("en"), "brolly") == "AU-405" })
	shop.Wait()
	equal(t, "its plural", found(api, world("en"), "brollies"), "AU-405")
	equal(t, "a replacement", found(api, world("en"), "cashmere"), "WS-203")
	equal(t, "the index", shop.Aliases()["3.product"], before)
}

func textIsOnlyText(t *testing.T, _ *e2e.Shop, api shopper.Client) {
	for typed, want := range map[string]string{
		"*": "", "name:*": "", "/.*/": "", "umbrella OR hoodie": "", `"}},{"match_all":{}}`: "", "\x00": "", "{{x}}\n{}": "", "😀": "",
		"-hoodie": "MH-103", `"hoodie`: "MH-103", "(hoodie)^2~": "", "<hoodie>": "MH-103", `hoodie\`: "MH-103",
	} {
		equal(t, typed, found(api, world("en"), typed), want)
		if typed != "/.*/" {
			shopper.Suggestions[query.Entry](api, "3", "productSuggestionsBySearchTerm/"+url.PathEscape(typed))
			shopper.Suggestions[query.KeywordSuggestion](api, "3", "keywordSuggestionsByTerm/"+url.PathEscape(typed))
		}
	}
	for _, word := range []string{"ก", "𐐨"} { // these letters take three and four bytes in UTF-8
		equal(t, "the longest word", found(api, world("en"), strings.Repeat(word, 256)), "")
	}
	// These are the most expensive searches: they have the most words allowed, each word resembles several words in the
	// catalog, and the language has many fields.
	equal(t, "the longest search", found(api, world("de"), strings.Repeat("sack ", 31)+"zelt"), "CB-502")
	equal(t, "the longest search with typos", found(api, world("de"), strings.Repeat("pein ", 11)+"xylofon"), "")
}
