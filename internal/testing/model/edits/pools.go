package edits

import (
	"slices"
	"strconv"
	"strings"
)

// Each of these lists, called a pool, has the candidate values for a column in random edits. The lists are short, so that edits
// often hit the same rows. They have the sample shop's ids and a few new ids. A repeated value is chosen more often.
var (
	products   = pool("100 200 300 400 410 500 700 800 810 900")
	items      = pool("101 102 103 104 201 202 301 302 401 411 412 420 501 502 701 901 902 9007199254740993")
	variants   = pool("110 111")
	containers = pool("600 610 620")
	entries    = slices.Concat(products, items, variants, containers)
	categories = pool("1 2 3 4 5 6 7 8 9 20 21 22 30 0 9007199254740995")
	catalogs   = pool("10001 10001 10001 10001 10502 10502 10503")
	stores     = pool("10501 10501 10501 10501 1 1 2 3 0")
	shops      = pool("1 2 3")
	languages  = pool("-1 -1 -1 -3 -3 -2")
	attributes = pool("7000000000000000001 12 13 14 15 16")
	attrvals   = pool("7000000000000000011 7000000000000000012 7000000000000000013 121 122 123 131 132 133 141 142 151 152 161")
	facets     = pool("-1001 -1002 61 62 63 64 65 66 67")
	searches   = pool("-1013 -1014 51 52 53 54")
	offers     = pool("1011 1021 1022 1031 2011 2021 3011 3021 4011 4012 4013 4111 4121 4201 5011 6101 7011 1 2 3 4 5 6 7 8 9 90071992547409931")
	centres    = pool("11 12 21")
	priceLists = pool("1 1 1 2 2 3 4")

	// assignments has pairs of an attribute id and a value id. The value id is one of the attribute's values, 0 for no value, or
	// an id that does not exist.
	assignments = []string{
		"7000000000000000001, 7000000000000000011", "7000000000000000001, 7000000000000000012", "7000000000000000001, 0",
		"12, 121", "12, 122", "12, 123", "12, 0", "13, 131", "13, 132", "13, 133",
		"14, 141", "14, 142", "15, 151", "15, 152", "15, 999", "16, 161",
	}

	flags      = pool("1 0 2")
	mostlyOn   = pool("1 1 1 1 2 0")
	mostlyOff  = pool("0 0 0 0 0 1")
	sequences  = pool("0 1 1 2 3 1.5 -1 1e21 'NaN' 'Infinity' '-Infinity'")
	quantities = pool("1 2 0 3 0.1 0.2 2.5 -4 1e-7 'NaN' 'Infinity'")
	prices     = pool("10 52 19.99 0.1 0 0.00001 12.34567 999999999999999.99999 'NaN'")
	currencies = pool("'USD' 'USD' 'USD' 'EUR' 'EUR' 'JPY'")
	units      = pool("'KGM' 'C62'")
	starts     = pool("NULL NULL NULL '2001-02-03T04:05:06.789' '1999-01-01' '-infinity' '2999-01-01' 'infinity' '10000-01-01' '0044-03-15BC'")
	finishes   = pool("NULL NULL NULL '2999-01-01' '9999-12-31T23:59:59.999999' 'infinity' '2002-01-01' '-infinity' '10000-01-01' '0044-03-15BC'")

	texts = []string{
		`'Plain'`, `'Two Words'`, `'twowords'`, `'Color'`, `''`, `' padded '`, `'it''s "quoted"'`, `E'back\\slash'`,
		`E'two\nlines\ttabbed'`, `'a###b, c'`, `E'bell\x07 escape\x1b \u2028'`, `'Größe ÉTÉ ⛺🏕️'`, `'a.b..c.'`, `'<b>R&D</b>'`, `'12'`,
	}
	optionalTexts = orNull(texts)
)

func pool(values string) []string { return strings.Fields(values) }

func orNull(values []string) []string {
	return slices.Concat(values, slices.Repeat([]string{"NULL"}, 1+len(values)/4))
}

func upTo(last int) []string {
	var ids []string
	for id := range last {
		ids = append(ids, strconv.Itoa(id+1))
	}
	return ids
}

// The each function returns one column for each space-separated name. All the columns draw from the same candidate values.
func each(names string, values []string) []column {
	var columns []column
	for _, name := range strings.Fields(names) {
		columns = append(columns, column{name, values})
	}
	return columns
}
