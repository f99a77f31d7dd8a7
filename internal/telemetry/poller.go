package telemetry

import (
	"time"

	"tidelta/internal/event"
	"tidelta/sql/state"
)

// Drained records that a poll, which started at began, left no change waiting for the lane.
func (r *Recorder) Drained(lane event.Lane, began time.Time) {
	if !began.IsZero() {
		r.raiseDrained(r.clock.at(began), lane)
	}
}

func (r *Recorder) raiseDrained(at time.Time, lanes ...event.Lane) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, lane := range lanes {
		if at.After(r.drained[lane]) {
			r.drained[lane] = at
		}
	}
}

func (r *Recorder) lastDrained(lane event.Lane) time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.drained[lane]
}

// StartJourneys sets the start time for measuring each event's latency. `reported` is the delta or outbox row's timestamp.
func (r *Recorder) StartJourneys(events []event.Event, reported, takingBegan time.Time) {
	taking := r.clock.at(takingBegan)
	for i, e := range events {
		journey := &event.Journey{Kind: e.Kind, ID: e.IDs[0], Count: len(e.IDs), Taking: taking}
		journey.Began, journey.Basis = beginning(e.Cause, reported.UTC(), r.lastDrained(e.Lane), taking)
		events[i].Journey = journey
	}
}

// The beginning function estimates when a change was committed. It was between `drained` (the last poll that left nothing waiting)
// and `taking` (when the poller took the row). A LASTUPDATE outside that period is ignored, as stale or in another time zone.
func beginning(cause event.Cause, reported, drained, taking time.Time) (time.Time, event.Basis) {
	switch {
	case cause.Traits().FromLog:
		return reported, event.FromCommit
	case cause.Traits().FromScan && reported.IsZero():
		return taking, event.FromTaking
	case cause.Traits().FromScan:
		return reported, event.FromLastScan
	case !cause.Traits().FromDeltaRow && !reported.Before(drained):
		return reported, event.FromReport
	case drained.IsZero():
		return taking, event.FromTaking
	case reported.After(drained) && reported.Before(taking):
		return reported, event.FromLastUpdate
	}
	return drained, event.FromLastPoll
}

// Publishing starts a trace for each live event, and for the first bulk event. Call the returned function after publishing.
func (r *Recorder) Publishing(events []event.Event) (ended func(error)) {
	published := r.clock.now()
	var open openSpans
	tracedBulk := false
	for i := range events {
		e := &events[i]
		e.Journey.Published = published
		e.Trace = untraced()
		if r.exportsSpans && (e.Lane == event.Live || !tracedBulk) {
			tracedBulk = tracedBulk || e.Lane == event.Bulk
			open = append(open, r.traceChange(e)...)
		}
	}
	return func(err error) {
		open.end(r.clock.now(), err)
		if err == nil {
			r.enqueue(func() { r.countPublished(events) })
		}
	}
}

func (r *Recorder) countPublished(events []event.Event) {
	for _, e := range events {
		r.metrics.reported.WithLabelValues(string(e.Kind), string(e.Lane), string(e.Cause)).Add(float64(len(e.IDs)))
		r.buffer(state.Route{Step: state.Published, Kind: e.Kind, Lane: e.Lane}, state.Flow{IDs: len(e.IDs)})
	}
}
