package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

var (
	textOperators   = []string{"STRING_EQUALS", "STRING_NOT_EQUALS", "equals", "not equals", "in", "not in", "contains", "not contains"}
	numberOperators = strings.Fields("NUMBER_EQUALS NUMBER_NOT_EQUALS NUMBER_LESS_THAN NUMBER_NOT_LESS_THAN NUMBER_GREATER_THAN NUMBER_NOT_GREATER_THAN")
	propertyKinds   = map[string]string{"PartNumber": "sku", "ManufacturerPartNumber": "mpn", "ManufacturerName": "brand"}
)

func isNegation(operator string) bool {
	return strings.HasPrefix(operator, "not ") || strings.HasSuffix(operator, "NOT_EQUALS")
}

func isEquality(operator string) bool {
	return !strings.HasSuffix(operator, "contains") && !strings.HasSuffix(operator, "THAN")
}

// The scalar function returns a CFCONDVAL or ATTRVALDESC row's value as text, from whichever typed column is set.
func scalar(r row) string {
	float := ""
	if number, ok := r.decimal("floatvalue"); ok {
		float = number.String()
	}
	return cmp.Or(r["stringvalue"], r["integervalue"], float, r["value"])
}

func (v *view) filterRows(filter row) rows {
	return v.where("cfcatgroup", "catfilter_id", filter["catfilter_id"]).by("cfcatgroup_id")
}

// groupsOf returns the condition groups that belong to a CFCATGROUP row of a catalog filter. It leaves out empty groups.
func (v *view) groupsOf(category row) rows {
	return v.where("cfcondgrp", "cfcatgroup_id", category["cfcatgroup_id"]).by("cfcondgrp_id").filter(func(group row) bool { return len(v.conditionsOf(group)) > 0 })
}

func (v *view) conditionsOf(group row) rows {
	return v.where("cfcond", "cfcondgrp_id", group["cfcondgrp_id"]).by("cfcond_id")
}

func (v *view) isFilterSupported(filter row) bool {
	sets := v.where("cfproductset", "catfilter_id", filter["catfilter_id"])
	supported := slices.Contains(v.masterCatalogs(), filter["catalog_id"]) && len(sets.with("type", "0", "1", "2", "3")) == len(sets)
	isFlag := func(value string) bool { return value == "0" || value == "1" }
	for _, category := range v.filterRows(filter) {
		groups := v.groupsOf(category)
		supported = supported && isFlag(category["type"]) && (len(groups) < 2 || isFlag(category["condgrprelation"]))
		for _, group := range groups {
			supported = supported && (len(v.conditionsOf(group)) < 2 || isFlag(group["conditionrelation"]))
			for _, condition := range v.conditionsOf(group) {
				_, ok := v.operands(condition)
				supported = supported && ok
			}
		}
	}
	return supported
}

// The operands method returns the operands of a catalog filter's condition: texts if it tests a property, or the ids of the
// matching values if it tests an attribute. ok is false for an unsupported condition.
func (v *view) operands(condition row) (found []string, ok bool) {
	operator, given := condition["operator"], v.where("cfcondval", "cfcond_id", condition["cfcond_id"])
	ofNumbers := slices.Contains(numberOperators, operator)
	onProperty := condition["type"] == "1" && propertyKinds[condition["propertyname"]] != "" && !ofNumbers
	if len(given) == 0 || !ofNumbers && !slices.Contains(textOperators, operator) || !onProperty && (condition["type"] != "0" || !condition.has("attr_id")) {
		return nil, false
	}
	for _, operand := range given {
		if operand.has("attrval_id") && !onProperty && isEquality(operator) {
			found = append(found, operand["attrval_id"])
			continue
		}
		var texts rows
		for _, value := range v.where("attrval", "attr_id", condition["attr_id"]) {
			texts = append(texts, v.where("attrvaldesc", "attrval_id", value["attrval_id"]).by("language_id")...)
		}
		if operand.has("language_id") && !ofNumbers {
			texts = texts.with("language_id", operand["language_id"])
		}
		wanted := scalar(operand)
		if operand.has("attrval_id") && !onProperty {
			own := append(rows{nil}, texts.with("attrval_id", operand["attrval_id"])...)
			wanted = scalar(own[len(own)-1])
		}
		if _, err := strconv.ParseFloat(wanted, 64); wanted == "" || ofNumbers && err != nil {
			return nil, false
		}
		if onProperty {
			found = append(found, wanted)
		} else {
			found = append(found, texts.filter(func(text row) bool { return compares(scalar(text), operator, wanted) }).column("attrval_id")...)
		}
	}
	return set(found), true
}

