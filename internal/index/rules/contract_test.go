package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/goccy/go-json"
	"pgregory.net/rapid"

	"tidelta/internal/index"
	"tidelta/internal/testing/model"
	"tidelta/internal/testing/model/edits"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
	"tidelta/transforms"
)

const defaultContract = "contract 1-4000000000000000001"

func quoted(text string) string { return fmt.Sprintf("%q", text) }

func TestContractsInForceAndWhatTheyInherit(t *testing.T) {
	checkRules(t, index.Options{}, []rule{
		{"an heir has its base's filter and rule", ``, fields{
			"contract 1-32 filter.id": `"1"`, "contract 1-32 price_group": `"rule-1"`, "contract 1-33 price_group": `"offer"`,
			defaultContract + " default": "true", "contract 2-31": absent,
		}},
		{"its own filter comes first, and the rule is still inherited", `INSERT INTO termcond VALUES (9, 32, 'CatalogFilterTC', 2)`,
			fields{"contract 1-32 filter.id": `"2"`, "contract 1-32 price_group": `"rule-1"`}},
		{"a base's base counts, and only the active member of a family", `
			INSERT INTO contract VALUES (30, 'Old', 6, 0, 132); INSERT INTO trading VALUES (30);
			INSERT INTO termcond VALUES (9, 30, 'PriceRuleTC', NULL, '7'); UPDATE trading SET reftrading_id = 132 WHERE trading_id = 33`,
			fields{"contract 1-33 price_group": `"rule-1"`}},
		{"an heir of a suspended base is refused", `UPDATE contract SET state = 7 WHERE contract_id = 31`,
			fields{"contract 1-31": absent, "contract 1-32 unsupported": quoted("its base, the family 131, has 0 active contracts")}},
		{"a contract is in force between its times", `
			UPDATE trading SET starttime = '2999-01-01' WHERE trading_id = 32; UPDATE trading SET endtime = '2001-01-01' WHERE trading_id = 33`,
			fields{"contract 1-32": absent, "contract 1-33": absent}},
		{"a rule applies in its period, and is indexed before that", `UPDATE termcond SET timefield1 = '2999-01-01' WHERE termcond_id = 2`,
			fields{"contract 1-31 price_group": `"offer"`, "product 1--1-10001-420 prices.rule-1": `{"usd": 48.6}`}},
		{"a private term is refused", `INSERT INTO participnt VALUES (2, 5, 2, NULL, 2)`, fields{
			"contract 1-32 unsupported": quoted("it has a term that holds for some members only (TERMCOND 2, PARTICIPNT)"), "contract 1-32 price_group": absent,
		}},
		{"an unknown operator is refused", `UPDATE cfcond SET operator = 'like'`,
			fields{"contract 1-33 unsupported": quoted(`its catalog filter 2 "Campsite" has a condition with the operator "like" (CFCOND 1)`)}},
		{"an unknown element leaves only the default contract a price", `UPDATE prelement SET preletemplate_id = 8 WHERE prelement_id = 8;
			INSERT INTO termcond VALUES (9, 4000000000000000001, 'PriceRuleTC', NULL, '1')`, fields{
			"contract 1-31 price_group": absent, defaultContract + " price_group": `"offer"`, "product 1--1-10001-420 prices.rule-1": absent,
			"contract 1-31 unpriced": quoted(`its price rule 1 "Guide prices" has an element "equation" that cannot be evaluated (PRELEMENT 8)`),
		}},
		{"the rules past the limit give no prices", `
			INSERT INTO pricerule SELECT id, 1, 'More' FROM generate_series(101, 200) id;
			INSERT INTO prelement SELECT id, id, 2, 'list' FROM generate_series(101, 200) id;
			INSERT INTO prelementattr SELECT id, 'priceListId', '1' FROM generate_series(101, 200) id;
			INSERT INTO contract (contract_id) SELECT generate_series(101, 200); INSERT INTO trading SELECT generate_series(101, 200);
			INSERT INTO storecntr SELECT 1, generate_series(101, 200);
			INSERT INTO termcond SELECT id, id, 'PriceRuleTC', NULL, id FROM generate_series(101, 200) id`, fields{
			"contract 1-199 price_group": `"rule-199"`, "product 1--1-10001-420 prices.rule-199": `{"usd": 54}`, "product 1--1-10001-420 prices.rule-200": absent,
			"contract 1-200 price_group": absent, "contract 1-200 unpriced": quoted("its price rule 200 is past the limit of 100 rules in a store"),
		}},
	})
}

