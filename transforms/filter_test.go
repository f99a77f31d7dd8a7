package transforms

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-json"
)

// These are the categories of filterShop. gifts is under both clothing and camping, and tents is under shelter.
const (
	wholeCatalog = iota
	clothing
	camping
	shelter
	tents
	gifts
)

// These are the attributes of filterShop, and their values.
const (
	colour, red, blue              = 1, 11, 12
	weight, negative, light, heavy = 2, 21, 22, 23
)

type filterShop struct {
	catalog *ProductRows
	filter  FilterRows
}

// newFilterShop makes these entries, and a filter with no rows:
//
//	1  a product in clothing, by Acme, with the items 2 (red) and 3 (blue, by Bolt)
//	4  a product in tents that weighs 2.5, with the items 5 (no weight of its own) and 6 (weighs 10)
//	7  an item in gifts that weighs -1
//	8  an item in camping
func newFilterShop() *filterShop {
	rows := newShop("1 Product", "2 Item", "3 Item", "4 Product", "5 Item", "6 Item", "7 Item", "8 Item").items(1, 2, 3).items(4, 5, 6)
	rows.entry(1).Manufacturer, rows.entry(3).Manufacturer, rows.entry(4).MPN = "Acme", "Bolt", "T*100"
	rows.Hierarchy = linked([][2]int64{{top, clothing}, {top, camping}, {camping, shelter}, {shelter, tents}, {clothing, gifts}, {camping, gifts}}...)
	rows.Placements = []PlacementRow{{1, testCatalog, clothing, nil}, {4, testCatalog, tents, nil}, {7, testCatalog, gifts, nil}, {8, testCatalog, camping, nil}}
	rows.Assignments = []AssignmentRow{{2, colour, red, ""}, {3, colour, blue, ""}, {4, weight, light, ""}, {6, weight, heavy, ""}, {7, weight, negative, ""}}
	rows.ComparedValues = []ComparedValueRow{
		{red, colour, -1, Scalar{String: "Dark red"}}, {red, colour, -3, Scalar{String: "Rot"}}, {blue, colour, -1, Scalar{String: "Blue"}},
		{negative, weight, -1, Scalar{Integer: new(int64(-1))}}, {light, weight, -1, Scalar{Float: new(2.5)}}, {heavy, weight, -1, Scalar{Integer: new(int64(10))}},
	}
	for _, v := range rows.ComparedValues {
		rows.Dictionary.Values = append(rows.Dictionary.Values, ValueRow{ID: v.ID, Attribute: v.Attribute, Store: 5})
	}
	return &filterShop{rows, FilterRows{Filters: []FilterRow{{1, "Trade", testCatalog}}, Hierarchy: rows.Hierarchy, Values: rows.ComparedValues}}
}

type testCondition struct {
	ConditionRow
	operands []OperandRow
}

func ofAttribute(attribute int64, operator string, operands ...OperandRow) testCondition {
	return testCondition{ConditionRow{Type: 0, Attribute: &attribute, Operator: operator}, operands}
}

func ofProperty(property, operator string, operands ...OperandRow) testCondition {
	return testCondition{ConditionRow{Type: 1, Property: property, Operator: operator}, operands}
}

func (c testCondition) inGroup(group, relation int64) testCondition {
	c.Group, c.Relation = group, relation
	return c
}

func byID(value int64) OperandRow        { return OperandRow{Value: &value} }
func byText(text string) OperandRow      { return OperandRow{Scalar: Scalar{String: text}} }
func byNumber(number float64) OperandRow { return OperandRow{Scalar: Scalar{Float: &number}} }

func (o OperandRow) in(language int64) OperandRow {
	o.Language = &language
	return o
}

// The row method adds a CFCATGROUP row. rowType is 1 to include or 0 to exclude. relation is 1 for "any" or 0 for "all".
func (s *filterShop) row(category, rowType, relation int64, conditions ...testCondition) *filterShop {
	id := int64(len(s.filter.Categories) + 1)
	s.filter.Categories = append(s.filter.Categories, FilterCategoryRow{id, 1, category, rowType, relation})
	for _, c := range conditions {
		c.ID, c.Category = int64(len(s.filter.Conditions)+1), id
		s.filter.Conditions = append(s.filter.Conditions, c.ConditionRow)
		for _, operand := range c.operands {
			operand.Condition = c.ID
			s.filter.Operands = append(s.filter.Operands, operand)
		}
	}
	return s
}

