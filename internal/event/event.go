// Package event defines what travels on the topics. An event says which things changed, when and
// why, never what they now are: the consumer asks the database.
package event

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/goccy/go-json"
	"go.opentelemetry.io/otel/trace"
)

// Format is the version of the JSON that this binary writes, and the newest that it reads.
const Format = 1

// PageSize is the most ids that one event names.
const PageSize = 250

// Kind names an index type. The package index declares them.
type Kind string

// Attachment is the kind of events that name assets whose text is to be read. It has no index:
// with Build an asset is read if the database says something new of it, and with Update its source
// is checked too.
const Attachment Kind = "attachment"

// Lane is a queue with a priority of its own.
type Lane string

const (
	Live   Lane = "live"   // small transactions and their near dependents
	Bulk   Lane = "bulk"   // feeds and large fan-outs
	Replay Lane = "replay" // a rebuild's list of every id
)

// Action says how far an event reaches. Every action rebuilds the documents of its ids.
type Action string

const (
	// Update and Delete are reported changes. Both mean "look again", and both widen to dependents.
	Update Action = "U"
	Delete Action = "D"
	// Next names one level of a changed category's subtree, and leads to the level below.
	Next Action = "next"
	// Build does not widen.
	Build Action = "build"
)

// Widens reports whether the things that depend on the event's ids are rebuilt too.
func (a Action) Widens() bool { return a != Build }

// Event is one record on a topic.
type Event struct {
	Kind   Kind   `json:"kind"`
	IDs    IDs    `json:"ids"`
	Action Action `json:"action"`
	Cause  Cause  `json:"cause"`
	// Changed is the source table whose rows changed, as in "inventory", or "catgrpdesc.details" if only its
	// shop.Table.Details did. It narrows widening. If it is empty, or the reader is too old to know it, anything may have changed.
	Changed string `json:"changed,omitempty"`
	// TakenAt is when the poller took the first change of the chain, by the database's clock.
	TakenAt time.Time `json:"claimed_at"`
	// Ticket, if it is set, is such that every higher one has seen the changes behind the event. Only the bulk lane has it.
	Ticket int64 `json:"ticket,omitempty"`
	// Trail holds the categories that a walk has come through, so that it ends on a cycle.
	Trail IDs `json:"trail,omitempty"`
	// Run is the rebuild that a replayed event belongs to, or that asked for an attachment.
	Run string `json:"run,omitempty"`
	// ForcedStores are those in which a person has let these ids pass the brake. Follow-ups do not inherit them.
	ForcedStores IDs `json:"forced_stores,omitempty"`
	// Journey is set by the poller, and inherited.
	Journey *Journey `json:"journey,omitempty"`

	// Lane is told by the topic, and Trace by the record's headers.
	Lane  Lane              `json:"-"`
	Trace trace.SpanContext `json:"-"`
}

// FollowUp starts an event that e causes. It inherits e's claim, so `wait` covers it.
func (e Event) FollowUp(kind Kind, action Action, lane Lane, ids []int64) Event {
	return Event{Kind: kind, IDs: ids, Action: action, Cause: e.Cause, Changed: e.Changed, TakenAt: e.TakenAt, Journey: e.Journey, Lane: lane, Trace: e.Trace}
}

// MayBeOvertaken reports whether an id needs no build for e once a ticket above e's has built it.
func (e Event) MayBeOvertaken() bool {
	return e.Ticket > 0 && e.Action == Build && !e.Cause.Traits().Mends
}

// PublishedAt is when the event was put on its topic, by the database's clock, or else when its chain began.
func (e Event) PublishedAt() time.Time {
	if e.Journey == nil {
		return e.TakenAt
	}
	return cmp.Or(e.Journey.Forwarded, e.Journey.Published, e.TakenAt)
}

// Pages splits e into events of at most size ids. An event with no ids gives none.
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
