package telemetry

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/otel/trace"

	"tidelta/internal/event"
	"tidelta/internal/telemetry/history"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/state"
)

// Round is the times of the events between two commits of a consumer. It is safe for concurrent use.
type Round struct {
	recorder *Recorder
	topic    producer.Topic
	events   []event.Event
	fetched  time.Time
	spans    []trace.Span // for each event; nil if it is not traced

	mu                    sync.Mutex
	batches               []Batch
	refreshing, refreshed time.Time
}

// Batch is what the attempt that succeeded did. Its times are plain time.Now values.
type Batch struct {
	Kind        event.Kind
	IDs, Failed []int64 // IDs is sorted, as are the next two
	// Unwritten are the ids that needed no write, and Withheld those that the brake stopped.
	Unwritten, Withheld []int64
	// FirstTried is when the first attempt that failed began, if there was one.
	FirstTried, Began, Read, Written time.Time
	// InEngine is how much of the time from Read to Written was not spent building documents.
	InEngine           time.Duration
	Documents, Deletes int
	Skipped            int // documents that were built, and had not changed
	Queries            []sql.Timing
}

// StartRound notes that events have been fetched. It changes their trace contexts, so that their
// follow-ups come under this round's spans.
func (r *Recorder) StartRound(topic producer.Topic, events []event.Event) *Round {
	round := &Round{recorder: r, topic: topic, events: events, fetched: time.Now(), spans: make([]trace.Span, len(events))}
	round.startSpans(0, round.fetched)
	return round
}

// Include adds follow-ups that the round takes along instead of publishing them. It returns all of the round's events.
func (r *Round) Include(followUps []event.Event) []event.Event {
	markForwarded(followUps, r.recorder.clock.now())
	first := len(r.events)
	r.events, r.spans = append(r.events, followUps...), append(r.spans, make([]trace.Span, len(followUps))...)
	r.startSpans(first, time.Now())
	return r.events
}

func markForwarded(followUps []event.Event, at time.Time) {
	for i, e := range followUps {
		if e.Journey != nil {
			journey := *e.Journey
			journey.Forwarded, followUps[i].Journey = at, &journey
		}
	}
}

// Forwarding notes that follow-ups of the round's events are about to be published. The consumer
// calls ended with the outcome.
func (r *Round) Forwarding(followUps []event.Event) (ended func(error)) {
	now := r.recorder.clock.now()
	markForwarded(followUps, now)
	open := r.recorder.traceFollowUps(followUps, now)
	return func(err error) { open.end(r.recorder.clock.now(), err) }
}

// Wrote notes a batch that the engine has taken. It counts towards the rates at once, so that
// `status` does not take a long round for a stall.
func (r *Round) Wrote(b Batch) {
	r.recorder.keep(r.route(b.Kind), state.Flow{IDs: len(b.IDs), Documents: b.Documents})
	r.mu.Lock()
	defer r.mu.Unlock()
	r.batches = append(r.batches, b)
}

// Refreshed notes that the round's documents have just become searchable, by a refresh that was
// first tried at began.
func (r *Round) Refreshed(began time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refreshing, r.refreshed = began, time.Now()
}

// End hands the round to the recorder. Nothing may be noted after it.
func (r *Round) End(err error) {
	ended := r.recorder.clock.now()
	r.recorder.later(func() {
		if err == nil {
			r.record()
		}
		openSpans(r.spans).end(ended, err)
	})
}

func (r *Round) record() {
	slices.SortFunc(r.batches, func(a, b Batch) int { return b.Written.Compare(a.Written) })
	for _, b := range r.batches {
		r.recorder.metrics.countBatch(r.topic.Lane, b)
	}
	if r.topic.Lane == event.Replay {
		return // a rebuild is no change, and has a report of its own
	}
	var rows []state.HistoryRow
	for i, e := range r.events {
		last, failed := r.batchesOf(e)
		if last == nil {
			continue // no index wants it
		}
		t := r.timeline(e, last)
		row := history.Changed(r.row(e, t, failed))
		if span := r.spans[i]; span != nil {
			r.traceStages(span, t, last, failed)
			row.TraceID = span.SpanContext().TraceID().String()
		}
		if len(row.Failed) < len(row.IDs) {
			r.recorder.metrics.observe(e, t)
		}
		if len(row.IDs) > 0 {
			rows = append(rows, row)
		}
	}
	if len(rows) > 0 {
		r.recorder.keep(r.route(r.topic.Kind), state.Flow{}, rows...)
	}
}

