package telemetry

import (
	"time"

	"tidelta/internal/event"
	"tidelta/sql/state"
)

// Drained notes that the poller, in a poll that began at a time, left nothing behind for a lane.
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

// StartJourneys stamps events that a claim has found with where their latency is counted from.
// reported is the time that the report itself gives, which may be stale or in another zone.
func (r *Recorder) StartJourneys(events []event.Event, reported, claimBegan time.Time) {
	claiming := r.clock.at(claimBegan)
	for i, e := range events {
		journey := &event.Journey{Kind: e.Kind, ID: e.IDs[0], Count: len(e.IDs), Taking: claiming}
		journey.Began, journey.Basis = beginning(e.Cause, reported.UTC(), r.lastDrained(e.Lane), claiming)
		events[i].Journey = journey
	}
}

// beginning picks the time that a change's latency is counted from. Its commit came after the
// poller last drained its lane, and before the claim. A LASTUPDATE outside that is stale, or is
// in another zone.
func beginning(cause event.Cause, reported, drained, claiming time.Time) (time.Time, event.Basis) {
	switch {
	case cause.Traits().FromLog:
		return reported, event.FromCommit
	case cause.Traits().FromScan && reported.IsZero():
		return claiming, event.FromTaking
	case cause.Traits().FromScan:
		return reported, event.FromLastScan
	case !cause.Traits().FromDeltaRow && !reported.Before(drained):
		return reported, event.FromReport
	case drained.IsZero():
		return claiming, event.FromTaking
	case reported.After(drained) && reported.Before(claiming):
		return reported, event.FromLastUpdate
	}
	return drained, event.FromLastPoll
}

// Publishing starts a trace for each live event and for the first bulk one, just before the poller
// publishes them. The poller calls ended with the outcome.
func (r *Recorder) Publishing(events []event.Event) (ended func(error)) {
	published := r.clock.now()
	var open openSpans
	tracedBulk := false
	for i := range events {
		e := &events[i]
		e.Journey.Published, e.Trace = published, untraced()
		if r.provider != nil && (e.Lane == event.Live || !tracedBulk) {
			tracedBulk = tracedBulk || e.Lane == event.Bulk
			open = append(open, r.traceChange(e)...)
		}
	}
	return func(err error) {
		open.end(r.clock.now(), err)
		if err == nil {
			r.later(func() { r.countPublished(events) })
		}
	}
}

func (r *Recorder) countPublished(events []event.Event) {
	for _, e := range events {
		r.metrics.reported.WithLabelValues(string(e.Kind), string(e.Lane), string(e.Cause)).Add(float64(len(e.IDs)))
		r.keep(state.Route{Step: state.Published, Kind: e.Kind, Lane: e.Lane}, state.Flow{IDs: len(e.IDs)})
	}
}
