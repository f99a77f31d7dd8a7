package telemetry

import (
	"time"

	"tidelta/internal/event"
	"tidelta/sql/state"
)

// Drained records that a poll took all of a lane's waiting changes. `began` is the poll's start time.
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

// StartJourneys gives each event a Journey, which has the time from which the event's latency is measured.
// `reported` is the timestamp of the delta row or outbox row, and `takingBegan` is when the poll started.
func (r *Recorder) StartJourneys(events []event.Event, reported, takingBegan time.Time) {
	taking := r.clock.at(takingBegan)
	for i, e := range events {
		journey := &event.Journey{Kind: e.Kind, ID: e.IDs[0], Count: len(e.IDs), Taking: taking}
		journey.Began, journey.Basis = beginning(e.Cause, reported.UTC(), r.lastDrained(e.Lane), taking)
		events[i].Journey = journey
	}
}

// The beginning function estimates when a change was committed. The commit came between two polls: the last one that left nothing
// waiting (at `drained`), and the one that took the change (at `taking`). For a delta row, `reported` is its LASTUPDATE column.
// A LASTUPDATE outside that period is ignored, because it must be stale or in another time zone.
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
