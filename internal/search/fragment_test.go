package search

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/goccy/go-json"

	"tidelta/internal/testing/testbed"
)

func TestFragmentsAreSentInPlaceToEachNodeThatIsTried(t *testing.T) {
	ids := NewFragment([]byte(`["1","2"]`))
	encoded, err := json.Marshal(object{"a": ids, "b": ids})
	testbed.Must(t, err)
	filter := NewFragment(encoded, ids)
	failing, good := newFakeNode(t, http.StatusServiceUnavailable, ""), newFakeNode(t, http.StatusOK, `{"responses":[{}]}`)
	_, err = clientOf(t, failing.URL, good.URL).SearchAll(t.Context(), []Search{{Alias: "x", Body: []any{filter, 0, filter}, Fragments: []*Fragment{filter}}})
	testbed.Must(t, err)
	const spelt = `{"a":["1","2"],"b":["1","2"]}`
	if want := "/_msearch {\"index\":\"x\"}\n[" + spelt + ",0," + spelt + "]\n"; good.last.Load() != want {
		t.Errorf("sent %q, want %q", good.last.Load(), want)
	}
}

func TestAMeterSeesAWholeReplyAndCanEndTheCall(t *testing.T) {
	client := clientOf(t, newFakeNode(t, http.StatusOK, `{"cluster_uuid":"`+longText+`"}`).URL)
	full := errors.New("full")
	within := func(room int) context.Context {
		return WithMeter(t.Context(), func(bytes int) error {
			room -= bytes
			if room < 0 {
				return full
			}
			return nil
		})
	}
	if identity, err := client.Identify(within(2 * len(longText))); err != nil || identity.Cluster != longText {
		t.Errorf("with room it gives %.50q, %v", identity.Cluster, err)
	}
	if err := client.Ping(within(len(longText))); !errors.Is(err, full) {
		t.Errorf("without room it gives %v", err)
	}
}
