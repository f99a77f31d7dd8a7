package storefront

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/goccy/go-json"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/shopper"
	"tidelta/internal/testing/testbed"
	"tidelta/internal/web/query"
)

// largeFamily is SQL that adds a product with a thousand items, which inherit a long description. Contract 31 allows the
// items, but not the product.
const largeFamily = `
	INSERT INTO catentry (catentry_id, catenttype_id, partnumber)
	SELECT id, CASE id WHEN 20000 THEN 'ProductBean' ELSE 'ItemBean' END, 'MANY-' || id FROM generate_series(20000, 21000) id;
	INSERT INTO storecent SELECT 1, generate_series(20000, 21000);
	INSERT INTO catentdesc (catentry_id, language_id, name, longdescription)
	SELECT id, -1, 'Screw <' || id || '>', CASE id WHEN 20000 THEN repeat('Tight & true. ', 1000) END FROM generate_series(20000, 21000) id;
	INSERT INTO catentrel SELECT 20000, id, 'PRODUCT_ITEM', id FROM generate_series(20001, 21000) id;
	INSERT INTO catgpenrel VALUES (10001, 6, 20000);
	INSERT INTO catentryattr (catentry_id, attr_id, attrval_id, usage) SELECT id, 12, 121 + id % 3, '1' FROM generate_series(20001, 21000) id;
	INSERT INTO offer (offer_id, tradeposcn_id, catentry_id) SELECT id, 1, id FROM generate_series(20001, 21000) id;
	INSERT INTO offerprice SELECT id, 'USD', id - 20000 FROM generate_series(20001, 21000) id;
	INSERT INTO prsetcerel SELECT 1, generate_series(20001, 21000);
	DELETE FROM storelang WHERE language_id <> -1`

const (
	familyCall  = "/api/v2/products?storeId=1&catalogId=10001&id=20000"
	shopperCall = query.Root + "/api/v2/products?" + kitchen
)

func TestLargeCalls(t *testing.T) {
	t.Parallel()
	shop := e2e.NewShop(t, testbed.Sample())
	shop.Set("TIDELTA_STORES", "1", "TIDELTA_QUERY_TOKEN", "token")
	shop.Exec(largeFamily)
	instance := shop.Start()
	shop.Wait()
	instance.Stop()
	for _, test := range []struct {
		name string
		run  func(*testing.T, *e2e.Shop)
	}{
		{"a large family is complete", largeFamilyIsComplete},
		{"a streamed reply is what its type encodes as", streamedAsEncoded},
		{"the excess is refused while a shopper is served", excessIsRefused},
		{"a reply that could never be held is refused for good", tooLargeIsRefused},
		{"clients that take no reply give way", slowReadersGiveWay},
		{"idle connections give way", idleConnectionsGiveWay},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, shop.In(t)) })
	}
}

func largeFamilyIsComplete(t *testing.T, shop *e2e.Shop) {
	api := shopper.Start(t, shop)
	family := shopper.Call[query.Products](api, familyCall).Contents[0]
	equal(t, "the items", []string{family.NumberOfSKUs, strconv.Itoa(len(family.Items))}, []string{"1000", "1000"})
	for _, at := range []int{0, 199, 200, 999} {
		alone := api.Products(fmt.Sprint("storeId=1&catalogId=10001&id=", 20001+at)).Contents[0]
		alone.NumberOfSKUs = ""
		equal(t, "an item among a thousand", family.Items[at], alone)
	}
	api.Header = http.Header{"Authorization": {"Bearer token"}}
	standIn := api.Products("storeId=1&catalogId=10001&contractId=31&id=20001").Contents[0]
	equal(t, "the items of one that stands in", standIn.Grouping, query.Grouping{Count: 1000, MinPrice: "0.9", MaxPrice: "900"})
}

func streamedAsEncoded(t *testing.T, shop *e2e.Shop) {
	api := shopper.Start(t, shop)
	const master = "?storeId=1&catalogId=10001&"
	for call, typed := range map[string]any{
		"/api/v2/products" + master + "id=100&id=300&id=600&id=610&id=20000": &query.Products{},
		"/api/v2/products" + master + "categoryId=1":                         &query.Products{},
		"/api/v2/products" + master + "id=1":                                 &query.Products{},
		"/api/v2/categories" + master + "depthAndLimit=*":                    &query.Categories{},
		"/api/v2/categories" + master + "id=999":                             &query.Categories{},
	} {
		body := api.Get(query.Root + call).Body
		testbed.Must(t, json.Unmarshal(body, typed))
		encoded, err := json.Marshal(typed)
		testbed.Must(t, err)
		if !bytes.Equal(body, encoded) {
			t.Errorf("%s gives\n%.2000s\nwant\n%.2000s", call, body, encoded)
		}
	}
}

// outcome sends a GET request to the Query API, and returns the reply's status and Retry-After header as text.
// It is safe to call from any goroutine.
func outcome(api shopper.Client, path string) string {
	response, err := http.Get("http://" + api.Process.Address + path)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return err.Error()
	}
	return fmt.Sprint(response.StatusCode, response.Header["Retry-After"])
}

