package explain

import (
	"slices"
	"strings"

	"tidelta/internal/control/verify"
	"tidelta/internal/index"
)

// State is the short answer to "can shoppers find this entry or category?".
type State string

const (
	// In these three states, search agrees with the database.
	Live       State = "live"        // shown with a price in the default catalog of every store and language
	PartlyLive State = "partly_live" // hidden or unpriced in some stores or languages
	Hidden     State = "hidden"      // shown in no store or language

	NotYet     State = "waiting"    // a change is on its way
	Stuck      State = "stuck"      // a change will not arrive until somebody acts
	Unreported State = "unreported" // the index differs from the database, and no change is waiting
	Unknown    State = "unknown"    // a server did not answer, or the mirror is behind
)

// Verdict is the conclusion of `explain` about one entry or category.
type Verdict struct {
	State    State   `json:"state"`
	Headline string  `json:"headline"`
	Because  Reasons `json:"because"`
	// Places lists where the entry is shown and where it is hidden. It is filled in only if search agrees with the database.
	Places []Place `json:"places"`
}

// Settled reports whether search is known to agree with the database.
func (v Verdict) Settled() bool { return v.State == Live || v.State == PartlyLive || v.State == Hidden }

// The evidence type collects what was found about one entry, across all its stores and documents.
type evidence struct {
	Reasons
	unread, differs, searchable bool
	lingers                     bool // the index still has a document that should have been deleted
}

func gather(report Report, entry CatalogEntry) evidence {
	ev := evidence{Reasons: slices.Concat(report.Reasons, entry.Reasons)}
	for _, store := range entry.Stores {
		ev.Reasons = append(ev.Reasons, store.Reasons...)
		for _, d := range store.Documents {
			ev.Reasons = append(ev.Reasons, d.Reasons...)
			ev.unread = ev.unread || !d.Compared
			ev.differs = ev.differs || d.Problem != "" || d.Reasons.has(MenuDiffers)
			ev.searchable = ev.searchable || d.Searchable
			ev.lingers = ev.lingers || d.Problem == verify.Extra
		}
		ev.differs = ev.differs || slices.ContainsFunc(store.URLs, func(url URL) bool { return url.Problem != "" })
	}
	// In a busy shop, a change to some related entry or category is always waiting.
	// So list such indirect changes only if the entry's documents may be wrong and no change to the entry itself is waiting.
	ownChange := slices.ContainsFunc(ev.Reasons, func(r Reason) bool { return (r.Code == Waiting || r.Code == Braked) && !r.Indirect })
	if !ev.differs && !ev.unread || ownChange {
		ev.Reasons = slices.DeleteFunc(ev.Reasons, func(r Reason) bool { return r.Indirect })
	}
	return ev
}

func judge(report Report, entry CatalogEntry, engineErr error) Verdict {
	ev := gather(report, entry)
	v := ev.unsettled(entry, engineErr, len(report.Warnings) > 0)
	switch deleted := ev.has(Deleted, MarkedForDelete); {
	case v.State != "" && deleted && ev.lingers:
		v.Headline = "deleted, but still in search: " + v.Headline
	case v.State != "":
	case deleted:
		v = Verdict{State: Hidden, Headline: "it is deleted, and gone from search", Because: ev.having(MarkedForDelete)}
	default:
		v = settled(entry, ev.searchable)
	}
	for _, warning := range report.Warnings {
		if !v.Because.has(Blocked) { // if there is a Blocked reason, it already names the server that is down
			v.Because.add(Unanswered, "%s", warning)
		}
	}
	v.Because, v.Places = append(Reasons{}, v.Because...), append([]Place{}, v.Places...)
	return v
}

// The unsettled method returns the verdict for an entry whose documents may differ from the database.
// If the documents are known to be up to date, it returns an empty Verdict.
func (ev evidence) unsettled(entry CatalogEntry, engineErr error, warned bool) Verdict {
	verdict := func(state State, headline string, codes ...Code) Verdict {
		return Verdict{State: state, Headline: headline, Because: ev.having(codes...)}
	}
	awaitsRebuild := ev.has(NoIndex) || ev.differs && ev.has(RebuildOwed)
	switch {
	case ev.has(DeadLettered, Unbuildable):
		return verdict(Stuck, "it could not be written to search", DeadLettered, Unbuildable, Paused)
	case ev.has(NoIndex) && ev.has(Blocked, Paused):
		return verdict(Stuck, "an index is missing", NoIndex, Blocked, Paused)
	case ev.has(Braked):
		return verdict(Stuck, "a change is held by the brake", Braked)
	case ev.has(Paused) && (ev.has(Waiting) || awaitsRebuild):
		return verdict(Stuck, "a change is held back by the pause", Waiting, RebuildOwed, Paused)
	case ev.has(Waiting) && (ev.has(Blocked) || engineErr != nil):
		return verdict(Stuck, "a change is waiting, and cannot get through", Waiting, Blocked)
	case ev.has(AliasElsewhere):
		return verdict(Stuck, "searches go to another index", AliasElsewhere)
	case ev.has(Waiting):
		return verdict(NotYet, "a change is on its way", Waiting, NoIndex)
	case awaitsRebuild:
		return verdict(NotYet, "it awaits a rebuild", NoIndex, RebuildOwed)
	case ev.unread:
		return verdict(Unknown, "search could not be read")
	case ev.differs && ev.has(LetterDropped):
		return verdict(Stuck, "it could not be written to search", LetterDropped)
	case ev.differs && warned:
		return verdict(Unknown, "search differs from the database")
	case ev.differs:
		mend := "`tidelta verify --repair`"
		if entry.Kind == index.Product && !ev.has(Deleted) && !strings.ContainsAny(entry.Identifier, "`") {
			mend = "`tidelta reindex " + shellWord(entry.Identifier) + "`"
		}
		v := verdict(Unreported, "search differs from the database, and nobody has reported a change", MenuDiffers)
		v.Because.add(NotReported, "the sweep or healing will find it, if they are on; %s sends it now", mend).detail("no delta row, and nothing in the outbox or Kafka")
		return v
	case ev.has(MirrorBehind):
		return verdict(Unknown, "search equals the mirror, but the shop's database may have moved on", MirrorBehind)
	}
	return Verdict{}
}

// shellWord quotes a part number, if necessary, so that it can be pasted into a shell command as one argument.
func shellWord(text string) string {
	if strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" {
		text = "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	if strings.HasPrefix(strings.TrimPrefix(text, "'"), "-") {
		return "-- " + text
	}
	return text
}
