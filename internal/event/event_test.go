package event

import (
	"strings"
	"testing"
)

func TestEveryCauseGivesAReasonToRebuild(t *testing.T) {
	// An index is stale only while it has a reason, so an empty one would lose the rebuild.
	for cause := range traits {
		if cause.Traits().WhyRebuild == "" {
			t.Errorf("%s gives none", cause)
		}
	}
	if why := Cause("from-the-future").Traits().WhyRebuild; !strings.Contains(why, "from-the-future") {
		t.Errorf("an unknown cause gives %q", why)
	}
}
