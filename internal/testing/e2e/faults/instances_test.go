package faults

import (
	"bytes"
	"net/http"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func TestInstancesShareTheWork(t *testing.T) {
	t.Parallel()
	shop := e2e.NewShop(t, testbed.Sample())
	shop.Set("TIDELTA_KAFKA_PARTITIONS", "1")
	proxied := shop.With()
	proxy := proxied.ProxyEngine()
	poller := shop.Start("--roles", "poller")
	admin := kadm.NewClient(shop.Kafka())
	defer admin.Close()
	awaitMembers := func(t *testing.T, want int) {
		group := "tidelta." + shop.Env + ".product.live"
		e2e.Eventually(t, "the group has settled", func() bool {
			groups, err := admin.DescribeGroups(t.Context(), group)
			return err == nil && groups[group].State == "Stable" && len(groups[group].Members) == want
		})
	}
	var consumer *e2e.Process

	t.Run("a poller alone builds nothing, and with a consumer it does", func(t *testing.T) {
		s := shop.In(t)
		awaitReady(t, poller)
		e2e.Eventually(t, "the build awaits its consumers", func() bool { return s.Int("SELECT count(*) FROM tidelta.run WHERE phase = 'replaying'") > 0 })
		s.WaitIsBlockedBy("consumers")
		consumer = proxied.Start("--roles", "consumers")
		s.Wait()
		s.ExpectModel()
	})

	t.Run("a frozen consumer's old writes, deletes and commit all lose", func(t *testing.T) {
		s := shop.In(t)
		const weekend = 610
		var stale atomic.Pointer[[]byte]
		_, release := proxy.Stall(func(r *http.Request, body []byte) bool {
			return isBulk(r) && bytes.Contains(body, []byte(`"Stale"`)) && stale.CompareAndSwap(nil, &body)
		})
		s.Exec(rename(compass, "Stale") + rename(weekend, "Stale") + "UPDATE catentry SET markfordelete = 1 WHERE catentry_id = 420" + e2e.EntryRow(stove, "D"))
		e2e.Eventually(t, "the write is on its way", func() bool { return stale.Load() != nil })
		frozen := consumer
		frozen.Signal(syscall.SIGSTOP)

		consumer = shop.Start("--roles", "consumers")
		s.Change(rename(compass, "Fresh") + "UPDATE catentry SET markfordelete = (catentry_id = 610)::int WHERE catentry_id IN (420, 610)" +
			e2e.EntryRow(weekend, "D") + e2e.EntryRow(stove, "U"))

		// The test sends the stale bulk request itself, and leaves the instance frozen. A running instance might redo the old batch, and
		// so repair the document before the test checked it.
		s.MustEngine(http.MethodPost, "/_bulk?refresh=true", string(*stale.Load()), nil)
		s.ExpectModel()

		frozen.Signal(syscall.SIGCONT)
		awaitMembers(t, 2)
		release()
		frozen.Stop()
		// After SIGCONT, the instance must not commit its old offset. The partition's new owner is already past that offset,
		// so the group would show a lag that never clears.
		for _, lag := range s.Status().Lag {
			if lag.Lane == "live" && lag.Kind == "product" && lag.Events > 0 {
				t.Fatalf("the group went back by %d events", lag.Events)
			}
		}
		s.Wait()
		s.ExpectModel()
	})

	t.Run("the work of killed instances moves on", func(t *testing.T) {
		s := shop.In(t)
		s.Start()
		awaitMembers(t, 2)
		poller.Kill()
		consumer.Kill()
		killed := time.Now()
		s.Exec(rename(compass, "Inherited"))
		e2e.Eventually(t, "the change is searchable", func() bool { return nameOf(s, compass) == "Inherited" })
		t.Logf("the work moved on in %s", time.Since(killed))
	})
}
