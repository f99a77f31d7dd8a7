package transforms

import (
	"fmt"
	"strings"
	"testing"
)

// element is an element of a price rule, with its attributes as "name=value" and its children.
type element struct {
	template, attributes string
	children             []element
}

func path(steps ...element) element   { return element{"path", "", steps} }
func branch(paths ...element) element { return element{"simpleBranch", "", paths} }
func fromList(list int) element       { return element{"priceList", fmt.Sprint("priceListId=", list), nil} }
func nested(rule int) element {
	return element{"nestedPriceRule", fmt.Sprint("priceRuleId=", rule), nil}
}

func markUp(percent string) element {
	return element{"calculatePrice", "calculationType=markUp markUpPercentage=" + percent, nil}
}

func markDown(percent string) element {
	return element{"calculatePrice", "calculationType=markDown markDownPercentage=" + percent, nil}
}

func ifListed(list int, answer string) element {
	return element{"priceListCondition", fmt.Sprintf("priceListId=%d inPriceLists=%s", list, answer), nil}
}

func coordinator(kind string, paths ...element) element {
	return element{"coordinatorBranch", "coordinatorType=" + kind, paths}
}

// ruleRows builds one price rule from each root element. The rules get the ids 1, 2 and so on, and store 1 uses them all.
// Elements are numbered depth-first: the third has the id 3 and the identifier "e3".
func ruleRows(roots ...element) (rows RuleRows) {
	var add func(rule int64, parent string, e element)
	add = func(rule int64, parent string, e element) {
		id := int64(len(rows.Elements) + 1)
		row := ElementRow{ID: id, Rule: rule, Template: e.template, Identifier: fmt.Sprint("e", id), Parent: parent}
		for attribute := range strings.FieldsSeq(e.attributes) {
			name, value, _ := strings.Cut(attribute, "=")
			row.Names, row.Values = append(row.Names, name), append(row.Values, value)
			if name == "priceListId" && isID(value) {
				row.Lists = append(row.Lists, toID(value))
			}
		}
		rows.Elements = append(rows.Elements, row)
		for _, child := range e.children {
			add(rule, row.Identifier, child)
		}
	}
	for i, root := range roots {
		id := int64(i + 1)
		rows.Named = append(rows.Named, NamedRuleRow{1, id})
		rows.Rules = append(rows.Rules, RuleRow{id, "Trade"})
		add(id, "", root)
	}
	return rows
}

func (rows *ProductRows) ruled(roots ...element) *ProductRows {
	rows.Rules = ruleRows(roots...)
	return rows
}

// itemUnder returns the rows of one item, priced by the given rules. The item costs 100 in price list 7, 80 in list 8 and 120 in
// list 9. It has no offer in list 99.
func itemUnder(roots ...element) *ProductRows {
	return newShop("1 Item").offer(1, 7, "USD 100", "USD 1").offer(1, 8, "USD 80").offer(1, 9, "USD 120").ruled(roots...)
}

func TestARulesElementsGiveAnEntryItsPrice(t *testing.T) {
	in := func(list int) element { return path(fromList(list)) }
	checkPrices(t, "rule-1", []priceCase{
		{"a list gives its best offer, whichever store has the list", itemUnder(in(7)), "usd 100"},
		{"a list without an offer gives no price", itemUnder(in(99)), ""},
		{"a later list replaces the price so far", itemUnder(path(fromList(7), markUp("50"), fromList(8))), "usd 80"},
		{"a mark-up", itemUnder(path(fromList(7), markUp("12.5"))), "usd 112.5"},
		{"a mark-down", itemUnder(path(fromList(7), markDown("12.5"))), "usd 87.5"},
		{"calculations compound", itemUnder(path(fromList(7), markUp("10"), markDown("10"))), "usd 99"},
		{"a percentage may have a sign, or no whole part", itemUnder(path(fromList(7), markUp("+.5"), markUp("-50"))), "usd 50.25"},
		{"a mark-down of 100 percent is free", itemUnder(path(fromList(7), markDown("100"))), "usd 0"},
		{"a calculation before any list changes nothing", itemUnder(path(markUp("10"), fromList(7))), "usd 100"},
		{"a nested rule works on the price so far", itemUnder(path(fromList(8), nested(2), markUp("1")), path(markDown("50"))), "usd 40.4"},

		{"a branch takes the first path whose condition is met",
			itemUnder(branch(path(ifListed(99, "yes"), fromList(7)), path(ifListed(8, "yes"), fromList(8)), in(9))), "usd 80"},
		{"a condition may ask that there is no offer",
			itemUnder(branch(path(ifListed(7, "no"), fromList(7)), path(ifListed(99, "no"), fromList(9)))), "usd 120"},
		{"a path without a condition is taken even if it gives no price", itemUnder(branch(in(99), in(7))), ""},
		{"a branch with no path to take gives no price", itemUnder(path(fromList(7), branch(path(ifListed(99, "yes"))))), ""},
		{"a branch's path starts from the price so far", itemUnder(path(fromList(7), branch(path(markDown("5"))))), "usd 95"},

		{"the lowest price", itemUnder(coordinator("lowestPrice", in(7), in(8), in(99), in(9))), "usd 80"},
		{"the highest price", itemUnder(coordinator("highestPrice", in(99), in(7), in(9), in(8))), "usd 120"},
		{"the first valid path", itemUnder(coordinator("firstValidPath", in(99), in(7), in(8), in(9))), "usd 100"},
		{"a coordinator skips a path whose condition fails",
			itemUnder(coordinator("lowestPrice", in(7), path(ifListed(99, "yes"), fromList(8)))), "usd 100"},
		{"a coordinator with no priced path gives no price", itemUnder(coordinator("lowestPrice", in(99))), ""},
		{"each currency takes its own path",
			itemUnder(branch(path(ifListed(8, "yes"), fromList(8)), in(7))).offer(1, 7, "EUR 90"), "eur 90, usd 80"},
	})
}

