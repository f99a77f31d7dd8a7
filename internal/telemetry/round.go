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

// Round times the events that a consumer handles between two offset commits. It is safe for concurrent use.
type Round struct {
	recorder *Recorder
	topic    producer.Topic
	events   []event.Event
	fetched  time.Time
	spans    []trace.Span // one for each event, nil where the event is not traced

	mu                    sync.Mutex
	batches               []Batch
	refreshing, refreshed time.Time
}

// Batch describes a batch's successful attempt. Its times come from this instance's clock, not the database's.
type Batch struct {
	Kind        event.Kind
	IDs, Failed []int64 // IDs must be sorted
	// Unwritten has the ids that needed no write, and Withheld the ids that the brake stopped. Both must be sorted.
	Unwritten, Withheld []int64
	// FirstTried is when the first failed attempt began, or zero if no attempt failed.
	FirstTried, Began, Read, Written time.Time
	// InEngine is the time spent waiting for the engine: from Read to Written, minus the time spent building documents.
	InEngine           time.Duration
	Documents, Deletes int
	Skipped            int // unchanged documents, which were not sent
	Queries            []sql.Timing
}

// StartRound starts timing events that a consumer has just fetched. It changes the events' trace contexts, so that any
// follow-up events derived from them are traced as children of this round's spans.
func (r *Recorder) StartRound(topic producer.Topic, events []event.Event) *Round {
	round := &Round{recorder: r, topic: topic, events: events, fetched: time.Now(), spans: make([]trace.Span, len(events))}
	round.startSpans(0, round.fetched)
	return round
}

// Include adds follow-up events that the consumer processes in this round instead of publishing them.
// It returns all of the round's events.
func (r *Round) Include(followUps []event.Event) []event.Event {
	markForwarded(followUps, r.recorder.clock.now())
	first := len(r.events)
	r.events = append(r.events, followUps...)
	r.spans = append(r.spans, make([]trace.Span, len(followUps))...)
	r.startSpans(first, time.Now())
	return r.events
}

func markForwarded(followUps []event.Event, at time.Time) {
	for i, e := range followUps {
		if e.Journey != nil {
			journey := *e.Journey
			journey.Forwarded = at
			followUps[i].Journey = &journey
		}
	}
}

// Forwarding records that the consumer is about to publish follow-up events.
// The consumer must call the returned function when it has finished publishing.
func (r *Round) Forwarding(followUps []event.Event) (ended func(error)) {
	now := r.recorder.clock.now()
	markForwarded(followUps, now)
	open := r.recorder.traceFollowUps(followUps, now)
	return func(err error) { open.end(r.recorder.clock.now(), err) }
}

// Wrote records a batch that has been written. It updates the indexing rates without waiting for the round to end.
// Otherwise `status` would see no progress during a long round, and report a stall.
func (r *Round) Wrote(b Batch) {
	r.recorder.buffer(r.route(b.Kind), state.Flow{IDs: len(b.IDs), Documents: b.Documents})
	r.mu.Lock()
	defer r.mu.Unlock()
	r.batches = append(r.batches, b)
}

// Refreshed records that an index refresh has just made the round's documents searchable.
// The argument is when the first attempt to refresh began.
func (r *Round) Refreshed(began time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refreshing, r.refreshed = began, time.Now()
}

// End passes the round's timings to the Recorder. No other method of r may be called afterwards.
func (r *Round) End(err error) {
	ended := r.recorder.clock.now()
	r.recorder.enqueue(func() {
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
		return // a rebuild has its own report, so its events are not added to the change history
	}
	var rows []state.HistoryRow
	for i, e := range r.events {
		last, failed := r.batchesOf(e)
		if last == nil {
			continue // no batch handled any of the event's ids, so there is nothing to time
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
		r.recorder.buffer(r.route(r.topic.Kind), state.Flow{}, rows...)
	}
}

func (r *Round) route(kind event.Kind) state.Route {
	return state.Route{Step: state.Indexed, Kind: kind, Lane: r.topic.Lane}
}

// batchesOf returns the last batch that had any of the event's ids, and which of the event's ids failed in any batch. r.batches
// must be sorted with the newest first.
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

func (b Batch) has(id int64) bool { return inSorted(b.IDs, id) }

func inSorted(sorted []int64, id int64) bool {
	_, found := slices.BinarySearch(sorted, id)
	return found
}

// A timeline has the start time of each stage in history.Stages, followed by the end time of the last stage.
type timeline []time.Time

func (t timeline) stage(i int) time.Duration { return t[i+1].Sub(t[i]) }
func (t timeline) total() time.Duration      { return t[len(t)-1].Sub(t[0]) }

// The ordered method makes the times ascend, so that no stage has a negative duration. A time that is zero, or later than the
// next time, is set to the next time. Times can be out of order because the instances' clocks differ slightly.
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

// The journey function returns an event's Journey. Some events have none, such as those from `tidelta replay`.
// For those it makes a Journey that starts at the event's TakenAt.
func journey(e event.Event) event.Journey {
	if e.Journey != nil {
		return *e.Journey
	}
	return event.Journey{Basis: event.FromTaking, Published: e.TakenAt}
}

func (r *Round) row(e event.Event, t timeline, failed []int64) state.HistoryRow {
	j := journey(e)
	row := state.HistoryRow{
		Kind: e.Kind, Lane: e.Lane, IDs: e.IDs, Failed: failed, Action: e.Action, Cause: e.Cause,
		OriginKind: j.Kind, OriginID: j.ID, OriginCount: j.Count, Dependent: !j.Forwarded.IsZero(),
		Basis: j.Basis, BeganAt: t[0], EndedAt: t[len(t)-1], Instance: r.recorder.instance,
	}
	for _, id := range e.IDs {
		// One id may be in two batches of a round. The id counts as unwritten only if neither batch wrote it.
		if !slices.ContainsFunc(r.batches, func(b Batch) bool { return b.has(id) && !inSorted(b.Unwritten, id) }) {
			row.Unwritten = append(row.Unwritten, id)
		}
		if slices.ContainsFunc(r.batches, func(b Batch) bool { return inSorted(b.Withheld, id) }) {
			row.Withheld = append(row.Withheld, id)
		}
	}
	for i := range history.Stages {
		row.Stages = append(row.Stages, t.stage(i).Microseconds())
	}
	return row
}
