package console

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func testRequests(t *testing.T, s *e2e.Shop, base string) {
	runs := s.Int("SELECT count(*) FROM tidelta.run")
	send := func(call string, change func(*http.Request)) (int, http.Header, string) {
		method, path, _ := strings.Cut(call, " ")
		request, err := http.NewRequestWithContext(t.Context(), method, base+path, nil)
		testbed.Must(t, err)
		request.SetBasicAuth(user, password)
		change(request)
		response, err := http.DefaultClient.Do(request)
		testbed.Must(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		testbed.Must(t, err)
		return response.StatusCode, response.Header, string(body)
	}
	asItIs := func(*http.Request) {}

	for _, call := range []string{"GET /", "GET /console/main.js", "GET /console/overview", "GET /console/latency?window=5m",
		"GET /console/lookup?q=STOVE", "GET /console/suggest?q=ST", "GET /console/shop/stores", "GET /console/shop/products?storeId=1&searchTerm=mug",
		"GET /status", "GET /explain?q=STOVE", "POST /console/release", "POST /console/rebuild?store=all", "POST /console/retry?letter=all"} {
		if status, _, _ := send(call, func(r *http.Request) { r.Header.Del("Authorization") }); status != http.StatusUnauthorized {
			t.Errorf("%s without a password gave %d", call, status)
		}
		if status, _, _ := send(call, func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "cross-site") }); status != http.StatusForbidden {
			t.Errorf("%s from another site gave %d", call, status)
		}
	}
	for call, says := range map[string]string{
		"GET /console/latency?window=9y":                     "window must be",
		"GET /console/lookup":                                "q must be a name",
		"GET /console/lookup?q=" + strings.Repeat("x", 2001): "at most 2000 bytes",
		"POST /console/rebuild":                              "store must be",
		"POST /console/rebuild?store=10501":                  "not one that tidelta indexes",
		"GET /explain?q=STOVE&storeId=10501":                 "not one that tidelta indexes",
		"GET /console/shop/products?storeId=1&categoryId=x":  "categoryId must be an id",
		"POST /console/retry":                                "letter must be",
	} {
		if status, _, body := send(call, asItIs); status != http.StatusBadRequest || !strings.Contains(body, says) {
			t.Errorf("%.60s gave %d %s", call, status, body)
		}
	}
	if n := s.Int("SELECT count(*) FROM tidelta.run"); n != runs {
		t.Errorf("there are %d runs after requests that were refused", n)
	}
	for call, says := range map[string]string{"GET /status": `"problems": [`, "GET /explain?q=storm+JACKET": `"state": "live"`, "GET /explain?q=%ff%00": `"entries": []`} {
		if status, _, body := send(call, asItIs); status != http.StatusOK || !strings.Contains(body, says) {
			t.Errorf("%s gave %d %s", call, status, body)
		}
	}
	if _, header, _ := send("GET /", asItIs); !strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none';") {
		t.Errorf("the page's headers are %v", header)
	}
}
