package event

import (
	"cmp"
	"strconv"
)

// Cause is what first set a chain of events going.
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

// Traits are all that the pipeline asks of a cause. No other code tells causes apart.
type Traits struct {
	// Words name the cause to a person.
	Words string
	// FromDeltaRow is set if the shop wrote the report. Its time may then be stale, and an open
	// transaction may rely on it, so it gets a second look.
	FromDeltaRow bool
	// FromLog is set if the report has the time of the commit, however long ago that was.
	FromLog bool
	// FromScan is set if the report has the time of the last scan that did not see the change, or the zero time.
	FromScan bool
	// Tells is set if the report tells of a change. Any other cause only looks for one, so the
	// history keeps of its events just the ids that were written.
	Tells bool
	// Belated is set if reports come in bursts, seconds after their changes, most of which a delta row has reported.
	Belated bool
	// Rechecks is set if earlier work is done again, because it may have read a state that passed. Nearly all of
	// that needs no write, so it goes to the bulk lane.
	Rechecks bool
	// Last is set if an id that needs no write is not rechecked again.
	Last bool
	// Asked is set if a person asked. That goes to the live lane, and reads an attachment anew.
	Asked bool
	// Routine is set if tidelta looks again of its own accord, with no sign of a change.
	Routine bool
	// Mends is set if the index may be damaged, so that documents are written whatever the ledger says.
	Mends bool
	// WhyRebuild is the reason given when a report leads to the rebuild of a store.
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
	CauseBrake:       {Words: "the release of the brake", Routine: true, Mends: true}, // what was withheld may have been a repair
	CauseRebuild:     {Words: "a rebuild", Routine: true},
}

// Traits also serve for a cause that this binary does not know.
func (c Cause) Traits() Traits {
	t := traits[c]
	t.Words = cmp.Or(t.Words, strconv.Quote(string(c)))
	t.WhyRebuild = cmp.Or(t.WhyRebuild, t.Words+" asked for it")
	return t
}
