package storefront

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/goccy/go-json"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/shopper"
)

// pagesKeepToTheirReplicas checks the "preference" parameter of the searches sent to the engine. It cannot check which
// replica answers, since the test engine has only one node.
func pagesKeepToTheirReplicas(t *testing.T, shop *e2e.Shop, _ shopper.Client) {
	proxy, api := behindProxy(t, shop)
	var mu sync.Mutex
	var preferences []string
	proxy.Intercept(func(_ http.ResponseWriter, _ *http.Request, body []byte) bool {
		mu.Lock()
		defer mu.Unlock()
		for pair := range slices.Chunk(bytes.Split(bytes.TrimSpace(body), []byte("\n")), 2) {
			var header struct{ Index, Preference string }
			if json.Unmarshal(pair[0], &header) == nil && strings.HasSuffix(header.Index, ".product") && bytes.Contains(pair[1], []byte(`["_score"`)) {
				preferences = append(preferences, header.Preference)
			}
		}
		return false
	})
	preferred := func(typed string) string {
		for offset := range 3 {
			api.Products(fmt.Sprintf("storeId=1&catalogId=10001&limit=1&offset=%d&searchTerm=%s", offset, typed))
		}
		mu.Lock()
		defer mu.Unlock()
		asked := slices.Compact(preferences)
		if len(asked) != 1 || asked[0] == "" || asked[0][0] == '_' {
			t.Fatalf("the pages of %q prefer %q", typed, asked)
		}
		preferences = nil
		return asked[0]
	}
	if preferred("jacket") == preferred("_local") {
		t.Error("all searches go to the same replicas")
	}
}
