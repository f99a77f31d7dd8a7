package delta

import (
	"context"
	"time"

	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
)

// ownDeltas takes the rows of the delta tables.
type ownDeltas struct{ observer }

func (o *ownDeltas) Claim(ctx context.Context, origin changes.Origin) (claimed int, err error) {
	for _, table := range shop.DeltaTables {
		count, err := changes.Claim(ctx, o.db, table, origin, claimSize)
		if err != nil {
			return claimed, err
		}
		claimed += count
	}
	return claimed, nil
}

// observer reports the delta rows that we do not take: all of them when sharing, and otherwise
// those that an open transaction has locked, which may stand for a committed change too.
type observer struct {
	db     *sql.DB
	shared bool

	answered   int64 // the last request of `wait` for which the rows already seen were reported again
	last, next time.Time
}

func (o *observer) Fill(ctx context.Context, agenda Agenda) (filled Filled, err error) {
	// The last pass for a `wait` reads the tables again, because the claims have skipped any row that was locked meanwhile.
	if begun := time.Now(); agenda.Forced || agenda.LastPass || begun.After(o.next) {
		for _, table := range shop.DeltaTables {
			added, err := changes.Observe(ctx, o.db, table, o.shared, agenda.Forced && agenda.Asked != o.answered)
			if err != nil {
				return filled, err
			}
			filled.Added = filled.Added || added
		}
		if agenda.Forced {
			o.answered = agenda.Asked
		}
		rest := 4 * time.Since(begun) // it reads the whole table, which may be large
		if !o.shared {
			rest = choreInterval + min(25*rest, 2*longestRest)
		}
		o.last, o.next = begun, time.Now().Add(rest)
	}
	if o.shared {
		filled.AsOf = o.last
	}
	return filled, nil
}
