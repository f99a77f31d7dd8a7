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

// Traits say how events with a given Cause are treated. Check these fields instead of comparing causes.
type Traits struct {
	// Words names the cause in messages to users.
	Words string
	// FromDeltaRow is set if the change came from a delta row. The row's timestamp may be older than the change.
	// The row's id gets a second look.
	FromDeltaRow bool
	// FromLog is set if the change came from a database's transaction log. The report's timestamp is then the commit time.
	FromLog bool
	// FromScan is set if a table scan found the change. The exact time of the change is unknown, so its timestamp is
	// the time of the previous scan, if any.
	FromScan bool
	// Tells is set if the cause proves that a row changed. Other causes only suspect a change, so the change history
	// lists their ids only if a document was written.
	Tells bool
	// Belated is set if the cause, such as the sweep, finds changes in bursts, seconds after they happened.
	// By then, delta rows have reported most of those changes.
	Belated bool
	// Rechecks is set if ids are indexed again because their rows may have been read in a temporary state, such as a table reload. A
	// recheck seldom changes a document, so it takes the bulk lane.
	Rechecks bool
	// Last marks the final recheck. An id gets another recheck only if the final one changes its documents.
	Last bool
	// Asked is set if a person requested the indexing. The ids go to the live lane, and attachments are read again.
	Asked bool
	// Routine is set if tidelta indexes the ids for its own reasons, such as a repair, and not because rows changed.
	Routine bool
	// Mends is set if the index may be damaged. Documents are then written even if the ledger says that they are unchanged.
	Mends bool
	// WhyRebuild is the reason shown to users when this cause leads to a store's rebuild.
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
	CauseBrake:       {Words: "the release of the brake", Routine: true, Mends: true}, // Mends is set because a repair may have been held
	CauseRebuild:     {Words: "a rebuild", Routine: true},
}

// Traits returns the cause's traits, or defaults for an unknown cause.
func (c Cause) Traits() Traits {
	t := traits[c]
	t.Words = cmp.Or(t.Words, strconv.Quote(string(c)))
	t.WhyRebuild = cmp.Or(t.WhyRebuild, t.Words+" asked for it")
	return t
}
