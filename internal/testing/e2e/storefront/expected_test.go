package storefront

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/jackc/pgx/v5"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/shopper"
	"tidelta/internal/testing/testbed"
	"tidelta/internal/web/query"
)

type view struct {
	store, language, catalog int
	currency                 string
}

func (v view) String() string {
	return fmt.Sprintf("storeId=%d&langId=%d&catalogId=%d&currency=%s", v.store, v.language, v.catalog, v.currency)
}

// visit checks the Query API for one store, language, catalog and currency. The expected answers are in the temporary tables
// that testdata/expected.sql creates.
type visit struct {
	*testing.T
	view
	api  shopper.Client
	shop *e2e.Shop
}

// compareWithTables checks every Query API endpoint against testdata/expected.sql, for one store, language,
// catalog and currency.
func compareWithTables(t *testing.T, shop *e2e.Shop, api shopper.Client, v view) {
	t.Run(v.String(), func(t *testing.T) {
		s := shop.In(t)
		script, err := os.ReadFile("testdata/expected.sql")
		testbed.Must(t, err)
		s.Exec(fmt.Sprintf("DISCARD TEMP; SET jit = off; CREATE TEMP TABLE asked (store, language, catalog, currency) AS VALUES (%d, %d, %d, '%s'::char(3)); %s",
			v.store, v.language, v.catalog, v.currency, script))
		for name, check := range map[string]func(visit){
			"category pages": categoryPages, "orders and pages": ordersAndPages, "price and stock": priceAndStock,
			"facets": facetsOffered, "facets keep their promise": facetsKeepTheirPromise,
			"entries in detail": entriesInDetail, "categories": categories, "urls": urls, "suggestions": suggestions, "search": searchByName,
		} {
			t.Run(name, func(t *testing.T) { check(visit{t, v, api.In(t), shop.In(t)}) })
		}
	})
}

func (v visit) rows(sql string, args ...any) []string {
	v.Helper()
	rows, _ := v.shop.Conn.Query(v.Context(), sql, args...)
	texts, err := pgx.CollectRows(rows, pgx.RowTo[string])
	testbed.Must(v.T, err)
	return texts
}

// some is like the rows method, but fails the test if the query returns nothing. Comparing empty results would prove nothing.
func (v visit) some(sql string, args ...any) []string {
	v.Helper()
	texts := v.rows(sql, args...)
	if len(texts) == 0 {
		v.Fatalf("no rows: %s", sql)
	}
	return texts
}

// largest returns the id of the visible category that has the most families.
func (v visit) largest() string {
	return v.some(`SELECT category::text FROM unit_in JOIN category c ON c.id = category WHERE shown
		GROUP BY category ORDER BY count(DISTINCT family) DESC, category LIMIT 1`)[0]
}

func (v visit) products(parameters string) query.Products {
	v.Helper()
	return v.api.Products(v.String() + "&" + parameters)
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%.3000s", what, diff)
	}
}

func each[T any](list []T, text func(T) string) (texts []string) {
	for _, member := range list {
		texts = append(texts, text(member))
	}
	return texts
}

// columns joins the non-empty values with " | ", to match the expected rows that SQL builds with concat_ws.
func columns(values ...string) string {
	return strings.Join(slices.DeleteFunc(values, func(value string) bool { return value == "" }), " | ")
}

func href(seo *query.SEO) string {
	if seo == nil {
		return ""
	}
	return seo.Href
}

func id(e query.Entry) string { return e.ID }

// describe formats an entry in the same way as the table "line" in testdata/expected.sql.
func describe(e query.Entry) string {
	prices := map[string]string{}
	for _, price := range e.Price {
		prices[price.Usage] = price.Value
	}
	return columns(e.ID, e.PartNumber, e.Type, e.Name, e.Manufacturer, href(e.SEO), prices["Display"], prices["Offer"],
		strings.Join(slices.Sorted(slices.Values(e.Paths)), " "), fmt.Sprint(e.Grouping.Count), e.Grouping.MinPrice, e.Grouping.MaxPrice)
}