func TestPriceRules(t *testing.T) {
	const coordinated = `UPDATE prelement SET preletemplate_id = 7 WHERE prelement_id = 2; INSERT INTO prelementattr VALUES (2, 'coordinatorType', '%s')`
	price := func(entry string) string { return "product 1--1-10001-" + entry + " prices.rule-1" }
	checkRules(t, index.Options{}, []rule{
		{"a branch is chosen in each currency, and products and bundles follow", ``, fields{
			price("101"): `{"usd": 70, "eur": 107.1}`, price("100"): `{"usd": 70, "eur": 103.5}`,
			price("411"): `{"usd": 7.43, "eur": 7.11}`, price("600"): `{"usd": 91.81}`, "product 2--1-10001-101 prices.rule-1": absent,
		}},
		{"yen have no cents", `INSERT INTO offerprice VALUES (4201, 'JPY', 1005)`, fields{price("420"): `{"usd": 48.6, "jpy": 905}`}},
		{"the highest price", fmt.Sprintf(coordinated, "highestPrice"), fields{price("101") + ".usd": "116.1"}},
		{"the lowest price", fmt.Sprintf(coordinated, "lowestPrice"), fields{price("101") + ".usd": "70"}},
		{"the first valid path", fmt.Sprintf(coordinated, "firstValidPath") + "; DELETE FROM prelement WHERE prelement_id = 4",
			fields{price("101") + ".usd": "70", price("102") + ".usd": "116.1"}},
		{"a rule that is nested in itself gives none", `INSERT INTO prelement VALUES (9, 1, 4, 'again', 'b', 3); INSERT INTO prelementattr VALUES (9, 'priceRuleId', '1')`,
			fields{price("101"): absent}},
	})
}

func TestFilterVerdicts(t *testing.T) {
	t.Parallel()
	s := openSample(t)
	condition := func(row int, on, operand string) string {
		return fmt.Sprintf("INSERT INTO cfcondgrp VALUES (9, %d, 0); INSERT INTO cfcond VALUES (9, 9, %s); INSERT INTO cfcondval VALUES (9, 9, %s);", row, on, operand)
	}
	const colour = "0, 7000000000000000001, NULL, "
	for _, c := range []struct{ name, categories, more, allowed string }{
		{"the nearest row decides", "(1, 1, 4, 0), (2, 1, 5, 1)", "", "100 101 103 300 301 302"},
		{"of two paths, the one that excludes wins", "(1, 1, 0, 0), (2, 1, 1, 1), (3, 1, 4, 0)", "", "100 101 103"},
		{"a row below both paths wins over both", "(1, 1, 1, 0), (2, 1, 4, 0), (3, 1, 8, 1)", "", "500"},
		{"an included category does not shield a second place", "(1, 1, 4, 0), (2, 1, 5, 1)", "INSERT INTO catgpenrel VALUES (10001, 7, 302)", "100 101 103 300 301"},
		{"an entry's own row beats its product's, and exclusion wins a tie", "(1, 1, 0, 0)",
			"INSERT INTO cfproductset VALUES (1, 1, 8, 1), (2, 1, 9, 2); INSERT INTO prsetcerel VALUES (8, 100), (9, 103), (8, 301), (9, 300), (8, 420), (9, 420)", "100 101 301"},
		{"an excluding row says nothing of the others", "(1, 1, 4, 0), (2, 1, 6, 0), (3, 1, 1, 0)", condition(2, "0, 15, NULL, 'NUMBER_EQUALS'", "NULL, NULL, NULL, 2"), ""},
		{"an including row excludes the others", "(1, 1, 4, 1)", condition(1, "0, 14, NULL, 'NUMBER_LESS_THAN'", "NULL, NULL, NULL, NULL, 2.5"), "100 101 103 300 301"},
		{"a value in one language counts in all, and a product keeps its other items", "(1, 1, 0, 0)", condition(1, colour+"'equals'", "NULL, -3, 'Rost'"), "100 101 300 301 302 420 500"},
		{"a product's part number counts for its items", "(1, 1, 0, 0)", condition(1, "1, NULL, 'PartNumber', 'in'", "NULL, NULL, 'TENT'"), "100 101 103 420 500"},
	} {
		s.exec(t, "CALL restore(); DELETE FROM cfproductset; DELETE FROM cfcatgroup; INSERT INTO cfcatgroup VALUES "+c.categories+";"+c.more)
		s.read(t, func(r reading) {
			built := r.build(together, index.Contract, index.Product)
			var contract transforms.ContractDocument
			must(t, json.Unmarshal(built["1.contract"]["1-31"], &contract))
			var allowed []string
			for _, id := range strings.Fields("100 101 103 300 301 302 420 500") {
				var product transforms.ProductContent
				must(t, json.Unmarshal(built["1.product"]["1--1-10001-"+id], &product))
				if contract.Filter.Allows(&product.Entitlement) {
					allowed = append(allowed, id)
				}
			}
			if got := strings.Join(allowed, " "); got != c.allowed {
				t.Errorf("%s: it allows %q, want %q", c.name, got, c.allowed)
			}
		})
	}
}

