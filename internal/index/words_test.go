package index_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"tidelta/internal/index"
	"tidelta/internal/testing/testbed"
)

func TestEveryWordThatAShopperReadsIsFound(t *testing.T) {
	s := openShop(t, testbed.Sample(), "testdata/search.sql", "testdata/search2.sql")
	s.Exec(`UPDATE catentdesc SET longdescription = '<!-- hint --><style scoped>p {}</style><td nowrap><b>K</b>nob</td>'
		'<img alt="up > down" src=''x.png'' /> <a href=/size?id=>chart</a> 2 < 3 kilos' WHERE catentry_id = 60001`)
	s.Exec("UPDATE catentdesc SET longdescription = repeat($1, 20000) || ' last' WHERE catentry_id = 60002", `="<a x" `)
	x := newIndex(t, s, index.Product)
	all := documents{}
	for id, d := range s.build(index.Product) {
		if strings.HasPrefix(id, "1--1-10001-600") && d.Source > 60000 {
			all[id] = d
		}
	}
	x.add(all)
	x.request(http.MethodPost, "_update/1--1-10001-60001?refresh",
		`{"doc":{"unstructure":"Store at <b 30 degrees. Contact <support desk> for spares. Load <max 5 kg and height >2 m."}}`)

	for field, searches := range map[string]map[string]string{
		"name.text": {
			"drizzle, fernwick edition, Drizzle™ shell": "60002",
			"eau, ete, d'eau, l'été":                    "60003",
			"ステンレス, ケトル, ｹﾄﾙ":                           "60004 60012",
			"xl":                                        "60004 60010",
			"grosse fussmatte":                          "60005",
			"cafe creme, tasse":                         "60006",
			"水壶, 壶":                                     "60007",
			"izmir islak":                               "60008",
			"regenjacke":                                "60009",
			"kettle xl, edition steel":                  "60010",
			"men, men's boots, men’s":                   "60011",
			"ao khoac nu da lat":                        "60014",
			"قهوة, احمر":                                "60015",
			"gr 42, din 9x, 5,5":                        "60022",
			"eacute, amp, tarp boots":                   "",
		},
		"description.long": {
			"knob, chart, kilos":        "60001",
			"last":                      "60002",
			"alpha, beta, gamma, delta": "60006",
			"wasserkocher":              "60009",
			"max, height, colour, olive, lid, handle":   "60010",
			"width, metre, fly, sheet, office":          "60013",
			"sizes, seam taped canvas, care, washable":  "60021",
			"strong, href, li, td, hint, down, png, id": "",
		},
		"unstructure": {"degrees, support desk, height": "60001"},
	} {
		for list, ids := range searches {
			for words := range strings.SplitSeq(list, ", ") {
				x.finds(map[string]string{fmt.Sprintf(`{"match":{%q:{"query":%q,"operator":"and"}}}`, field, words): ids})
			}
		}
	}
	x.finds(map[string]string{
		`{"term":{"identifier.mpn.normalized":"QX-77B"}}`: "60001",
		`{"term":{"identifier.mpn.raw":"qx-77b"}}`:        "60001",
	})
}

func TestAWeightIsFoundByARangeOfNumbers(t *testing.T) {
	s := openShop(t, testbed.Sample(), "testdata/range.sql")
	x := newIndex(t, s, index.Product)
	items := s.build(index.Product, 301, 302)
	x.add(documents{"two": items["1--1-10001-301"], "three": items["1--1-10001-302"]})
	x.finds(map[string]string{
		`{"range":{"attributes.14.value.number":{"gte":2,"lte":20}}}`: "302",
		`{"range":{"attributes.14.value.number":{"gte":1,"lte":2}}}`:  "301",
	})
}
