package dependents

import (
	"tidelta/internal/event"
	"tidelta/sql"
)

// assetsToRead leads from entries to their searchable attachments. A small reported change has
// them all checked for a new file. A feed or a dependent names only those that have no outcome
// for what the database now says, which costs nothing while there are none.
func assetsToRead(events []event.Event) []*fanOut {
	var small, rest []event.Event
	for _, e := range events {
		if reported(e.Action) && e.Lane == event.Live {
			small = append(small, e)
		} else {
			rest = append(rest, e)
		}
	}
	all := newFanOut(step{applies: always, relation: sql.AssetsOfEntries, kind: event.Attachment, action: event.Update}, small)
	unread := newFanOut(step{applies: always, relation: sql.UnreadAssetsOfEntries, kind: event.Attachment, action: event.Build}, rest)
	if len(rest) > 0 {
		unread.OldestClaim = rest[0].ClaimedAt
	}
	return []*fanOut{all, unread}
}