func TestContractTablesThatAreNotGrantedFailClosed(t *testing.T) {
	t.Parallel()
	s := openShop(t, testbed.Sample())
	const advice = ": `tidelta doctor` prints the grants"
	for table, want := range map[string]fields{
		"participnt":    {defaultContract + " unsupported": "the role cannot read PARTICIPNT", "contract 1-33 unsupported": "the role cannot read PARTICIPNT"},
		"prsetcerel":    {defaultContract + " unsupported": "", "contract 1-32 unsupported": "the role cannot read PRSETCEREL"},
		"prelementattr": {"contract 1-33 unpriced": "", "contract 1-31 unpriced": "the role cannot read PRELEMENTATTR"},
	} {
		s.openReader(t, sql.Config{URL: s.Role("GRANT USAGE ON SCHEMA tidelta TO %[1]s; GRANT SELECT ON ALL TABLES IN SCHEMA public, tidelta TO %[1]s;" +
			"REVOKE SELECT ON " + table + " FROM %[1]s")})
		s.read(t, func(r reading) {
			for place, cause := range want {
				if got, _ := r.field(t, place).(string); strings.TrimSuffix(got, advice) != cause {
					t.Errorf("without %s, %s is %q, want %q", table, place, got, cause)
				}
			}
		})
	}
}

// An end-to-end test also checks random contract filters, against a real search engine. This test needs no engine, so it can
// try many more of them.
func TestRangesAndPricesEqualTheModelAfterRandomContracts(t *testing.T) {
	t.Parallel()
	s := openSample(t)
	history := rapid.SliceOfN(rapid.OneOf(edits.OfContracts(), edits.OfContracts(), edits.Reported()), 12, 60)
	rapid.Check(t, func(t *rapid.T) {
		s.exec(t, "CALL restore()")
		for _, edit := range history.Draw(t, "edits") {
			s.exec(t, edit.SQL)
		}
		s.read(t, func(r reading) {
			built := r.build(together, index.Kinds()...)
			requireEqual(t, s.modelled(t, r.snap.Now), built)
			r.requireCountsOf(built)
			tables, err := model.Load(t.Context(), s.Conn)
			must(t, err)
			for _, body := range built["1.contract"] {
				var contract transforms.ContractDocument
				must(t, json.Unmarshal(body, &contract))
				buyer := tables.Buyer(r.snap.Now, "1", "-1", fmt.Sprint(contract.ID.Contract))
				for id, body := range built["1.product"] {
					var product transforms.ProductContent
					if buyer == nil || !strings.HasPrefix(id, "1--1-") {
						continue
					}
					must(t, json.Unmarshal(body, &product))
					if verdict := contract.Filter.Judge(&product.Entitlement, func(int64) string { return "" }); verdict.Allowed != buyer.Allows(fmt.Sprint(product.Entitlement.Entry)) {
						t.Fatalf("the model disagrees on %s under contract %d: %+v", id, contract.ID.Contract, verdict)
					}
				}
			}
		})
	})
}
