package delta

import (
	"context"
	"time"

	"tidelta/sql"
	"tidelta/sql/changes"
)

// priceRules reports every entry and contract once the price rules in use are no longer those that
// documents were built from. No single row can tell that: it takes the contracts, their terms and the clock.
// It does the same when the filters come to compare other attributes by text or number.
type priceRules struct {
	db   *sql.DB
	next time.Time
}

func (p *priceRules) Fill(ctx context.Context, agenda Agenda) (Filled, error) {
	if !agenda.Forced && time.Now().Before(p.next) {
		return Filled{}, nil
	}
	p.next = time.Now().Add(5 * choreInterval)
	added, err := changes.Reprice(ctx, p.db)
	return Filled{Added: added}, err
}
