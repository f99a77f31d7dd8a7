package consumer

import (
	"testing"
	"testing/synctest"
	"time"
)

func (t *traffic) liveRound(lasts time.Duration) {
	defer t.enterLive()()
	time.Sleep(lasts)
}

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

func TestBulkWorkRestsWhileItSlowsLiveRounds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lanes traffic
		for range 50 {
			lanes.liveRound(20 * time.Millisecond)
		}
		// restAfter runs batches that each last as long as a live round, and returns how long the last one waited.
		restAfter := func(round time.Duration) (waited time.Duration) {
			for range 60 {
				began := time.Now()
				leave := lanes.enterOther(t.Context())
				waited = time.Since(began)
				lanes.liveRound(round)
				leave()
			}
			return waited
		}
		if rest := restAfter(30 * time.Millisecond); rest > 0 {
			t.Errorf("it rests %s beside live rounds that are hardly slower", rest)
		}
		if rest := restAfter(200 * time.Millisecond); rest != 200*time.Millisecond {
			t.Errorf("beside slow live rounds it rests %s, want half of the time", rest)
		}
		if rest := restAfter(30 * time.Millisecond); rest > 0 {
			t.Errorf("it still rests %s after they have recovered", rest)
		}
	})
}