func (s *filterShop) include(category int64, conditions ...testCondition) *filterShop {
	return s.row(category, 1, 0, conditions...)
}

func (s *filterShop) exclude(category int64, conditions ...testCondition) *filterShop {
	return s.row(category, 0, 0, conditions...)
}

// The set method adds a product set. setType is 1 or 3 to include the entries, and 0 or 2 to exclude them.
func (s *filterShop) set(setType int64, entries ...int64) *filterShop {
	s.filter.Sets = append(s.filter.Sets, ProductSetRow{int64(len(s.filter.Sets) + 1), 1, setType, entries})
	return s
}

func (s *filterShop) with(edit func(*filterShop)) *filterShop {
	edit(s)
	return s
}

// The build method returns the filter in the form that the Query API uses: decoded from the contract's document.
func (s *filterShop) build(t *testing.T) (filter *Filter, unsupported string) {
	t.Helper()
	rows := threeContracts(filterIn(1, 1))
	rows.Filters = s.filter
	encoded, err := json.Marshal(NewContracts(rows).Document(testStore(), 1))
	if err != nil {
		t.Fatal(err)
	}
	var decoded ContractDocument
	if err := json.Unmarshal(encoded, &decoded); err != nil {
		t.Fatal(err)
	}
	return decoded.Filter, decoded.Unsupported
}

// queryMatches reports whether an entry's fields match an engine query. It supports only the query types that filters use.
func queryMatches(query Query, fields map[string][]string) bool {
	matches := func(q Query) bool { return queryMatches(q, fields) }
	for kind, body := range query {
		for field, argument := range body.(Query) {
			switch kind {
			case "bool":
				clauses, _ := argument.([]Query) // the assertion fails for minimum_should_match, which is a number
				if field == "should" && !slices.ContainsFunc(clauses, matches) || field == "must_not" && slices.ContainsFunc(clauses, matches) ||
					field == "filter" && slices.Contains(mapSlice(clauses, matches), false) {
					return false
				}
			case "terms":
				return slices.ContainsFunc(fields[field], func(term string) bool { return slices.Contains(argument.([]string), term) })
			case "range":
				return slices.ContainsFunc(fields[field], func(term string) bool { return inRange(argument.(Query), term, field) })
			case "wildcard":
				pattern := strings.NewReplacer(`\\\*`, `\*`, `\\\?`, `\?`, `\*`, `.*`, `\?`, `.`).Replace(regexp.QuoteMeta(argument.(string)))
				return slices.ContainsFunc(fields[field], regexp.MustCompile("^"+pattern+"$").MatchString)
			default:
				panic("unknown query " + kind)
			}
		}
	}
	return true
}

// inRange evaluates a range query on one term. It compares entitlement keys as text, and ids as numbers.
func inRange(bounds Query, term, field string) bool {
	for name, bound := range bounds {
		order := strings.Compare(term, bound.(string))
		if !strings.HasSuffix(field, ".keys") {
			order = cmp.Compare(toID(term), toID(bound.(string)))
		}
		if !map[string]bool{"gt": order > 0, "gte": order >= 0, "lt": order < 0, "lte": order <= 0}[name] {
			return false
		}
	}
	return true
}

func queryOf(filter *Filter) Query {
	return filter.Queries(func(ids IDList) any { return FormatIDs(ids) }, "")[0]
}

// rangeCase is a test case: a shop with a catalog filter, and the ids of the entries that the filter must allow.
type rangeCase struct {
	name string
	shop *filterShop
	want string
}

