package rules_test

import (
	"testing"

	"tidelta/internal/index"
)

func TestOfferPriceFollowsTheFirstRuleThatGivesOne(t *testing.T) {
	const (
		kettle  = "product 1--1-10001-401 prices.offer"
		jacket  = "product 1--1-10001-100 prices.offer"
		bundle  = "product 1--1-10001-600 prices.offer"
		weekend = "product 1--1-10001-610 prices.offer"
	)
	checkRules(t, index.Options{}, []rule{
		{"each currency has its own best valid offer", ``,
			fields{kettle: `{"usd": 31.5, "eur": 32}`}},
		{"an unpublished offer does not count", `UPDATE offer SET published = 0 WHERE offer_id = 4012`,
			fields{kettle + ".usd": `35`}},
		{"an offer for more than one does not count", `UPDATE offer SET minimumquantity = 1.5 WHERE offer_id = 4012`,
			fields{kettle + ".usd": `35`}},
		{"an offer counts once it has begun", `UPDATE offer SET startdate = now() AT TIME ZONE 'UTC' WHERE offer_id = 4014`,
			fields{kettle + ".usd": `39`}},
		{"an offer stops counting once it has ended", `UPDATE offer SET enddate = now() AT TIME ZONE 'UTC' WHERE offer_id = 4012`,
			fields{kettle + ".usd": `35`}},
		{"an offer may run for ever", `UPDATE offer SET startdate = '-infinity', enddate = 'infinity' WHERE offer_id = 4013`,
			fields{kettle + ".usd": `19`}},
		{"precedence beats the id", `UPDATE offer SET precedence = 1.5 WHERE offer_id = 4011`,
			fields{kettle + ".usd": `35`}},
		{"the lowest price breaks a tie", `UPDATE offer SET precedence = 0, minimumquantity = NULL, startdate = NULL WHERE offer_id <> 4015`,
			fields{kettle + ".usd": `31.5`}},
		{"a deleted offer does not count", `UPDATE offer SET published = 2 WHERE offer_id = 4012`,
			fields{kettle + ".usd": `35`}},
		{"an offer for less than one does not count", `UPDATE offer SET minimumquantity = NULL, maximumquantity = 0.5 WHERE offer_id = 4012`,
			fields{kettle + ".usd": `35`}},
		{"the list's precedence beats the offer's", `INSERT INTO catgrptpc VALUES (10001, 0, 2, 10501); UPDATE tradeposcn SET precedence = 1 WHERE tradeposcn_id = 2;
			UPDATE offer SET tradeposcn_id = 2 WHERE offer_id = 4011`,
			fields{kettle + ".usd": `35`}},
		{"a list for a sales catalog or for one category does not count", `INSERT INTO catgrptpc VALUES (10502, 0, 2, 1), (10001, 2, 2, 1)`,
			fields{"product 1--1-10001-102 prices.offer.usd": `129`}},
		{"store 0 has a list for every store", `UPDATE catgrptpc SET store_id = 0 WHERE store_id = 10501`,
			fields{kettle + ".usd": `31.5`, "product 2--1-10001-102 prices.offer.usd": `99`}},
		{"the nearest store beats precedence", `UPDATE offer SET precedence = 9 WHERE offer_id = 1021`,
			fields{"product 2--1-10001-102 prices.offer": `{"usd": 99, "eur": 115}`}},
		{"only a standard price list counts", ``,
			fields{"product 1--1-10001-101 prices.offer.usd": `129`}},
		{"a price list marked for delete does not count", `UPDATE tradeposcn SET markfordelete = 1 WHERE tradeposcn_id = 2`,
			fields{"product 2--1-10001-102 prices.offer.usd": `129`}},
		{"a price list that no store on the path has does not count", `DELETE FROM catgrptpc WHERE store_id = 10501`,
			// The price rule names its price lists directly, so its prices remain.
			fields{"product 1--1-10001-401 prices": `{"list": {"usd": 35}, "rule-1": {"usd": 28.35, "eur": 28.8}}`}},
		{"an offer with no end, for any quantity up to one, counts", `UPDATE offer SET minimumquantity = 0.5 WHERE offer_id = 4015`,
			fields{kettle + ".usd": `25`}},
		{"zero is a price", `UPDATE offerprice SET price = 0 WHERE offer_id = 4012`,
			fields{kettle + ".usd": `0`}},
		{"NaN is not a price", `UPDATE offerprice SET price = 'NaN' WHERE offer_id = 4012`,
			fields{kettle + ".usd": `35`}},

		{"a bundle's own offer comes first", `INSERT INTO offer VALUES (1, 1, 600); INSERT INTO offerprice VALUES (1, 'USD', 200)`,
			fields{bundle: `{"usd": 200}`}},
		{"a bundle is priced in each currency that all components have", `INSERT INTO offerprice VALUES (4201, 'EUR', 50)`,
			fields{bundle: `{"usd": 102, "eur": 97.8}`}},
		{"a component that is not live is not summed", `UPDATE catentry SET markfordelete = 1 WHERE catentry_id = 420`,
			fields{bundle: `{"usd": 48, "eur": 47.8}`}},
		{"an unpublished component is summed", `UPDATE catentdesc SET published = 0 WHERE catentry_id = 420`,
			fields{bundle: `{"usd": 102}`}},
		{"a quantity of zero counts as one", `UPDATE catentrel SET quantity = 0`,
			fields{bundle: `{"usd": 93.75}`}},
		{"a fractional quantity is multiplied exactly", `UPDATE catentrel SET quantity = 0.1; UPDATE offerprice SET price = 0.00001 WHERE offer_id = 4201`,
			fields{bundle: `{"usd": 3.975001}`}},
		{"a quantity that is no number gives no sum", `UPDATE catentrel SET quantity = 'NaN' WHERE catentry_id_child = 420`,
			fields{bundle: absent}},
		{"a bundle with no components has no price", `DELETE FROM catentrel WHERE catentry_id_parent = 600`,
			fields{bundle: absent}},
		{"a bundle inside a bundle is not summed", `UPDATE catentry SET catenttype_id = 'BundleBean' WHERE catentry_id = 610; DELETE FROM offer WHERE catentry_id = 610;
			UPDATE catentrel SET catreltype_id = 'BUNDLE_COMPONENT' WHERE catentry_id_parent = 610; INSERT INTO catentrel VALUES (600, 610, 'BUNDLE_COMPONENT')`,
			fields{weekend: `{"usd": 303}`, bundle: absent}},
		{"a package is priced by its own offer only", `DELETE FROM offer WHERE catentry_id = 610; INSERT INTO catentrel VALUES (610, 420, 'PRODUCT_ITEM')`,
			fields{weekend: absent}},

		{"a product's own offer comes first, currency by currency", `INSERT INTO offer VALUES (1, 1, 100); INSERT INTO offerprice VALUES (1, 'USD', 200)`,
			fields{jacket: `{"usd": 200, "eur": 115}`}},
		{"an item counts once it is shown", `UPDATE catentdesc SET published = 1`,
			fields{jacket + ".usd": `89`}},
		{"a variant costs what its cheapest item does", ``,
			fields{"product 1--1-10001-110 prices.offer": `{"usd": 129, "eur": 115}`, "product 2--1-10001-110 prices.offer.usd": `99`}},
		{"no price passes from a product to its items", `UPDATE offer SET catentry_id = 100 WHERE catentry_id = 103`,
			fields{"product 1--1-10001-103 prices": absent}},
		{"a list price does not pass from an item to its product", ``,
			fields{"product 1--1-10001-400 prices.list": absent}},
		{"an offer in a list with the usage List comes before LISTPRICE", `INSERT INTO sttpcusg VALUES (1, 'List'), (2, 'Master');
			INSERT INTO storetpc VALUES (1, 3, 1), (2, 3, 2); INSERT INTO listprice VALUES (101, 'EUR', 139)`, fields{
			"product 1--1-10001-101 prices.list": `{"usd": 70, "eur": 139}`, "product 2--1-10001-101 prices.list.usd": `149`,
			"product 1--1-10001-101 prices.offer.usd": `129`,
		}},
		{"a bundle's list price is the sum of its components'", `INSERT INTO listprice VALUES (410, 'USD', 10), (420, 'USD', 60), (420, 'EUR', 55), (301, 'USD', 1)`,
			fields{"product 1--1-10001-600 prices.list": `{"usd": 115}`, "product 1--1-10001-610 prices.list": absent}},
	})
}
