package contracts

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/shopper"
	"tidelta/internal/testing/testbed"
)

// After an attribute's values change, a contract's document can be outdated for a while. Excluded entries must stay hidden
// during that time. The test simulates this by changing some values and then restoring the contracts' old documents.
func TestAValueThatAContractDoesNotKnowYetEscapesNoCondition(t *testing.T) {
	t.Parallel()
	const excluding, including = 0, 1 // the values of CFCATGROUP.TYPE
	const material, weight = 13, 14   // the ids of two attributes
	conditions := []struct {
		row, attribute    int
		operator, operand string // operand has three SQL values: the language, the text and the number
		allowed           string
	}{
		{excluding, material, "equals", "NULL, 'Lead', NULL", "SOCKS JACKET-MOSS-S"},
		{excluding, material, "equals", "-3, 'Blei', NULL", "SOCKS JACKET-MOSS-S"},
		{excluding, material, "equals", "-1, 'Blei', NULL", "STOVE SOCKS JACKET-MOSS-S"},
		{excluding, material, "contains", "NULL, 'ea', NULL", "JACKET-MOSS-S"},
		{including, material, "not in", "NULL, 'Leather', NULL", "STOVE JACKET-MOSS-S"},
		{including, material, "equals", "NULL, 'Soft', NULL", "STOVE JACKET-MOSS-S"},
		{excluding, material, "not contains", "NULL, 'Soft', NULL", "STOVE JACKET-MOSS-S"},
		{excluding, weight, "NUMBER_GREATER_THAN", "NULL, NULL, 20", "SOCKS JACKET-MOSS-S"},
		{excluding, weight, "NUMBER_LESS_THAN", "NULL, NULL, -1", "STOVE JACKET-MOSS-S"},
		{including, weight, "NUMBER_NOT_EQUALS", "NULL, NULL, 100", "SOCKS JACKET-MOSS-S"},
	}
	shop := e2e.NewShop(t, testbed.Sample())
	shop.Exec("UPDATE attrvaldesc SET stringvalue = 'Soft' WHERE attrval_id IN (131, 132); DELETE FROM catentryattr WHERE catentry_id = 420")
	for i, c := range conditions {
		shop.Exec(addContract(50+i, fmt.Sprint("'CatalogFilterTC', ", 50+i)) + fmt.Sprintf(`
			INSERT INTO catfilter VALUES (%[1]d, 1, 10001, 'By value'); INSERT INTO cfcatgroup VALUES (%[1]d, %[1]d, 0, %[2]d);
			INSERT INTO cfcondgrp VALUES (%[1]d, %[1]d, 0); INSERT INTO cfcond VALUES (%[1]d, %[1]d, 0, %[3]d, NULL, '%[4]s');
			INSERT INTO cfcondval (cfcondval_id, cfcond_id, language_id, stringvalue, floatvalue) VALUES (%[1]d, %[1]d, %[5]s)`,
			50+i, c.row, c.attribute, c.operator, c.operand))
	}
	instance := shop.Start()
	shop.Wait()
	putBack := keepContracts(shop, instance)

	// Give the stove two new attribute values, and one value that the contracts' documents already list. Give the socks a
	// new weight, and rename their material.
	shop.Change(`INSERT INTO attrval (attrval_id, attr_id, storeent_id) VALUES (130, 13, 10501), (148, 14, 10501), (149, 14, 10501);
		INSERT INTO attrvaldesc (attrval_id, language_id, attr_id, stringvalue, floatvalue)
		VALUES (130, -1, 13, 'Lead', NULL), (130, -3, 13, 'Blei', NULL), (148, -1, 14, NULL, 100), (149, -1, 14, NULL, -2.5);
		UPDATE attrvaldesc SET stringvalue = 'Leather' WHERE attrval_id = 132;
		INSERT INTO catentryattr (catentry_id, attr_id, attrval_id, usage) VALUES (420, 13, 130, '2'), (420, 13, 131, '2'), (420, 14, 148, '2'), (200, 14, 149, '2')` +
		e2e.EntryRow(420, "U") + e2e.EntryRow(200, "U"))
	api := startWithToken(t, shop)
	check := func(when string) {
		for i, c := range conditions {
			scope := fmt.Sprintf("%scontractId=%d&", master, 50+i)
			what := fmt.Sprintf("%s, under %+v", when, c)
			equal(t, "the entries "+what, shopper.PartNumbers(api.Products(scope+"id=420&id=200&id=101").Contents), c.allowed)
			for _, partNumber := range []string{"STOVE", "SOCKS"} {
				found := api.Products(scope + "searchTerm=" + partNumber)
				// Check the total too. If the engine's query lets an excluded entry through, the Query API drops it from the
				// page, but the total still counts it.
				equal(t, "the count of "+partNumber+" "+what, found.Total, len(found.Contents))
				equal(t, "the search for "+partNumber+" "+what,
					slices.Contains(strings.Fields(shopper.PartNumbers(found.Contents)), partNumber), strings.Contains(c.allowed, partNumber))
			}
		}
	}
	check("with the values reported")
	putBack()
	check("with the values unknown")
}