// The compares function reports whether a value matches an operand. It treats "not equals" as "equals", and "not contains"
// as "contains", because the caller negates the result.
func compares(value, operator, operand string) bool {
	if !slices.Contains(numberOperators, operator) {
		return value == operand || strings.HasSuffix(operator, "contains") && strings.Contains(value, operand)
	}
	a, notANumber := strconv.ParseFloat(value, 64)
	b, _ := strconv.ParseFloat(operand, 64)
	return notANumber == nil && map[string]bool{
		"NUMBER_EQUALS": a == b, "NUMBER_NOT_EQUALS": a == b, "NUMBER_LESS_THAN": a < b, "NUMBER_NOT_LESS_THAN": !(a < b),
		"NUMBER_GREATER_THAN": a > b, "NUMBER_NOT_GREATER_THAN": !(a > b),
	}[operator]
}

// listedIn returns the entries in a catalog filter's product sets. Only sets of the given types count.
func (v *view) listedIn(filter row, types ...string) []string {
	var members rows
	for _, r := range v.where("cfproductset", "catfilter_id", filter["catfilter_id"]).with("type", types...) {
		members = append(members, v.where("prsetcerel", "productset_id", r["productset_id"])...)
	}
	return members.by("catentry_id").distinct("catentry_id").column("catentry_id")
}

// The allows method reports whether a catalog filter allows an entry. If one of the filter's product sets lists the entry or its
// product, that set decides. Otherwise the method walks up from each of the entry's categories in the master catalog, and
// stops at the nearest category where the filter includes or excludes the entry.
func (v *view) allows(filter row, entry string) bool {
	if filter == nil {
		return true
	}
	for _, named := range []string{entry, v.parentProduct(entry)} {
		if slices.Contains(v.listedIn(filter, "0", "2"), named) {
			return false
		} else if slices.Contains(v.listedIn(filter, "1", "3"), named) {
			return true
		}
	}
	var included, excluded bool
	applyVerdicts := func(category string) (found bool) {
		for _, r := range v.filterRows(filter).with("catgroup_id", category) {
			if meets := v.meets(r, entry); meets || r["type"] == "1" {
				found = true
				included = true
				excluded = excluded || !meets || r["type"] == "0"
			}
		}
		return found
	}
	master, seen := v.master(filter["catalog_id"]), map[string]bool{}
	for next := master.placesOf(entry); len(next) > 0; next = next[1:] {
		if category := next[0]; !seen[category] && (category == "0" || !applyVerdicts(category)) {
			seen[category] = true
			next = append(next, master.parentsOf(category)...)
		}
	}
	if !included {
		applyVerdicts("0")
	}
	return !excluded
}

func (v *view) meets(category row, entry string) bool {
	allOrAny := func(all rows, relation string, each func(row) bool) bool {
		met := len(all.filter(each))
		return met == len(all) || relation == "1" && met > 0
	}
	return allOrAny(v.groupsOf(category), category["condgrprelation"], func(group row) bool {
		return allOrAny(v.conditionsOf(group), group["conditionrelation"], func(condition row) bool {
			operands, _ := v.operands(condition)
			operator, facts := condition["operator"], v.filterFacts(entry)
			values := facts[propertyKinds[condition["propertyname"]]]
			if condition["type"] == "0" {
				operator, values = "equals", facts["value"]
				if (category["type"] == "1") != isNegation(condition["operator"]) {
					values = append(values, facts["item_value"]...)
				}
			}
			return isNegation(condition["operator"]) != slices.ContainsFunc(values, func(value string) bool {
				return slices.ContainsFunc(operands, func(operand string) bool { return compares(value, operator, operand) })
			})
		})
	})
}