func (r *Round) route(kind event.Kind) state.Route {
	return state.Route{Step: state.Indexed, Kind: kind, Lane: r.topic.Lane}
}

// batchesOf returns the batch that an event waited for longest, and its ids that failed in any.
func (r *Round) batchesOf(e event.Event) (last *Batch, failed []int64) {
	for i, b := range r.batches {
		if last == nil && slices.ContainsFunc(e.IDs, b.has) {
			last = &r.batches[i]
		}
		for _, id := range b.Failed {
			if slices.Contains(e.IDs, id) {
				failed = append(failed, id)
			}
		}
	}
	return last, failed
}

func (b Batch) has(id int64) bool {
	_, found := slices.BinarySearch(b.IDs, id)
	return found
}

// unwritten returns the ids of an event that needed no write in any batch. A round may build an id twice.
func (r *Round) unwritten(e event.Event) []int64 {
	return slices.DeleteFunc(slices.Clone(e.IDs), func(id int64) bool {
		return slices.ContainsFunc(r.batches, func(b Batch) bool {
			_, skipped := slices.BinarySearch(b.Unwritten, id)
			return !skipped && b.has(id)
		})
	})
}

// among returns those of ids that are in a sorted list.
func among(ids, sorted []int64) (found []int64) {
	for _, id := range ids {
		if _, ok := slices.BinarySearch(sorted, id); ok {
			found = append(found, id)
		}
	}
	return found
}

// timeline is when each of history.Stages began, and then when the last ended.
type timeline []time.Time

func (t timeline) stage(i int) time.Duration { return t[i+1].Sub(t[i]) }
func (t timeline) total() time.Duration      { return t[len(t)-1].Sub(t[0]) }

// ordered moves back each time that is after the next. Two readings of one clock may disagree by a
// round trip, and no stage may be negative.
func (t timeline) ordered() timeline {
	for i := len(t) - 2; i >= 0; i-- {
		if t[i].IsZero() || t[i].After(t[i+1]) {
			t[i] = t[i+1]
		}
	}
	return t
}

func (r *Round) timeline(e event.Event, b *Batch) timeline {
	at, j := r.recorder.clock.at, journey(e)
	return timeline{
		j.Began, j.Taking, e.TakenAt, j.Published, cmp.Or(j.Forwarded, j.Published),
		at(r.fetched), at(cmp.Or(b.FirstTried, b.Began)), at(b.Began), at(b.Read), at(b.Written.Add(-b.InEngine)), at(b.Written),
		at(r.refreshing), at(r.refreshed),
	}.ordered()
}

// journey makes do with the claim for an event that the poller did not start, as one of `replay`.
func journey(e event.Event) event.Journey {
	if e.Journey != nil {
		return *e.Journey
	}
	return event.Journey{Basis: event.FromTaking, Published: e.TakenAt}
}

func (r *Round) row(e event.Event, t timeline, failed []int64) state.HistoryRow {
	j := journey(e)
	row := state.HistoryRow{
		Kind: e.Kind, Lane: e.Lane, IDs: e.IDs, Failed: failed, Unwritten: r.unwritten(e), Action: e.Action, Cause: e.Cause,
		OriginKind: j.Kind, OriginID: j.ID, OriginCount: j.Count, Dependent: !j.Forwarded.IsZero(),
		Basis: j.Basis, BeganAt: t[0], EndedAt: t[len(t)-1], Instance: r.recorder.instance,
	}
	for _, b := range r.batches {
		row.Withheld = append(row.Withheld, among(e.IDs, b.Withheld)...)
	}
	for i := range history.Stages {
		row.Stages = append(row.Stages, t.stage(i).Microseconds())
	}
	return row
}