// keepContracts saves the contracts' documents. The returned function stops the instance, and writes the saved documents back.
func keepContracts(shop *e2e.Shop, instance *e2e.Process) (putBack func()) {
	kept := shop.Search("1.contract", e2e.All)
	return func() {
		instance.Stop()
		for _, hit := range kept {
			shop.MustEngine("PUT", shop.Path("1.contract")+"/_doc/"+hit.ID+"?refresh=true", string(hit.Source), nil)
		}
	}
}

// The test has two catalog filters. Both exclude the category Camping, except for its child Kitchen and its grandchild Tents.
// The second filter also has too many text conditions for a query to have one clause for each. So its query lists the ids of
// the attribute values that match the conditions.
func TestACategoryThatAContractDoesNotKnowYetEscapesNoExclusion(t *testing.T) {
	t.Parallel()
	shop := e2e.NewShop(t, testbed.Sample())
	for _, id := range []int{50, 51} {
		shop.Exec(addContract(id, fmt.Sprint("'CatalogFilterTC', ", id)) + fmt.Sprintf(`INSERT INTO catfilter VALUES (%[1]d, 1, 10001, 'By path');
			INSERT INTO cfcatgroup VALUES (%[1]d0, %[1]d, 4, 0), (%[1]d1, %[1]d, 6, 1), (%[1]d2, %[1]d, 7, 1)`, id))
	}
	shop.Exec(`INSERT INTO cfcatgroup VALUES (519, 51, 0, 0); INSERT INTO cfcondgrp VALUES (519, 519, 1);
		INSERT INTO cfcond SELECT id, 519, 0, 13, NULL, 'contains' FROM generate_series(1001, 1290) id;
		INSERT INTO cfcondval (cfcondval_id, cfcond_id, stringvalue) SELECT id, id, id FROM generate_series(1001, 1290) id;
		INSERT INTO catgpenrel (catalog_id, catgroup_id, catentry_id) VALUES (10001, 6, 410)`)
	instance := shop.Start()
	shop.Wait()
	api := startWithToken(t, shop)
	check := func(when, want string) {
		equal(t, "the entries "+when, shopper.PartNumbers(api.Products(master+"contractId=50&id=300&id=410&id=420").Contents), want)
		equal(t, "those of the large filter "+when, shopper.PartNumbers(api.Products(master+"contractId=51&id=300&id=410&id=420").Contents), want)
		for _, category := range []string{"6", "7"} {
			found := api.Products(master + "contractId=50&categoryId=" + category)
			equal(t, "the count of the category "+category+" "+when, found.Total, len(found.Contents))
		}
	}
	inBoth := shopper.PartNumbers(api.Products(master + "id=410").Contents)
	check("at first", shopper.PartNumbers(api.Products(master+"id=300&id=410&id=420").Contents))
	putBack := keepContracts(shop, instance)
	shop.Change(`INSERT INTO catgroup (catgroup_id, member_id, identifier) VALUES (60, 7000000000000000101, 'New'), (61, 7000000000000000101, 'Newer');
		INSERT INTO storecgrp (storeent_id, catgroup_id) VALUES (10501, 60), (10501, 61);
		INSERT INTO catgrprel (catalog_id, catgroup_id_parent, catgroup_id_child) VALUES (10001, 4, 60), (10001, 5, 61);
		INSERT INTO catgpenrel (catalog_id, catgroup_id, catentry_id) VALUES (10001, 60, 300), (10001, 61, 420)` +
		e2e.EntryRow(300, "U") + e2e.EntryRow(420, "U") + e2e.CategoryRow(60, "U") + e2e.CategoryRow(61, "U"))
	check("with the categories reported", inBoth)
	shop.ExpectModel()
	putBack()
	check("with the categories unknown", inBoth)
}

func TestEntriesFollowWhichAttributesAreCompared(t *testing.T) {
	t.Parallel()
	shop, _ := e2e.Indexed(t, testbed.Sample())
	const compared = `{"term":{"entitlement.keys":"compared:13"}}`
	shop.Change(`INSERT INTO cfcond VALUES (9, 1, 0, 13, NULL, 'equals'); INSERT INTO cfcondval (cfcondval_id, cfcond_id, stringvalue) VALUES (9, 9, 'Lead')`)
	equal(t, "entries have the texts", shop.Count("1.product", compared) > 0, true)
	shop.ExpectModel()
	shop.Change("UPDATE cfcondval SET attrval_id = 131 WHERE cfcondval_id = 9")
	equal(t, "the entries that have the texts once the value is named by id", shop.Count("1.product", compared), 0)
}
