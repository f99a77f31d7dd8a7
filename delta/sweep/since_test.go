package sweep

import (
	"testing"
	"time"

	"tidelta/internal/testing/testbed"
	"tidelta/sql"
)

func TestAFindHasTheTimeOfTheLastScanThatDidNotSeeIt(t *testing.T) {
	s := newShop(t, stocked)
	read := func(query string) time.Time {
		at, err := sql.Value[time.Time](t.Context(), s.db.Raw(), sql.Query{Text: query})
		testbed.Must(t, err)
		return at
	}
	find := func() time.Time {
		s.Exec("UPDATE inventory SET quantity = quantity + 1")
		s.sweepAll()
		defer s.publish()
		return read("SELECT reported_at FROM tidelta.outbox")
	}
	for name, scan := range map[string]func(){"found nothing": s.sweepAll, "found a change": func() { find() }} {
		before := read("SELECT now()")
		scan()
		after := read("SELECT now()")
		if at := find(); at.Before(before) || at.After(after) {
			t.Errorf("a scan from %s to %s %s, and the next find has the time %s", before, after, name, at)
		}
	}
	before := read("SELECT now()")
	s.sweepAll()
	s.restart(true)
	if at := find(); at.Before(before) {
		t.Errorf("the last leader scanned after %s, and the next one's find has the time %s", before, at)
	}
}
