package changes_test

import (
	"testing"

	"tidelta/internal/testing/testbed"
	"tidelta/sql"
	"tidelta/sql/changes"
)

func TestOnlyAnOutdatedDigestOfPriceRulesReportsEveryEntry(t *testing.T) {
	database, db := migrated(t)
	findUnrecorded := func() (found changes.Unrecorded) {
		testbed.Must(t, db.WithSnapshot(t.Context(), func(s *sql.Snapshot) error {
			return s.LookUp(t.Context(), func(r *sql.Reads) { changes.Needs{PriceRules: true}.CollectUnrecorded(r, &found, nil, s.Now) })
		}))
		return found
	}
	expectReprice := func(when string, want bool) {
		t.Helper()
		if reported, err := changes.Reprice(t.Context(), db); reported != want || err != nil {
			t.Errorf("%s, Reprice gives %t, %v", when, reported, err)
		}
	}

	first := findUnrecorded()
	if !first.BlocksSending() {
		t.Fatal("a batch may be sent before its digest is recorded")
	}
	testbed.Must(t, first.Record(t.Context(), db))
	if findUnrecorded().BlocksSending() {
		t.Error("the digest is still unrecorded")
	}
	expectReprice("while the digest is true", false)

	database.Exec("UPDATE tidelta.price_rule_digest SET digest = digest # 1")
	expectReprice("once the digest is outdated", true)
	expectReprice("after the report", false)
	if database.Int("SELECT count(*) FROM tidelta.outbox WHERE subject = 'product' AND 420 = ANY (keys)") != 1 {
		t.Error("the entry 420 was not reported once")
	}
}
