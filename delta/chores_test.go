package delta

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"tidelta/internal/background"
	"tidelta/sql/state"
)

func TestAChoreWithWorkRunsAfterItsRestOrForAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var failure error
		c := chore{
			run:     func(context.Context, state.Due) (bool, error) { return true, failure },
			hasWork: func(due state.Due) bool { return due.Pending },
			rest:    background.Every(time.Minute),
		}
		for _, step := range []struct {
			name    string
			after   time.Duration
			due     state.Due
			failure error
			runs    bool
		}{
			{name: "with no work, even for a wait", due: state.Due{Forced: true}},
			{name: "with work", due: state.Due{Pending: true}, runs: true},
			{name: "during the rest", after: time.Second, due: state.Due{Pending: true}},
			{name: "for a wait during the rest", due: state.Due{Pending: true, Forced: true}, runs: true},
			{name: "after the rest", after: time.Minute, due: state.Due{Pending: true}, failure: errors.New("down"), runs: true},
			{name: "just after a failure", due: state.Due{Pending: true}},
		} {
			time.Sleep(step.after)
			failure = step.failure
			if ran, err := c.runIfDue(t.Context(), step.due); ran != step.runs || !errors.Is(err, step.failure) {
				t.Errorf("%s: ran is %t, with the error %v", step.name, ran, err)
			}
		}
	})
}
