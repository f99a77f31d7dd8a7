// Package event defines the records on the topics. An event says which ids changed, when and why, but never their
// new state, which the consumer reads from the database. So a repeated, late or reordered event does no harm.
//
//	event.go    the event, with ids.go for its ids in JSON
//	cause.go    why an event was sent
//	journey.go  the times of a change, for measuring
//	decode.go   reads and checks a record
package event

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/goccy/go-json"
	"go.opentelemetry.io/otel/trace"
)

// Format is the JSON version that this binary writes, and the newest that it reads.
const Format = 1

// PageSize is the most ids that one event names. It is part of the format: Decode refuses more.
const PageSize = 250

// Kind is the name of an index type.
type Kind string

// Attachment is the kind of the events that name files whose text is to be extracted. It has no index. With Build, a
// file is read if its row has changed. With Update, the file itself is checked for changes too.
const Attachment Kind = "attachment"

// Lane is a queue with a priority of its own.
type Lane string

const (
	Live   Lane = "live"   // small transactions, and their dependents if those are few
	Bulk   Lane = "bulk"   // feeds and large fan-outs
	Replay Lane = "replay" // a rebuild's list of every id
)

// Action says which documents are rebuilt besides those of the event's own ids.
type Action string

const (
	// Update and Delete are reported changes, which also reach dependents. The database decides whether a document
	// exists.
	Update Action = "U"
	Delete Action = "D"
	// Next names one level of a changed category's subtree, and leads to the level below.
	Next Action = "next"
	// Build rebuilds the ids without their dependents.
	Build Action = "build"
)

// Event is one record on a topic.
type Event struct {
	Kind   Kind   `json:"kind"`
	IDs    IDs    `json:"ids"`
	Action Action `json:"action"`
	Cause  Cause  `json:"cause"`
	// Changed is the table that changed, as in "inventory", or "catgrpdesc.details" if only its shop.Table.Details did.
	// Dependents that the table cannot affect are skipped. Empty means any table.
	Changed string `json:"changed,omitempty"`
	// TakenAt is when the poller took the original change, by the database's clock.
	TakenAt time.Time `json:"claimed_at"`
	// Trail lists the categories that a walk down the hierarchy has passed, so that the walk ends on a cycle.
	Trail IDs `json:"trail,omitempty"`
	// Run is the rebuild that replays this event, or that asked for the attachment.
	Run string `json:"run,omitempty"`
	// ForcedStores are the stores in which a person has let these ids pass the brake. Follow-ups do not inherit them.
	ForcedStores IDs      `json:"forced_stores,omitempty"`
	Journey      *Journey `json:"journey,omitempty"`

	// Lane comes from the record's topic, and Trace from its headers.
	Lane  Lane              `json:"-"`
	Trace trace.SpanContext `json:"-"`
}

// FollowUp returns an event that e causes. It inherits TakenAt, so any `wait` for e waits for it too.
func (e Event) FollowUp(kind Kind, action Action, lane Lane, ids []int64) Event {
	return Event{Kind: kind, IDs: ids, Action: action, Cause: e.Cause, Changed: e.Changed, TakenAt: e.TakenAt, Journey: e.Journey, Lane: lane, Trace: e.Trace}
}

// PublishedAt is when the event was published, or TakenAt if that is unknown.
func (e Event) PublishedAt() time.Time {
	if e.Journey == nil {
		return e.TakenAt
	}
	return cmp.Or(e.Journey.Forwarded, e.Journey.Published, e.TakenAt)
}

// Pages splits e into events of 1 to size ids.
func (e Event) Pages(size int) []Event {
	var pages []Event
	for ids := range slices.Chunk(e.IDs, size) {
		page := e
		page.IDs = ids
		pages = append(pages, page)
	}
	return pages
}

// Key is the record's key: the kind and the first id.
func (e Event) Key() []byte {
	return strconv.AppendInt([]byte(e.Kind+":"), e.IDs[0], 10)
}

// Encode returns the record's value.
func (e Event) Encode() ([]byte, error) {
	return json.Marshal(struct {
		Format int `json:"tidelta"`
		Event
	}{Format, e})
}