func TestARulesResultIsRoundedOnceHalfUp(t *testing.T) {
	item := func(price string, steps ...element) *ProductRows {
		return newShop("1 Item").offer(1, 7, price).ruled(path(append([]element{fromList(7)}, steps...)...))
	}
	checkPrices(t, "rule-1", []priceCase{
		{"half a cent goes up, even from an even digit", item("USD 0.25", markDown("50")), "usd 0.13"},
		{"less than half goes down", item("USD 1.00499"), "usd 1"},
		{"the arithmetic is decimal", item("USD 1.005"), "usd 1.01"},
		{"a step's result is not rounded", item("USD 0.25", markDown("50"), markUp("100")), "usd 0.25"},
		{"yen have no decimals", item("JPY 101", markDown("50")), "jpy 51"},
		{"dinars have three", item("KWD 1.2345"), "kwd 1.235"},
		{"an unknown currency has two", item("POINTS 1.235"), "points 1.24"},
	})
}

func TestProductsAndBundlesFollowFromTheRulesPrices(t *testing.T) {
	shop := func(bean string) *ProductRows {
		return newShop("1 "+bean, "2 Item", "3 Item").offer(2, 7, "USD 0.25").offer(3, 7, "USD 10").offer(3, ownList, "USD 0.01").
			ruled(path(fromList(7), markDown("50")))
	}
	checkPrices(t, "rule-1", []priceCase{
		{"a product costs what its cheapest item does under the rule", shop("Product").items(1, 2, 3), "usd 0.13"},
		{"a product's own price comes first", shop("Product").items(1, 2, 3).offer(1, 7, "USD 30"), "usd 15"},
		{"a bundle sums its components' rounded prices", shop("Bundle").component(1, 2, new(2.0)).component(1, 3, nil), "usd 5.26"},
		{"a sum with a fractional quantity is rounded", shop("Bundle").component(1, 2, new(0.5)), "usd 0.07"},
	})
}

