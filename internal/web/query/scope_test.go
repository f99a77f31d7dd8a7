package query

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-json"

	"tidelta/internal/testing/testbed"
	"tidelta/transforms"
)

// scopeOf parses a URL query string into a scope of store 1. The store has two languages and two catalogs.
// Neither its default language nor its default catalog is listed first.
func scopeOf(t *testing.T, query string) (*scope, error) {
	t.Helper()
	const settings = `"default": {"language": "-1", "catalog": "10001", "contract": "30", "currency": "USD"},
		"supported": {"catalog": ["10502", "10001"]}`
	var documents store
	testbed.Must(t, json.Unmarshal([]byte(`[
		{"id": {"language": "-3"}, "text_languages": ["de", "en"], `+settings+`},
		{"id": {"language": "-1"}, "text_languages": ["en"], `+settings+`}]`), &documents))
	return New(nil, "auth").newScope(documents, read(t, query, readScope))
}

func wantRefusal(t *testing.T, err error, status int, parameter, says string) {
	t.Helper()
	refusal, ok := errors.AsType[*Refusal](err)
	if !ok || refusal.Status != status || refusal.Parameter != parameter || !strings.Contains(refusal.Message, says) {
		t.Errorf("want %d about %s with %q, got %#v", status, parameter, says, err)
	}
}

func TestLanguageCatalogCurrencyAndContractDefaultToTheStores(t *testing.T) {
	for query, want := range map[string]string{
		"": "-1 en 10001 usd 30",
		"langId=&catalogId=&currency=&contractId=": "-1 en 10001 usd 30",
		"langId=-3":                      "-3 de,en 10001 usd 30",
		"catalogId=10502":                "-1 en 10502 usd 30",
		"currency=EUR":                   "-1 en 10001 eur 30",
		"currency=jpy":                   "-1 en 10001 jpy 30",
		"contractId=4000000000000000002": "-1 en 10001 usd 4000000000000000002",
	} {
		sc, err := scopeOf(t, "storeId=1&"+query)
		testbed.Must(t, err)
		if got := strings.Join([]string{sc.language, strings.Join(sc.textLanguages, ","), sc.catalog, sc.currency, sc.contractID}, " "); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
}

func TestAStoreLanguageOrCatalogThatIsNotIndexedIsRefused(t *testing.T) {
	_, err := scopeOf(t, "storeId=1&langId=-2")
	wantRefusal(t, err, http.StatusBadRequest, "langId", "-2 is not a language of store 1")
	_, err = scopeOf(t, "storeId=1&catalogId=9")
	wantRefusal(t, err, http.StatusBadRequest, "catalogId", "9 is not a catalog of store 1")
	_, err = New(nil, "auth").newScope(nil, askedScope{store: 5})
	wantRefusal(t, err, http.StatusBadRequest, "storeId", "5 is not a store")
}

func TestPricesAreInTheCurrencyAskedOrLeftOut(t *testing.T) {
	entry := []byte(`{"prices": {"` + transforms.ListPriceGroup + `": {"usd": 20, "jpy": 1.25E7}, "offer": {"usd": 17.5, "eur": 16}}}`)
	for currency, want := range map[string][]Price{
		"USD": {{"Display", "L", "USD", "20", ""}, {"Offer", "I", "USD", "17.5", "30"}},
		"eur": {{"Offer", "I", "EUR", "16", "30"}},
		"JPY": {{"Display", "L", "JPY", "12500000", ""}},
		"CHF": {},
	} {
		sc, err := scopeOf(t, "storeId=1&currency="+currency)
		testbed.Must(t, err)
		var d entryDocument
		testbed.Must(t, sc.decodeEntry(entry, &d))
		if got := sc.row(&d, nil).Price; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", currency, got, want)
		}
	}
}

// The identified function simulates an HTTP request with the given Authorization header.
// It returns the request's resulting context, and the response headers.
func identified(token, authorization string) (context.Context, http.Header) {
	request, reply := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
	request.Header.Set("Authorization", authorization)
	return (&Server{config: Config{Token: token}}).identify(reply, request), reply.Header()
}

func TestOnlyTheBearerOfTheTokenMayNameAContract(t *testing.T) {
	for _, c := range []struct {
		token, authorization, contract string
		allowed                        bool
	}{
		{"secret", "Bearer secret", "31", true},
		{"secret", "bearer secret", "31", true},
		{"secret", "", "31", false},
		{"secret", "Bearer secre", "31", false},
		{"secret", "Bearer SECRET", "31", false},
		{"secret", "Basic secret", "31", false},
		{"secret", "secret", "31", false},
		{"", "Bearer ", "31", false},
		{"", "Bearer secret", "31", false},
		{"secret", "", "30", true}, // the store's default contract needs no token
		{"secret", "Bearer wrong", "", true},
	} {
		sc, err := scopeOf(t, "storeId=1&contractId="+c.contract)
		testbed.Must(t, err)
		sc.service.contracts.put(contractKey{1, sc.contractID}, &contract{})
		ctx, _ := identified(c.token, c.authorization)
		if got := sc.recallContract(ctx); got != c.allowed {
			t.Errorf("%+v: the cached contract is used: %t", c, got)
		} else if !c.allowed {
			wantRefusal(t, sc.readContract(ctx), http.StatusForbidden, "contractId", "TIDELTA_QUERY_TOKEN")
		}
	}
}

func TestAReplyToACallWithTheTokenIsNotCached(t *testing.T) {
	for authorization, want := range map[string]string{"Bearer secret": "private, no-store", "": ""} {
		if _, header := identified("secret", authorization); header.Get("Cache-Control") != want || header.Get("Vary") != "Authorization" {
			t.Errorf("%q: got %v, want Cache-Control %q", authorization, header, want)
		}
	}
}

func TestACachedContractIsNotUsedFromTheMomentItEnds(t *testing.T) {
	for end, want := range map[string]bool{"": true, "2030-01-01T00:00:00.001Z": true, "2030-01-01T00:00:00Z": false} {
		sc, err := scopeOf(t, "storeId=1&contractId=31")
		testbed.Must(t, err)
		sc.now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
		sc.service.contracts.put(contractKey{1, "31"}, &contract{ContractDocument: transforms.ContractDocument{End: end}})
		if got := sc.recallContract(t.Context()); got != want {
			t.Errorf("a contract that ends at %q is used: %t", end, got)
		}
	}
}