// checkRanges checks that Allows, Judge and the engine query each allow exactly the expected entries.
func checkRanges(t *testing.T, cases []rangeCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			filter, unsupported := c.shop.build(t)
			if filter == nil {
				t.Fatal(unsupported)
			}
			query, ranges := queryOf(filter), map[string][]string{}
			for _, entry := range c.shop.catalog.Entries {
				e := contentOf(c.shop.catalog, english(), entry.ID).Entitlement
				fields := map[string][]string{
					"entitlement.entry": {formatID(e.Entry)}, "entitlement.product": {formatID(e.Product)}, "entitlement.keys": e.Keys,
				}
				for way, allowed := range map[string]bool{
					"Allows": filter.Allows(&e), "Judge": filter.Judge(&e, formatID).Allowed, "the query": queryMatches(query, fields),
				} {
					if allowed {
						ranges[way] = append(ranges[way], formatID(entry.ID))
					}
				}
			}
			for _, way := range []string{"Allows", "Judge", "the query"} {
				if got := strings.Join(ranges[way], " "); got != c.want {
					t.Errorf("%s gives %q, want %q", way, got, c.want)
				}
			}
		})
	}
}

func TestProductSetsDecideBeforeCategories(t *testing.T) {
	shop := newFilterShop
	checkRanges(t, []rangeCase{
		{"an empty filter allows everything", shop(), "1 2 3 4 5 6 7 8"},
		{"an excluded product takes its items along", shop().set(0, 1), "4 5 6 7 8"},
		{"an excluded item leaves its product", shop().set(0, 2), "1 3 4 5 6 7 8"},
		{"an item's own row beats its product's", shop().set(0, 1, 5).set(1, 2, 4), "2 4 6 7 8"},
		{"exclusion wins a tie", shop().set(1, 8, 7).set(0, 8), "1 2 3 4 5 6 7"},
		{"a set beats a category", shop().exclude(wholeCatalog).include(clothing).set(1, 4).set(0, 7), "1 2 3 4 5 6"},
		{"the types 2 and 3 exclude and include too", shop().exclude(camping).set(2, 2).set(3, 5), "1 3 5"},
	})
}

func TestTheNearestCategoryDecidesAndExclusionWinsBetweenPaths(t *testing.T) {
	shop := newFilterShop
	alsoIn := func(entry, catalog, category int64) func(*filterShop) {
		return func(s *filterShop) {
			s.catalog.Placements = append(s.catalog.Placements, PlacementRow{entry, catalog, category, nil})
		}
	}
	checkRanges(t, []rangeCase{
		{"an excluded catalog", shop().exclude(wholeCatalog), ""},
		{"an excluded subtree", shop().exclude(shelter), "1 2 3 7 8"},
		{"an including row alone excludes nothing", shop().include(tents), "1 2 3 4 5 6 7 8"},
		{"a category beats the catalog", shop().exclude(wholeCatalog).include(shelter), "4 5 6"},
		{"an inclusion below an exclusion", shop().exclude(camping).include(tents), "1 2 3 4 5 6"},
		{"an exclusion below an inclusion", shop().exclude(wholeCatalog).include(camping).exclude(tents), "7 8"},
		{"three levels", shop().exclude(camping).include(shelter).exclude(tents), "1 2 3"},
		{"two paths that disagree", shop().include(clothing).exclude(camping), "1 2 3"},
		{"a row below both paths beats both", shop().exclude(clothing).exclude(camping).include(gifts), "7"},
		{"a path with no row leaves the decision to the other path", shop().exclude(wholeCatalog).include(clothing), "1 2 3 7"},
		{"an item's second placement is excluded", shop().exclude(camping).include(tents).with(alsoIn(5, testCatalog, shelter)), "1 2 3 4 6"},
		{"a placement in another catalog does not count", shop().exclude(shelter).with(alsoIn(8, 11, shelter)), "1 2 3 7 8"},
		{"a row for a missing category does nothing", shop().exclude(99), "1 2 3 4 5 6 7 8"},
	})
}

