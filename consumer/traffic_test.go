package consumer

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestLiveLaneKeepsItsPriorityThroughASlowRound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lanes traffic
		leave := lanes.enterLive()
		time.Sleep(5 * time.Second)
		if !lanes.busy() {
			t.Error("priority ended during the round")
		}
		began := time.Now()
		lanes.enterOther(t.Context())()
		if waited := time.Since(began); waited < yieldFor || waited > 2*yieldFor {
			t.Errorf("another batch waited %s, want it to yield and then get its share", waited)
		}
		leave()
		time.Sleep(busyFor / 2)
		justAfter := lanes.busy()
		time.Sleep(busyFor)
		if !justAfter || lanes.busy() {
			t.Error("want priority to last a moment beyond the round, and no longer")
		}
	})
}
