package sql

import (
	"testing"

	"tidelta/internal/testing/testbed"
)

func TestOnlyAScanMayOutlastTheStatementTimeout(t *testing.T) {
	db, err := Open(t.Context(), Config{URL: testbed.NewDatabase(t).URL, Tables: []string{"catentry"}})
	testbed.Must(t, err)
	defer db.Close()
	slowQuery := func(r *Reads) { r.batch.Queue("SELECT pg_sleep(1)") }
	hurried := func(read func(*Snapshot) error) error {
		return db.WithSnapshot(t.Context(), func(s *Snapshot) error {
			_, err := s.conn.Exec(t.Context(), "SET LOCAL statement_timeout = '500ms'")
			testbed.Must(t, err)
			return read(s)
		})
	}
	testbed.Must(t, hurried(func(s *Snapshot) error { return s.Scan(t.Context(), slowQuery) }))
	if err := hurried(func(s *Snapshot) error { return s.LookUp(t.Context(), slowQuery) }); !IsTimeout(err) {
		t.Errorf("a look-up gave %v, want a time-out", err)
	}
}