// filterFacts returns the facts about an entry that a catalog filter can test. They are keyed by kind, such as "sku" or "brand".
func (v *view) filterFacts(entry string) map[string][]string {
	valued := func(entry string) rows {
		return v.where("catentryattr", "catentry_id", entry).filter(func(r row) bool { return r["attrval_id"] != "0" && v.onPath(v.get("attrval", r["attrval_id"])) })
	}
	own, product := v.get("catentry", entry), v.get("catentry", v.parentProduct(entry))
	inherited := valued(product["catentry_id"]).filter(func(r row) bool { return len(valued(entry).with("attr_id", r["attr_id"])) == 0 })
	facts := map[string][]string{
		"sku": {own["partnumber"], product["partnumber"]}, "mpn": {own["mfpartnumber"], product["mfpartnumber"]},
		"brand": {cmp.Or(own["mfname"], product["mfname"])}, "value": slices.Concat(valued(entry), inherited).column("attrval_id"),
	}
	for _, item := range v.withShownItems(entry)[1:] {
		facts["item_value"] = append(facts["item_value"], valued(item).column("attrval_id")...)
	}
	return facts
}

func (v *view) master(catalog string) *tree {
	if v.masters[catalog] == nil {
		v.masters[catalog] = v.tree(catalog)
	}
	return v.masters[catalog]
}

func (t *tree) placesOf(entry string) []string {
	return slices.Concat(t.ownPlacements(entry), t.ownPlacements(t.parentProduct(entry))).column("catgroup_id")
}

func (t *tree) parentsOf(category string) []string {
	return t.reachable(t.inCatalog("catgrprel", "catgroup_id_child", category), "catgroup_id_parent").column("catgroup_id_parent")
}

func (t *tree) childrenOf(category string) []string {
	return t.reachable(t.inCatalog("catgrprel", "catgroup_id_parent", category), "catgroup_id_child").column("catgroup_id_child")
}

// The closure function returns the given ids, plus every id reached from them by calling `step` repeatedly.
func closure(ids []string, step func(string) []string) []string {
	ids = set(ids)
	for i := 0; i < len(ids); i++ {
		for _, next := range step(ids[i]) {
			if !slices.Contains(ids, next) {
				ids = append(ids, next)
			}
		}
	}
	return ids
}

// entitlement returns the "entitlement" field of an entry. withItems adds the attribute values of the entry's items.
func (v *view) entitlement(entry string, withItems bool) object {
	facts := v.filterFacts(entry)
	if !withItems {
		delete(facts, "item_value")
	}
	hasSecondParent := false // a category in a cycle also counts as having a second parent
	for _, catalog := range v.masterCatalogs() {
		t := v.master(catalog)
		for _, category := range closure(t.placesOf(entry), t.parentsOf) {
			for _, parent := range t.parentsOf(category) {
				facts["link"] = append(facts["link"], catalog+"-"+parent+"/"+category)
			}
			hasSecondParent = hasSecondParent || len(t.parentsOf(category)) > 1 || slices.Contains(closure(t.parentsOf(category), t.parentsOf), category)
		}
		for kind, categories := range map[string][]string{"in": t.placesOf(entry), "under": closure(t.placesOf(entry), t.parentsOf)} {
			for _, category := range categories {
				facts[kind] = append(facts[kind], catalog+"-"+category)
			}
		}
	}
	if len(set(facts["in"])) < 2 && !hasSecondParent {
		delete(facts, "link")
	}
	for _, value := range facts["value"] {
		attribute := v.get("attrval", value)["attr_id"]
		for _, text := range v.where("attrvaldesc", "attrval_id", value) {
			if !slices.ContainsFunc(v.where("cfcond", "attr_id", attribute), v.comparesTexts) {
				break
			}
			facts["compared"] = append(facts["compared"], attribute)
			facts["text"] = append(facts["text"], attribute+"::"+scalar(text), attribute+":"+text["language_id"]+":"+scalar(text))
			if number, err := strconv.ParseFloat(scalar(text), 64); err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
				facts["number"] = append(facts["number"], attribute+":"+sortableNumber(number))
			}
		}
	}
	var keys []string
	for kind, values := range facts {
		for _, value := range values {
			if value != "" {
				keys = append(keys, kind+":"+value)
			}
		}
	}
	return object{"entry": entry, "product": v.parentProduct(entry), "keys": set(keys)}
}