func excessIsRefused(t *testing.T, shop *e2e.Shop) {
	for _, c := range []struct {
		what, call string
		madeBefore bool
		stalledAt  string // the proxy blocks the Query API's search requests that contain this entry id
	}{
		{"many ids", familyCall + numbered("&id=%d", 150), false, "20000"},
		{"a page of many rows", "/api/v2/products?storeId=1&catalogId=10001&searchTerm=20000&limit=500", true, "20000"},
		{"one id that was large before", familyCall, true, "20000"},
		// The Query API learns that a family is large only by fetching its first 200 items. So the proxy lets that request
		// through, and blocks the one for item 201.
		{"one id of unknown size", familyCall, false, "20201"},
	} {
		const calls = 24
		what, call := c.what, c.call
		proxy, api := behindProxy(t, shop)
		if c.madeBefore {
			equal(t, what+", alone", outcome(api, query.Root+call), "200 []")
		}
		var stalled atomic.Int32
		released, outcomes := make(chan struct{}), make(chan string, calls)
		proxy.Intercept(func(_ http.ResponseWriter, _ *http.Request, body []byte) bool {
			if bytes.Contains(body, []byte(strconv.Quote(c.stalledAt))) {
				stalled.Add(1)
				<-released
			}
			return false
		})
		for i := range calls {
			go func() { outcomes <- outcome(api, fmt.Sprint(query.Root, call, "&ignored=", i)) }()
		}
		e2e.Eventually(t, "each call has reached the engine or is answered", func() bool { return int(stalled.Load())+len(outcomes) >= calls })
		admitted := int(stalled.Load())
		equal(t, "a shopper beside "+what, outcome(api, shopperCall), "200 []")
		close(released)
		counts := map[string]int{}
		for range calls {
			counts[<-outcomes]++
		}
		if admitted > calls/2 || counts["200 []"] == 0 || counts["200 []"]+counts["503 [1]"] != calls {
			t.Errorf("of %d calls for %s, %d reached the engine, and the replies are %v", calls, what, admitted, counts)
		}
		equal(t, what+", afterwards", outcome(api, query.Root+call), "200 []")
	}
}

func tooLargeIsRefused(t *testing.T, shop *e2e.Shop) {
	proxy, api := behindProxy(t, shop)
	api.Products(kitchen)
	proxy.Intercept(func(w http.ResponseWriter, _ *http.Request, _ []byte) bool {
		_, _ = w.Write(bytes.Repeat([]byte(" "), 50<<20)) // this write fails when the Query API hangs up
		return true
	})
	api.Refuses(http.StatusBadRequest, "id", familyCall)
	proxy.Intercept(nil)
	api.Products(kitchen)
}

func dial(t *testing.T, api shopper.Client, text string) net.Conn {
	conn, err := net.Dial("tcp", api.Process.Address)
	testbed.Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	_, _ = io.WriteString(conn, text) // ignore the error, since the server may have closed the connection
	return conn
}

func slowReadersGiveWay(t *testing.T, shop *e2e.Shop) {
	api := shopper.Start(t, shop)
	equal(t, "the call alone", outcome(api, query.Root+familyCall), "200 []")
	status := make([]byte, len("HTTP/1.1 200"))
	for readers := 0; string(status) != "HTTP/1.1 503"; readers++ {
		if readers == 20 {
			t.Fatalf("%d replies of 14 MB are kept for clients that do not read them", readers)
		}
		_, err := io.ReadFull(dial(t, api, "GET "+query.Root+familyCall+" HTTP/1.1\r\nHost: shop\r\n\r\n"), status)
		testbed.Must(t, err)
	}
	equal(t, "a shopper meanwhile", outcome(api, shopperCall), "200 []")
	e2e.Eventually(t, "a client that reads is served", func() bool { return outcome(api, query.Root+familyCall) == "200 []" })
}

func idleConnectionsGiveWay(t *testing.T, shop *e2e.Shop) {
	api := shopper.Start(t, shop)
	const request = "GET /healthz HTTP/1.1\r\nHost: shop\r\n"
	// The server's idle timeout is two minutes. If this connection closes sooner, the server has closed it to make room for
	// new connections.
	first := dial(t, api, request+"\r\n")
	for range 1500 {
		dial(t, api, "")
	}
	for range 50 {
		dial(t, api, request+numbered("h%d:\r\n", 5000))
	}
	equal(t, "a shopper meanwhile", outcome(api, shopperCall), "200 []")
	testbed.Must(t, first.SetReadDeadline(time.Now().Add(time.Minute)))
	reply, err := io.ReadAll(first)
	if errors.Is(err, os.ErrDeadlineExceeded) || !strings.HasPrefix(string(reply), "HTTP/1.1 200") {
		t.Errorf("the oldest idle connection got %q, and then %v", reply, err)
	}
}