func TestAConditionComparesValuesTextsNumbersAndProperties(t *testing.T) {
	only := func(c testCondition) *filterShop { return newFilterShop().include(wholeCatalog, c) }
	checkRanges(t, []rangeCase{
		{"a value by id, with the product of the item", only(ofAttribute(colour, "STRING_EQUALS", byID(red))), "1 2"},
		{"any of several values", only(ofAttribute(colour, "in", byID(red), byText("Blue"))), "1 2 3"},
		{"a text in any language", only(ofAttribute(colour, "equals", byText("Rot"))), "1 2"},
		{"a text in its own language", only(ofAttribute(colour, "equals", byText("Rot").in(-3))), "1 2"},
		{"a text in another language", only(ofAttribute(colour, "equals", byText("Rot").in(-1))), ""},
		{"case counts", only(ofAttribute(colour, "equals", byText("blue"))), ""},
		{"equals needs the whole text", only(ofAttribute(colour, "equals", byText("red"))), ""},
		{"contains does not", only(ofAttribute(colour, "contains", byText("k r"))), "1 2"},
		{"an id stands for its text", only(ofAttribute(colour, "contains", byID(blue))), "1 3"},
		{"a negation allows entries with no value", only(ofAttribute(colour, "STRING_NOT_EQUALS", byID(red))), "1 3 4 5 6 7 8"},
		{"not equals", only(ofAttribute(colour, "not equals", byText("Blue"))), "1 2 4 5 6 7 8"},
		{"not in needs none of the values", only(ofAttribute(colour, "not in", byID(red), byID(blue))), "1 4 5 6 7 8"},
		{"not contains", only(ofAttribute(colour, "not contains", byText("lu"))), "1 2 4 5 6 7 8"},

		{"an item inherits a value only if it has none", only(ofAttribute(weight, "NUMBER_EQUALS", byNumber(2.5))), "4 5"},
		{"an integer equals its decimal form", only(ofAttribute(weight, "NUMBER_EQUALS", byText("10.0"))), "4 6"},
		{"not equal to a number", only(ofAttribute(weight, "NUMBER_NOT_EQUALS", byNumber(10))), "1 2 3 4 5 7 8"},
		{"less than leaves out the bound", only(ofAttribute(weight, "NUMBER_LESS_THAN", byNumber(2.5))), "7"},
		{"not greater than includes the bound", only(ofAttribute(weight, "NUMBER_NOT_GREATER_THAN", byNumber(2.5))), "4 5 7"},
		{"greater than leaves out the bound", only(ofAttribute(weight, "NUMBER_GREATER_THAN", byNumber(2.5))), "4 6"},
		{"not less than includes the bound", only(ofAttribute(weight, "NUMBER_NOT_LESS_THAN", byID(light))), "4 5 6"},
		{"negative numbers are in order", only(ofAttribute(weight, "NUMBER_GREATER_THAN", byNumber(-2))), "4 5 6 7"},
		{"a text is no number", only(ofAttribute(colour, "NUMBER_LESS_THAN", byNumber(1))), ""},

		{"an item has its product's part number too", only(ofProperty("PartNumber", "in", byText("SKU-1"), byText("SKU-6"))), "1 2 3 6"},
		{"an item's own brand hides its product's", only(ofProperty("ManufacturerName", "equals", byText("Acme"))), "1 2"},
		{"a star is only a star", only(ofProperty("ManufacturerPartNumber", "contains", byText("*1"))), "4 5 6"},
		{"a star is no wildcard", only(ofProperty("ManufacturerPartNumber", "contains", byText("T*0"))), ""},
	})
}

func TestConditionsCombineWithTheirRowsAndGroups(t *testing.T) {
	shop := newFilterShop
	isRed, isAcme := ofAttribute(colour, "equals", byID(red)), ofProperty("ManufacturerName", "equals", byText("Acme"))
	isBolt := ofProperty("ManufacturerName", "equals", byText("Bolt"))
	const allOfThem, anyOfThem = 0, 1
	checkRanges(t, []rangeCase{
		{"an including row excludes the others, only in its category", shop().include(clothing, isRed), "1 2 4 5 6 8"},
		{"excluding a colour leaves the product its other items", shop().exclude(clothing, isRed), "1 3 4 5 6 7 8"},
		{"an excluding row leaves the others to the next row up",
			shop().exclude(camping).exclude(tents, ofAttribute(weight, "equals", byID(heavy))), "1 2 3"},
		{"an excluding row leaves the others to the catalog's row", shop().exclude(wholeCatalog).exclude(clothing, isRed), ""},
		{"a nearer including row overrides a condition", shop().include(camping, isRed).include(shelter), "1 2 3 4 5 6"},
		{"all conditions of a group", shop().include(wholeCatalog, isRed.inGroup(1, allOfThem), isBolt.inGroup(1, allOfThem)), ""},
		{"any condition of a group", shop().include(wholeCatalog, isRed.inGroup(1, anyOfThem), isBolt.inGroup(1, anyOfThem)), "1 2 3"},
		{"all groups of a row", shop().row(wholeCatalog, 0, allOfThem, isRed.inGroup(1, 0), isAcme.inGroup(2, 0)), "1 3 4 5 6 7 8"},
		{"any group of a row", shop().row(wholeCatalog, 0, anyOfThem, isRed.inGroup(1, 0), isBolt.inGroup(2, 0)), "1 4 5 6 7 8"},
		{"a lone condition needs no relation", shop().row(wholeCatalog, 1, -1, isRed.inGroup(1, -1)), "1 2"},
	})
}