// comparesTexts reports whether a condition compares an attribute's values by content (text or number), and not by id.
func (v *view) comparesTexts(condition row) bool {
	return condition["type"] == "0" && slices.ContainsFunc(v.where("cfcondval", "cfcond_id", condition["cfcond_id"]), func(operand row) bool {
		return !operand.has("attrval_id") || !isEquality(condition["operator"])
	})
}

// sortableNumber encodes a number as text that sorts numerically: the float's bits with the sign bit flipped, or with
// every bit flipped if the number is negative.
func sortableNumber(number float64) string {
	if number < 0 {
		return fmt.Sprintf("%016x", ^math.Float64bits(number))
	}
	return fmt.Sprintf("%016x", math.Float64bits(number)|1<<63)
}

func (v *view) filterDocument(filter row) object {
	if filter == nil {
		return nil
	}
	t, excluded := v.master(filter["catalog_id"]), v.listedIn(filter, "0", "2")
	including := slices.DeleteFunc(v.filterRows(filter).with("type", "1").column("catgroup_id"), func(id string) bool { return id == "0" })
	includedBelow := func(category string) []string {
		return slices.DeleteFunc(closure(t.childrenOf(category), t.childrenOf), func(id string) bool { return !slices.Contains(including, id) })
	}
	categories := v.filterRows(filter).each(func(r row) object {
		category, groups := r["catgroup_id"], v.groupsOf(r)
		var nearer, around, links []string
		if category != "0" && t.paths[category] != nil {
			nearer = slices.DeleteFunc(includedBelow(category), func(id string) bool { return id == category })
		}
		for _, id := range closure([]string{category}[:min(1, len(nearer))], func(id string) []string {
			return slices.DeleteFunc(t.childrenOf(id), func(child string) bool { return len(includedBelow(id)) == 0 || slices.Contains(including, child) })
		}) {
			around = append(around, map[bool]string{true: "under:", false: "in:"}[len(includedBelow(id)) == 0]+t.catalog+"-"+id)
			for _, child := range t.childrenOf(id) {
				if slices.Contains(including, child) || len(includedBelow(child)) > 0 {
					links = append(links, "link:"+t.catalog+"-"+id+"/"+child)
				}
			}
		}
		return object{
			"id": r["cfcatgroup_id"], "category": category, "includes": r["type"] == "1",
			"nearer": slices.SortedFunc(slices.Values(nearer), compareNumbers), "around": set(around), "links": set(links),
			"any": unless(len(groups) < 2 || r["condgrprelation"] != "1", true), "groups": groups.each(v.groupDocument),
		}
	})
	return object{
		"id": filter["catfilter_id"], "identifier": filter["identifier"], "catalog": filter["catalog_id"], "categories": categories,
		"query":    anything, // the Query API's tests check this query by running it
		"excluded": excluded, "included": slices.DeleteFunc(v.listedIn(filter, "1", "3"), func(id string) bool { return slices.Contains(excluded, id) }),
	}
}

func (v *view) groupDocument(group row) object {
	return object{"any": unless(group["conditionrelation"] != "1", true), "conditions": v.conditionsOf(group).each(func(condition row) object {
		values, _ := v.operands(condition)
		kind := "value"
		if condition["type"] == "1" {
			kind = propertyKinds[condition["propertyname"]]
		}
		return object{
			"kind": kind, "values": values, "negated": unless(!isNegation(condition["operator"]), true),
			"contains": unless(kind == "value" || !strings.HasSuffix(condition["operator"], "contains"), true),
			// The model does not predict "matches". The tests in e2e/contracts check that field through the Query API's answers.
			"attribute": unless(!v.comparesTexts(condition), condition["attr_id"]), "matches": unless(!v.comparesTexts(condition), anything),
		}
	})}
}
