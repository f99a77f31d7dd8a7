package consumer

import (
	"fmt"
	"testing"

	"tidelta/internal/event"
)

func TestRechecksComeToRestOnlyWhenTwoInARowHaveWrittenNothing(t *testing.T) {
	sent := map[int64]bool{1: true}
	for name, c := range map[string]struct {
		event event.Event
		want  string
	}{
		"a change":         {event.Event{Action: event.Delete, Cause: event.CauseDelta}, "[{product U  recheck [1]} {product U  last-recheck [2]}]"},
		"a recheck":        {event.Event{Action: event.Build, Cause: event.CauseRecheck}, "[{product build  recheck [1]} {product build  last-recheck [2]}]"},
		"the last recheck": {event.Event{Action: event.Build, Cause: event.CauseLastRecheck}, "[{product build  recheck [1]}]"},
		"a rebuild":        {event.Event{Action: event.Build, Cause: event.CauseRebuild, Run: "run"}, "[{product build  last-recheck [1 2]}]"},
	} {
		c.event.Kind, c.event.IDs = "product", []int64{1, 2}
		if got := fmt.Sprint(receiptsOf([]event.Event{c.event}, sent)); got != c.want {
			t.Errorf("%s that wrote 1 and not 2 leaves %s, want %s", name, got, c.want)
		}
	}
}