func TestAnEntryIsJudgedByDataThatIsNewerThanTheContract(t *testing.T) {
	blueBecomes := func(text string) func(*filterShop) {
		return func(s *filterShop) {
			s.catalog.ComparedValues = slices.Clone(s.catalog.ComparedValues)
			s.catalog.ComparedValues[2].String = text
		}
	}
	newCategoryFor := func(entry, parent int64) func(*filterShop) {
		return func(s *filterShop) {
			const added = 50
			s.catalog.Hierarchy.Categories = append(slices.Clone(s.catalog.Hierarchy.Categories), CategoryRow{ID: added})
			s.catalog.Hierarchy.Links = append(slices.Clone(s.catalog.Hierarchy.Links), LinkRow{testCatalog, added, &parent, nil})
			s.catalog.Placements = append(s.catalog.Placements, PlacementRow{entry, testCatalog, added, nil})
		}
	}
	withoutProducts := func(s *filterShop) { s.catalog.Relations = nil }
	withoutTexts := func(s *filterShop) { s.catalog.ComparedValues = nil }
	shop, isBlue := newFilterShop, ofAttribute(colour, "equals", byText("Blue"))
	checkRanges(t, []rangeCase{
		{"a value renamed into an exclusion",
			shop().exclude(wholeCatalog, ofAttribute(colour, "contains", byText("red"))).with(blueBecomes("Light red")), "1 4 5 6 7 8"},
		{"a value renamed out of an inclusion", shop().include(wholeCatalog, isBlue).with(withoutProducts).with(blueBecomes("Navy")), ""},
		{"an entry that does not have its texts yet", shop().include(wholeCatalog, isBlue).with(withoutTexts), "1 3"},
		{"a new category below an excluded one", shop().exclude(shelter).with(newCategoryFor(8, shelter)), "1 2 3 7"},
		{"a new path around an included category", shop().exclude(camping).include(tents).with(newCategoryFor(5, shelter)), "1 2 3 4 6"},
		{"a new path through an included category", shop().exclude(camping).include(tents).with(newCategoryFor(5, tents)), "1 2 3 4 5 6"},
	})
}

