package clusters

import (
	"testing"
	"time"

	"tidelta/sql/state"
)

func TestARivalIsAliveOnlyIfItBeatsAndGoneOnlyAfterAWholeSilence(t *testing.T) {
	const none = -1
	type look struct {
		now, lastBeat int // the time of the check and of the other instance's last heartbeat, in seconds
		want          verdict
	}
	for name, looks := range map[string][]look{
		"all have left":                         {{100, none, gone}},
		"it was killed a moment ago":            {{100, 99, undecided}, {110, 99, undecided}, {116, 99, gone}},
		"it goes on beating":                    {{100, 99, undecided}, {103, 102, undecided}, {109, 108, alive}},
		"it follows to the same cluster":        {{100, 99, undecided}, {103, 102, undecided}, {106, none, gone}},
		"it comes back with the database":       {{100, 10, undecided}, {104, 103, undecided}, {110, 109, alive}},
		"the database is away during the watch": {{100, 99, undecided}, {200, 99, undecided}, {208, 207, alive}},
	} {
		var watch rivalWatch
		for _, l := range looks {
			rivals := state.Rivals{Now: time.Unix(int64(l.now), 0)}
			if l.lastBeat != none {
				rivals.LastBeat = new(time.Unix(int64(l.lastBeat), 0))
			}
			if got := watch.judge(rivals, proofOfLife); got != l.want {
				t.Errorf("%s: at %d s the verdict is %d, want %d", name, l.now, got, l.want)
			}
		}
	}
}
