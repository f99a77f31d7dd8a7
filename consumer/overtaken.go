package consumer

import (
	"context"
	"math"
	"slices"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/telemetry"
	"tidelta/sql"
	"tidelta/sql/state"
)

// noTicket marks an id that must be built whatever other batches have done.
const noTicket = math.MaxInt64

func (b batch) noteTicket(e event.Event) {
	ticket := int64(noTicket)
	if e.MayBeOvertaken() {
		ticket = e.Ticket
	}
	for _, id := range e.IDs {
		b.tickets[id] = max(b.tickets[id], ticket)
	}
}

// overtaken returns, sorted, the ids that another batch has built since the changes that led to them.
func (b batch) overtaken(ctx context.Context, db *sql.DB) ([]int64, error) {
	var ids, tickets []int64
	for _, id := range b.ids {
		if ticket, named := b.tickets[id]; named && ticket != noTicket && !b.mustWrite(id) {
			ids, tickets = append(ids, id), append(tickets, ticket)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	return state.BuiltSince(ctx, db, b.kind, ids, tickets)
}

// withoutOvertaken returns the ids that still need a build. Most dependents of a large feed are in that feed too,
// and would otherwise be read and built a second time.
func (g *group) withoutOvertaken(ctx context.Context, b batch, done *outcome) ([]int64, error) {
	built, err := b.overtaken(ctx, g.DB)
	if err != nil || len(built) == 0 {
		return b.ids, err
	}
	now := time.Now()
	done.times.Wrote(telemetry.Batch{Kind: b.kind, IDs: built, Unwritten: built, Began: b.began, Read: now, Written: now})
	return slices.DeleteFunc(slices.Clone(b.ids), func(id int64) bool {
		_, found := slices.BinarySearch(built, id)
		return found
	}), nil
}