func TestAFilterThatCannotBeEvaluatedMakesTheContractUnsupported(t *testing.T) {
	shop := newFilterShop
	only := func(c ...testCondition) *filterShop { return shop().include(clothing, c...) }
	isRed := ofAttribute(colour, "equals", byID(red))
	substrings := func(count int) *filterShop {
		return only(ofProperty("PartNumber", "contains", mapSlice(idsUpTo(count), func(id int64) OperandRow { return byText(formatID(id)) })...))
	}
	for _, c := range []struct {
		shop *filterShop
		want string // part of the expected reason why the filter is unsupported; empty if it is supported
	}{
		{only(ofAttribute(colour, "like", byText("B"))), `operator "like"`},
		{only(ofAttribute(colour, "equals")), "no value"},
		{only(ofAttribute(colour, "equals", byText(""))), "no value"},
		{only(ofAttribute(colour, "contains", byID(99))), "no value"},
		{only(ofProperty("PartNumber", "equals", byText(""))), "no value"},
		{only(ofAttribute(weight, "NUMBER_LESS_THAN", byText("heavy"))), `numbers with "heavy"`},
		{only(ofAttribute(weight, "NUMBER_LESS_THAN", byText("NaN"))), `numbers with "NaN"`},
		{only(ofAttribute(weight, "NUMBER_LESS_THAN", byNumber(math.Inf(1)))), "no value"},
		{only(ofProperty("Weight", "equals", byText("1"))), `property "Weight"`},
		{only(ofProperty("PartNumber", "NUMBER_EQUALS", byNumber(1))), "as a number"},
		{only(isRed).with(func(s *filterShop) { s.filter.Conditions[0].Type = 2 }), "neither"},
		{only(isRed).with(func(s *filterShop) { s.filter.Conditions[0].Attribute = nil }), "neither"},
		{only(isRed.inGroup(1, -1), isRed.inGroup(1, -1)), "CFCONDGRP 1"},
		{shop().row(clothing, 1, -1, isRed.inGroup(1, 0), isRed.inGroup(2, 0)), "CFCATGROUP 1"},
		{shop().row(clothing, -1, 0), "category row of the type -1"},
		{shop().set(4, 1), "product set of the type 4"},
		{shop().with(func(s *filterShop) { s.filter.Filters[0].Catalog = 11 }), "not a master catalog"},
		{substrings(290), ""},
		{substrings(301), "the limit is 300"},
		{shop().set(0, idsUpTo(1_000_000)...).set(1, 1), ""},
		{shop().set(0, idsUpTo(1_000_000)...).set(1, -1), "the limit is 1000000"},
	} {
		filter, cause := c.shop.build(t)
		if !strings.Contains(cause, c.want) || (filter != nil) != (c.want == "") {
			t.Errorf("the cause is %q, want %q", cause, c.want)
		}
	}
}

func idsUpTo(last int) (ids []int64) {
	for id := range int64(last) {
		ids = append(ids, id+1)
	}
	return ids
}

func TestALongRunOfIDsBecomesARangeThatFindsExactlyThoseIDs(t *testing.T) {
	run := slices.DeleteFunc(idsUpTo(3000), func(id int64) bool { return id < 100 || id%500 == 250 })
	filter := &Filter{Excluded: slices.Concat([]int64{math.MinInt64, 7}, run, []int64{5000, math.MaxInt64})}
	query := queryOf(filter)
	for _, id := range append(idsUpTo(3100), 5000, math.MinInt64, math.MaxInt64) {
		if allowed := queryMatches(query, map[string][]string{"entitlement.entry": {formatID(id)}}); allowed == slices.Contains(filter.Excluded, id) {
			t.Errorf("entry %d is allowed: %t", id, allowed)
		}
	}
	if size := len(fmt.Sprint(query)); size > len(run) {
		t.Errorf("the query has %d bytes, so it spells out the run", size)
	}
}

func TestAVerdictNamesWhatDecided(t *testing.T) {
	shop := newFilterShop().include(clothing, ofAttribute(colour, "equals", byID(red))).exclude(camping).set(1, 4)
	filter, _ := shop.build(t)
	categoryName := func(id int64) string { return map[int64]string{clothing: "Clothing"}[id] }
	for id, want := range map[int64]string{
		2: "includes the entries of the category “Clothing” that meet its conditions, as this one does (CFCATGROUP 1)",
		3: "and this one does not (CFCATGROUP 1)",
		4: "includes it (CFPRODUCTSET)",
		5: "includes its product 4 (CFPRODUCTSET)",
		8: "excludes the category 2 (CFCATGROUP 2)",
	} {
		if got := filter.Judge(&contentOf(shop.catalog, english(), id).Entitlement, categoryName).Why; !strings.HasSuffix(got, want) {
			t.Errorf("entry %d: got %q, want %q", id, got, want)
		}
	}
	var none *Filter
	expect(t, none.Allows(&Entitlement{}) && none.Judge(&Entitlement{}, categoryName).Allowed, true)
}

func TestOnlyAttributesComparedByTextOrNumberHaveTheirValuesRead(t *testing.T) {
	shop := newFilterShop().include(clothing, ofAttribute(1, "not in", byID(red)), ofAttribute(4, "in", byID(red), byText("Blue")),
		ofAttribute(3, "NUMBER_LESS_THAN", byID(light)), ofAttribute(2, "contains", byID(red)), ofProperty("PartNumber", "equals", byText("A")))
	expect(t, shop.filter.ComparedAttributes(), []int64{2, 3, 4})
}
