package telemetry

import (
	"context"
	"time"

	"tidelta/internal/event"
	"tidelta/sql"
)

// Drained notes that the poller, in a look that began at a time, left nothing behind for a lane.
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

// Page is the events that the poller publishes together.
type Page struct {
	recorder *Recorder
	claiming time.Time
	events   []event.Event
}

// StartPage begins a page whose claim began at a time.
func (r *Recorder) StartPage(claiming time.Time) *Page {
	return &Page{recorder: r, claiming: r.clock.at(claiming)}
}

// Add starts the journeys of some events. reported is by the database's clock, if it is right.
func (p *Page) Add(reported time.Time, events ...event.Event) {
	for _, e := range events {
		e.Journey = &event.Journey{Kind: e.Kind, ID: e.IDs[0], Count: len(e.IDs), Claiming: p.claiming}
		e.Journey.Began, e.Journey.Basis = beginning(e.Cause, reported.UTC(), p.recorder.lastDrained(e.Lane), p.claiming)
		p.events = append(p.events, e)
	}
}

// beginning picks the time that a change's latency is counted from. Its commit came after the
// poller last drained its lane, and before the claim. A LASTUPDATE outside that is stale, or is
// in another zone.
func beginning(cause event.Cause, reported, drained, claiming time.Time) (time.Time, event.Basis) {
	switch {
	case cause != event.CauseDelta && !reported.Before(drained):
		return reported, event.FromReport
	case drained.IsZero():
		return claiming, event.FromClaim
	case reported.After(drained) && reported.Before(claiming):
		return reported, event.FromLastUpdate
	}
	return drained, event.FromLastPoll
}

// Publish starts a trace for each live event and for the first bulk one, and sends them all.
func (p *Page) Publish(ctx context.Context) (err error) {
	r, published := p.recorder, p.recorder.clock.now()
	var open openSpans
	tracedBulk := false
	for i := range p.events {
		e := &p.events[i]
		e.Journey.Published, e.Trace = published, untraced()
		if r.provider != nil && (e.Lane == event.Live || !tracedBulk) {
			tracedBulk = tracedBulk || e.Lane == event.Bulk
			open = append(open, r.traceChange(e)...)
		}
	}
	err = r.kafka.Publish(ctx, p.events)
	open.end(r.clock.now(), err)
	if err != nil {
		return err
	}
	r.later(func() {
		for _, e := range p.events {
			r.metrics.reported.WithLabelValues(string(e.Kind), string(e.Lane), string(e.Cause)).Add(float64(len(e.IDs)))
			r.keep(sql.Route{Step: sql.Published, Kind: e.Kind, Lane: e.Lane}, sql.Flow{IDs: len(e.IDs)})
		}
	})
	return nil
}
