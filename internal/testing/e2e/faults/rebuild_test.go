package faults

import (
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func TestRebuildThatHarmsTheEngine(t *testing.T) {
	testbed.Long(t)
	t.Parallel()
	shop := e2e.NewShop(t, testbed.Sample())
	proxy := shop.ProxyEngine()
	shop.Start()
	shop.Wait()
	serving := slices.Sorted(maps.Values(shop.Aliases()))

	t.Run("one that has filled the disk can be cancelled, and its indexes go", func(t *testing.T) {
		s := shop.In(t)
		reached, release := proxy.Stall(func(r *http.Request, _ []byte) bool { return isBulk(r) })
		defer release()
		s.Launch("rebuild")
		e2e.Eventually(t, "the replay is under way", func() bool {
			return reached() && s.Int("SELECT count(*) FROM tidelta.run WHERE phase = 'replaying'") > 0
		})
		block := func(value string) {
			s.MustEngine(http.MethodPut, "/tidelta."+s.Env+".*/_settings", `{"index.blocks.read_only_allow_delete":`+value+`}`, nil)
		}
		block("true")
		defer block("null")
		// Advance the ticket sequence, so that the leader tries to save the new number in an index's metadata. The indexes are
		// read-only now, so that write fails. The failure must not block the cancellation.
		s.Exec("SELECT nextval('tidelta.ticket')")
		s.Must("cancel")
		e2e.Eventually(t, "the run's indexes are deleted", func() bool { return slices.Equal(s.Indexes(), serving) })
	})

	t.Run("one whose index has no shard fails, and changes flow again", func(t *testing.T) {
		s := shop.In(t)
		s.MustEngine(http.MethodPut, "/_index_template/"+s.Env,
			`{"index_patterns":["tidelta.`+s.Env+`.1.product.*"],"template":{"settings":{"index.routing.allocation.require._name":"gone"}}}`, nil)
		defer s.Engine(http.MethodDelete, "/_index_template/"+s.Env, "")
		proxy.Intercept(func(_ http.ResponseWriter, r *http.Request, _ []byte) bool {
			if r.Method == http.MethodPut && path.Dir(r.URL.Path) == "/" {
				// Make the engine reply without waiting for the shard. To tidelta, the new index then seems to have lost its shard.
				r.URL.RawQuery = "wait_for_active_shards=0"
			}
			return false
		})
		command := s.Launch("rebuild")
		e2e.Eventually(t, "the index is a target", func() bool { return s.Int("SELECT count(*) FROM tidelta.run WHERE phase = 'replaying'") > 0 })
		s.Exec(rename(compass, "Despite the shard"))
		if command.Exit() == 0 || !strings.Contains(command.Log(), "has lost a shard") {
			t.Errorf("the rebuild says %s", command.Log())
		}
		e2e.Eventually(t, "the change is searchable", func() bool { return nameOf(s, compass) == "Despite the shard" })
	})
}
