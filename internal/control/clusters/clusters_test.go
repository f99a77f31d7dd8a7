package clusters

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"tidelta/internal/search"
	"tidelta/internal/testing/testbed"
)

func TestTheQueryAPINeedsNoRightToAskForTheCluster(t *testing.T) {
	var asked atomic.Int32
	refusing := func() string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			asked.Add(1)
			w.WriteHeader(http.StatusForbidden)
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	require := func(urls string) {
		engine, err := search.New(search.Config{URL: urls})
		testbed.Must(t, err)
		testbed.Must(t, RequireOneEngine(t.Context(), engine))
	}
	require(refusing())
	if asked.Load() > 0 {
		t.Error("a lone URL was asked, though it cannot be of two clusters")
	}
	require(refusing() + "," + refusing())
}