func TestARuleThatCannotBeEvaluatedGivesNoPriceAndSaysWhy(t *testing.T) {
	edited := func(edit func(*RuleRows)) RuleRows {
		rows := ruleRows(path(fromList(7), path(markUp("1"))))
		edit(&rows)
		return rows
	}
	second := func(e element) RuleRows { return ruleRows(path(e, fromList(7))) }
	const badSecond, noTree = "cannot be evaluated (PRELEMENT 2)", "do not form a tree"
	for name, c := range map[string]struct {
		rows RuleRows
		want string
	}{
		"an unknown element":             {second(element{template: "equation"}), badSecond},
		"an unknown calculation":         {second(element{"calculatePrice", "calculationType=fixed fixedPercentage=1", nil}), badSecond},
		"the wrong kind of percentage":   {second(element{"calculatePrice", "calculationType=markUp markDownPercentage=1", nil}), badSecond},
		"a percentage with an exponent":  {second(markUp("1e2")), badSecond},
		"two percentages":                {second(markUp("1 markUpPercentage=2")), badSecond},
		"a mark-down below zero":         {second(markDown("100.01")), badSecond},
		"a list that is not an id":       {second(element{"priceList", "priceListId=retail", nil}), badSecond},
		"a list with a child":            {second(element{"priceList", "priceListId=7", []element{path()}}), badSecond},
		"a condition with no list":       {second(element{"priceListCondition", "inPriceLists=yes", nil}), badSecond},
		"a condition with no answer":     {second(ifListed(7, "maybe")), badSecond},
		"an unknown coordinator":         {second(coordinator("average", path())), badSecond},
		"a branch with no paths":         {second(branch()), badSecond},
		"a branch with another child":    {second(branch(path(), fromList(7))), badSecond},
		"a nested rule that is missing":  {second(nested(2)), badSecond},
		"a nested rule that is no id":    {second(element{"nestedPriceRule", "priceRuleId=", nil}), badSecond},
		"a rule nested in itself":        {second(nested(1)), badSecond},
		"two rules nested in each other": {ruleRows(path(nested(2), fromList(7)), path(nested(1))), badSecond},
		"a deleted rule":                 {edited(func(r *RuleRows) { r.Rules = nil }), "missing or marked for delete"},
		"no elements":                    {edited(func(r *RuleRows) { r.Elements = nil }), noTree},
		"a missing parent":               {edited(func(r *RuleRows) { r.Elements[3].Parent = "gone" }), noTree},
		"a cycle of parents":             {edited(func(r *RuleRows) { r.Elements[2].Parent = "e4" }), noTree},
		"two parents of one name":        {edited(func(r *RuleRows) { r.Elements[1].Identifier = "e3" }), noTree},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := NewRules(c.rows).Get(testStore(), 1); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			shop := itemUnder()
			shop.Rules = c.rows
			expect(t, spell(contentOf(shop, english(), 1).Prices["rule-1"]), "")
		})
	}
}

func TestARuleMayHaveAThousandElementsCountingEachUseOfANestedRule(t *testing.T) {
	ofSize := func(elements int) element {
		root := path()
		for range elements - 1 {
			root.children = append(root.children, fromList(7))
		}
		return root
	}
	checkPrices(t, "rule-1", []priceCase{
		{"1,000", itemUnder(ofSize(1000)), "usd 100"},
		{"1,001", itemUnder(ofSize(1001)), ""},
		{"3 and twice 498", itemUnder(path(nested(2), nested(2)), ofSize(498)), "usd 100"},
		{"3 and twice 499", itemUnder(path(nested(2), nested(2)), ofSize(499)), ""},
	})
}

func TestOnlyAStoresFirstHundredRulesAreIndexed(t *testing.T) {
	roots := make([]element, 101)
	for i := range roots {
		roots[i] = fromList(7)
	}
	rows := itemUnder(roots...)
	prices := contentOf(rows, english(), 1).Prices
	expect(t, []string{spell(prices["rule-100"]), spell(prices["rule-101"])}, []string{"usd 100", ""})

	rules := NewRules(rows.Rules)
	_, lastErr := rules.Get(testStore(), 100)
	_, pastErr := rules.Get(testStore(), 101)
	if lastErr != nil || pastErr == nil {
		t.Errorf("rule 100 gives %v, and rule 101 gives %v", lastErr, pastErr)
	}
	expect(t, len(rules.Indexed(&Store{ID: 2})), 0)
}

func TestATraceNamesEachStepAndItsResult(t *testing.T) {
	products := NewProducts(itemUnder(
		branch(path(ifListed(99, "yes")), path(coordinator("lowestPrice", path(fromList(99)), path(fromList(8))), nested(2))),
		markDown("12.345"),
	))
	rule, err := products.Rules.Get(testStore(), 1)
	if err != nil {
		t.Fatal(err)
	}
	entry := products.Live(testStore(), 1)
	trace := rule.Trace(entry, "usd")
	want := []string{"is not taken", "no valid offer in the price list 99", "80, by offer 3", "lowestPrice is 80", "rule 2", "gives 70.124", "rounded: 70.12"}
	if len(trace) != len(want) {
		t.Fatalf("the trace is %q", trace)
	}
	for i := range want {
		if !strings.Contains(trace[i], want[i]) {
			t.Errorf("step %d is %q, want it to say %q", i, trace[i], want[i])
		}
	}
	inEuros := rule.Trace(entry, "eur")
	expect(t, inEuros[len(inEuros)-1], "no price")
}
