package event

import (
	"cmp"
	"strconv"
)

// Cause is what started a chain of events.
type Cause string

const (
	CauseDelta       Cause = "delta"
	CauseSecondLook  Cause = "second-look"
	CauseCapture     Cause = "capture"
	CauseSweep       Cause = "sweep"
	CauseRecheck     Cause = "recheck"
	CauseLastRecheck Cause = "last-recheck"
	CauseWatch       Cause = "watch"
	CauseMirror      Cause = "mirror"
	CauseClock       Cause = "clock"
	CausePriceRules  Cause = "price-rules"
	CauseRequest     Cause = "request"
	CauseRepair      Cause = "repair"
	CauseRetry       Cause = "retry"
	CauseBrake       Cause = "brake"
	CauseRebuild     Cause = "rebuild"
)

// Traits say how the events of a cause are treated. Other code tests traits, and never compares causes.
type Traits struct {
	// Words describe the cause in messages.
	Words string
	// FromDeltaRow is set if the shop wrote the report. Such a report may have a stale time, and gets a second look.
	FromDeltaRow bool
	// FromLog is set if the report has the exact time of the commit.
	FromLog bool
	// FromScan is set if the report has the time of the last scan before the change, if there was one.
	FromScan bool
	// Tells is set if a row is known to have changed. Otherwise the history keeps only the ids that were written.
	Tells bool
	// Belated is set if reports come in bursts, seconds after their changes, and mostly repeat delta rows.
	Belated bool
	// Rechecks is set if ids are built again because they may have been read in a temporary state. That seldom leads to
	// a write, so it goes to the bulk lane.
	Rechecks bool
	// Last is set for a final recheck, which is repeated only if it leads to a write.
	Last bool
	// Asked is set if a person asked. The ids go to the live lane, and attachments are read again.
	Asked bool
	// Routine is set if tidelta builds the ids with no sign of a change.
	Routine bool
	// Mends is set if the index may be damaged, so that documents are written whatever the ledger says.
	Mends bool
	// WhyRebuild is the reason shown when a report rebuilds a store.
	WhyRebuild string
}

var traits = map[Cause]Traits{
	CauseDelta:       {Words: "a delta row", FromDeltaRow: true, Tells: true, WhyRebuild: "an F row asked for it"},
	CauseSecondLook:  {Words: "a second look", WhyRebuild: "an F row asked for it"},
	CauseCapture:     {Words: "a capture trigger", Tells: true, WhyRebuild: "a store's settings changed, or a table was truncated"},
	CauseSweep:       {Words: "the sweep", FromScan: true, Belated: true, WhyRebuild: "a store's settings changed, or an attribute or value was deleted"},
	CauseRecheck:     {Words: "a recheck after a table was rewritten", Rechecks: true},
	CauseLastRecheck: {Words: "a recheck after a table was rewritten", Rechecks: true, Last: true},
	CauseWatch:       {Words: "a check for changes that nobody reported"},
	CauseMirror:      {Words: "a commit in the mirror's source", FromLog: true, Tells: true, WhyRebuild: "a store's settings changed in the mirror's source"},
	CauseClock:       {Words: "an offer or a contract's term that started or ended", Tells: true},
	CausePriceRules:  {Words: "a change to the price rules in use or to the attributes that filters compare", Tells: true},
	CauseRequest:     {Words: "a command or an API call", Tells: true, Asked: true, Mends: true},
	CauseRepair:      {Words: "a repair", Routine: true, Mends: true},
	CauseRetry:       {Words: "the retry of a dead letter", Routine: true, Mends: true},
	CauseBrake:       {Words: "the release of the brake", Routine: true, Mends: true}, // a withheld write may have been a repair
	CauseRebuild:     {Words: "a rebuild", Routine: true},
}

// Traits returns the cause's traits, or defaults for an unknown cause.
func (c Cause) Traits() Traits {
	t := traits[c]
	t.Words = cmp.Or(t.Words, strconv.Quote(string(c)))
	t.WhyRebuild = cmp.Or(t.WhyRebuild, t.Words+" asked for it")
	return t
}
