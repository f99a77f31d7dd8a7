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

// Format is the version of the events' JSON. This binary cannot read a newer one.
const Format = 1

// PageSize is the most ids in one event. Decode refuses more, so raising it changes the event format.
const PageSize = 250

// Kind is the name of an index type.
type Kind string

// Attachment is the kind of event that asks for the text of attached files. It has no index of its own. With the action Build,
// a file is read only if its database row has changed. With Update, it is also read if the file itself has changed.
const Attachment Kind = "attachment"

// Lane is a priority class of events. Each lane has its own Kafka topics.
type Lane string

const (
	Live   Lane = "live"   // small transactions, and their dependents if those are few
	Bulk   Lane = "bulk"   // large transactions (feeds), and changes that have many dependents
	Replay Lane = "replay" // the events of a rebuild, which list every id
)

// Action says which documents are rebuilt besides those of the event's own ids.
type Action string

const (
	// Update and Delete also rebuild dependents. With either one, the database's current rows decide whether a document is deleted.
	Update Action = "U"
	Delete Action = "D"
	// Next walks down a changed category's subtree. Each event lists the categories at one depth, and causes an event for the next.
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
	// Changed names the table that changed, such as "inventory", so that consumers can skip the dependents that it cannot affect.
	// The suffix ".details" means that only the columns in shop.Table.Details changed. Empty means any table.
	Changed string `json:"changed,omitempty"`
	// TakenAt is the database's time at which the poller took the change that led to this event.
	TakenAt time.Time `json:"claimed_at"`
	// Trail lists the categories that a walk down the hierarchy (see Next) has visited, so that a cycle ends.
	Trail IDs `json:"trail,omitempty"`
	// Run is the id of the rebuild that published this event, if any.
	Run string `json:"run,omitempty"`
	// ForcedStores lists the stores in which an operator has overridden the brake for these ids. FollowUp omits this field.
	ForcedStores IDs      `json:"forced_stores,omitempty"`
	Journey      *Journey `json:"journey,omitempty"`

	// Lane and Trace come from the Kafka record's topic and headers.
	Lane  Lane              `json:"-"`
	Trace trace.SpanContext `json:"-"`
}

// FollowUp returns a new event caused by e. It inherits TakenAt, so that `tidelta wait` waits for both events.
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

// Pages splits e into events of at most size ids.
func (e Event) Pages(size int) (pages []Event) {
	for ids := range slices.Chunk(e.IDs, size) {
		page := e
		page.IDs = ids
		pages = append(pages, page)
	}
	return pages
}

// Key returns the Kafka record's key.
func (e Event) Key() []byte {
	return strconv.AppendInt([]byte(e.Kind+":"), e.IDs[0], 10)
}

// Encode returns the Kafka record's value.
func (e Event) Encode() ([]byte, error) {
	return json.Marshal(struct {
		Format int `json:"tidelta"`
		Event
	}{Format, e})
}
