package storefront

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/shopper"
	"tidelta/internal/testing/testbed"
	"tidelta/internal/web/query"
)

// Converting to UTC can overflow: west of Greenwich the last day of 9999 ends in the year 10000, and east of Greenwich the
// year 1 begins in 1 BC.
func TestDatesAtTheEndsOfTimeKeepTheirMeaning(t *testing.T) {
	t.Parallel()
	late := []string{"9999-12-31 23:59:59", "20000-01-01", "294276-12-31 23:59:59", "infinity"}
	early := []string{"0001-01-01", "0044-03-15 BC", "4714-11-24 BC", "-infinity"}
	for _, zone := range []string{"America/New_York", "Asia/Tokyo"} {
		t.Run(zone, func(t *testing.T) {
			shop := e2e.NewShop(t, testbed.Sample())
			shop.Set("TIDELTA_DATABASE_TIMEZONE", zone, "TIDELTA_STORES", "1", "TIDELTA_QUERY_TOKEN", "token")
			var periods []period
			for i := range late {
				periods = append(periods,
					period{start: late[i], end: "infinity", why: "is not on sale until 9999-12-31T"},
					period{start: "-infinity", end: early[i], why: "was withdrawn at 0001-01-01T"},
					period{start: early[i], end: late[i]})
			}
			for i, p := range periods {
				shop.Exec(p.rows(i))
			}
			shop.Start()
			shop.Wait()
			api := shopper.Start(t, shop)
			api.Header = http.Header{"Authorization": {"Bearer token"}}
			for i, p := range periods {
				p.check(t, shop, api, i)
			}
		})
	}
}

// A period is a start date and an end date. The test puts these dates on an entry, an offer, a contract, a contract's
// price rule term, and delta rows. `why` is empty if the period includes the present; otherwise it says why not.
type period struct{ start, end, why string }

// The test adds two entries for period number i. Entry `dated+i` has the period's dates itself.
// Entry `offered+i` has no dates, but its offer has the period's dates.
const dated, offered = 7000, 7100

func (p period) rows(i int) string {
	return fmt.Sprintf(`
		INSERT INTO catentry (catentry_id, catenttype_id, partnumber, startdate, enddate)
		VALUES (%[1]d, 'ItemBean', 'FAR-%[1]d', '%[3]s', '%[4]s'), (%[2]d, 'ItemBean', 'FAR-%[2]d', NULL, NULL);
		INSERT INTO storecent VALUES (10501, %[1]d), (10501, %[2]d);
		INSERT INTO catentdesc (catentry_id, language_id, name) VALUES (%[1]d, -1, 'Zephrin'), (%[2]d, -1, 'Offered');
		INSERT INTO catgpenrel VALUES (10001, 7, %[1]d), (10001, 7, %[2]d);
		INSERT INTO offer (offer_id, tradeposcn_id, catentry_id, startdate, enddate) VALUES (%[2]d, 1, %[2]d, '%[3]s', '%[4]s');
		INSERT INTO offerprice VALUES (%[2]d, 'USD', 10);
		INSERT INTO contract (contract_id) VALUES (%[1]d), (%[2]d); INSERT INTO storecntr VALUES (1, %[1]d), (1, %[2]d);
		INSERT INTO trading (trading_id, starttime, endtime) VALUES (%[1]d, '%[3]s', '%[4]s'), (%[2]d, NULL, NULL);
		INSERT INTO termcond VALUES (%[2]d, %[2]d, 'PriceRuleTC', NULL, '1', '%[3]s', '%[4]s');
		INSERT INTO ti_delta_catentry VALUES (10001, %[1]d, 'U', '%[3]s'), (10001, %[2]d, 'U', '%[4]s')`,
		dated+i, offered+i, p.start, p.end)
}

func (p period) check(t *testing.T, shop *e2e.Shop, api shopper.Client, i int) {
	const master = "storeId=1&catalogId=10001&"
	isCurrent := p.why == ""
	entries := func(format string, id int) []query.Entry {
		return api.Products(master + fmt.Sprintf(format, id)).Contents
	}
	withOffer := entries("id=%d", offered+i)
	if len(withOffer) != 1 {
		t.Fatalf("%+v: the entry that has such an offer is missing", p)
	}
	stove := entries("id=420&contractId=%d", offered+i)[0]
	for what, got := range map[string]bool{
		"the entry is shown":       len(entries("id=%d", dated+i)) == 1,
		"the entry is found":       strings.Contains(shopper.PartNumbers(entries("searchTerm=zephrin&limit=%d", 50)), fmt.Sprint(dated+i)),
		"the offer counts":         len(withOffer[0].Price) == 1,
		"the contract is in force": api.Get(fmt.Sprint(query.Root, "/api/v2/products?id=420&", master, "contractId=", dated+i)).Status == http.StatusOK,
		"the price rule applies":   stove.Price[len(stove.Price)-1].Value == "48.6",
	} {
		equal(t, fmt.Sprintf("from %s to %s, %s", p.start, p.end, what), got, isCurrent)
	}
	if said := shop.Must("explain", fmt.Sprint("FAR-", dated+i)); !strings.Contains(said, p.why) {
		t.Errorf("%+v: explain says\n%s", p, said)
	}
	if said := shop.Must("explain", fmt.Sprint("FAR-", offered+i)); isCurrent == (strings.Contains(said, "it starts at") || strings.Contains(said, "it ended at")) {
		t.Errorf("%+v: of the offer, explain says\n%s", p, said)
	}
}
