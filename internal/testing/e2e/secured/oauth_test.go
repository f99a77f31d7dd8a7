package secured

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"tidelta/internal/testing/e2e"
)

// testOAuth signs in to Kafka with OAuth. The test's token endpoint checks the client's secret, and the broker checks the
// token's subject, expiry and scope.
func testOAuth(t *testing.T, shop *e2e.Shop) {
	var issued atomic.Int64
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		id, secret, _ := r.BasicAuth()
		if id != user || secret != url.QueryEscape(password) || r.FormValue("grant_type") != "client_credentials" {
			w.WriteHeader(http.StatusUnauthorized)
			_, _ = fmt.Fprintf(w, `{"error":"invalid_client","error_description":%q}`, secret+r.FormValue("client_secret"))
			return
		}
		issued.Add(1)
		encode := base64.RawURLEncoding.EncodeToString
		claims := fmt.Appendf(nil, `{"sub":%q,"scope":[%q],"exp":%d}`, id, r.FormValue("scope"), time.Now().Add(time.Hour).Unix())
		_, _ = fmt.Fprintf(w, `{"access_token":"%s.%s.","expires_in":3600}`, encode([]byte(`{"alg":"none"}`)), encode(claims))
	}))
	defer endpoint.Close()
	shop = shop.With("TIDELTA_KAFKA_SASL", "OAUTHBEARER", "TIDELTA_KAFKA_OAUTH_URL", endpoint.URL, "TIDELTA_KAFKA_OAUTH_SCOPES", "kafka",
		"TIDELTA_KAFKA_OAUTH_EXTENSIONS", "logicalCluster=lkc-1", "TIDELTA_SEARCH_URL", "", "TIDELTA_DATABASE_URL_FILE", "")

	if lines := kafkaComplaints(t, shop); len(lines) > 0 || issued.Load() != 1 {
		t.Errorf("want one token for all connections and no complaint, got %d and %q", issued.Load(), lines)
	}
	const wrong = "Wr0ng-secret"
	for says, s := range map[string]*e2e.Shop{
		"OAUTH_URL: it answered 401 invalid_client": shop.With("TIDELTA_KAFKA_PASSWORD_FILE", saved(t, wrong)),
		"insufficient_scope":                        shop.With("TIDELTA_KAFKA_OAUTH_SCOPES", "mail"),
	} {
		if text := strings.Join(kafkaComplaints(t, s), "\n"); !strings.Contains(text, says) || strings.Contains(text, wrong) {
			t.Errorf("want %q and no secret, got %q", says, text)
		}
	}
}
