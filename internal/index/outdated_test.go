package index

import (
	"testing"

	"tidelta/sql/state"
)

func TestOtherSettingsAreNamedByTheirVariables(t *testing.T) {
	built := state.Target{AliasKey: KeyOf(Store, 0), Format: Of(Store).Format, Settings: New(Options{Stores: []int64{1, 2}}).Settings(Store)}
	want := "it was built with other settings: TIDELTA_STORES was 1 2, not unset; TIDELTA_LANGUAGE_FALLBACK was true, not false"
	if got := New(Options{NoFallback: true}).Outdated(built); got != want {
		t.Errorf("got %q", got)
	}
}
