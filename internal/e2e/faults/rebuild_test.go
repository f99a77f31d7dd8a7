package faults

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"tidelta/internal/e2e"
	"tidelta/internal/testbed"
)

func TestRebuildThatHarmsTheEngine(t *testing.T) {
	t.Parallel()
	shop := e2e.NewShop(t, testbed.Sample())
	proxy := shop.ProxyEngine()
	shop.Start()
	shop.Wait()
	serving := slices.Sorted(maps.Values(shop.Aliases()))
	// stall starts a rebuild that stays in its replay, and returns its product index.
	stall := func(t *testing.T, s *e2e.Shop) (command *e2e.Process, incoming string) {
		reached, release := proxy.Hold(func(r *http.Request, body []byte) bool {
			return isBulk(r) && bytes.Contains(body, []byte(`"`+documentID(stove)+`"`))
		})
		t.Cleanup(release)
		command = s.Launch("rebuild", "--store", "1")
		e2e.Eventually(t, "the replay is under way", reached)
		indexes := s.Indexes()
		return command, indexes[slices.IndexFunc(indexes, func(name string) bool {
			return strings.Contains(name, ".1.product.") && !slices.Contains(serving, name)
		})]
	}
	awaitOnlyServing := func(t *testing.T, s *e2e.Shop) {
		e2e.Eventually(t, "the run's indexes are deleted", func() bool { return slices.Equal(s.Indexes(), serving) })
	}

	t.Run("one that has filled the disk can be cancelled, and its indexes go", func(t *testing.T) {
		s := shop.In(t)
		stall(t, s)
		block := func(value string) {
			s.MustEngine(http.MethodPut, "/tidelta."+s.Env+".*/_settings", `{"index.blocks.read_only_allow_delete":`+value+`}`, nil)
		}
		block("true")
		defer block("null")
		s.Exec("SELECT nextval('tidelta.ticket')") // so that there is a new stamp to copy
		s.Must("cancel")
		awaitOnlyServing(t, s)
	})

	t.Run("one whose index loses its shard fails, and changes flow again", func(t *testing.T) {
		s := shop.In(t)
		s.Wait()
		command, incoming := stall(t, s)
		s.MustEngine(http.MethodPut, "/"+incoming+"/_settings", `{"index.routing.allocation.enable":"none"}`, nil)
		s.MustEngine(http.MethodPost, "/_cluster/reroute", fmt.Sprintf(`{"commands":[{"cancel":{"index":%q,"shard":0,"node":"_local","allow_primary":true}}]}`, incoming), nil)
		s.Exec(rename(compass, "Despite the shard"))
		if command.Exit() == 0 || !strings.Contains(command.Log(), "has lost a shard") {
			t.Errorf("the rebuild says %s", command.Log())
		}
		e2e.Eventually(t, "the change is searchable", func() bool { return nameOf(s, compass) == "Despite the shard" })
	})
}
