package changes

import (
	"fmt"
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func TestABusyDatabase(t *testing.T) {
	testbed.Long(t)
	shop, _ := e2e.Indexed(t, testbed.Sample())
	run := func(name string, test func(t *testing.T, s *e2e.Shop)) {
		t.Run(name, func(t *testing.T) { test(t, shop.In(t)) })
	}

	run("an F row beside three readers takes at most one more rebuild", func(t *testing.T, s *e2e.Shop) {
		before := s.Int("SELECT count(*) FROM tidelta.run")
		var readers []session
		for range 3 {
			readers = append(readers, open(t, s, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1"))
		}
		s.Change(e2e.EntryRow(-1, "F"))
		for _, reader := range readers {
			reader.exec("COMMIT")
			s.Wait()
		}
		if runs := s.Int("SELECT count(*) FROM tidelta.run") - before; runs != 2 {
			t.Errorf("there were %d rebuilds, want 2", runs)
		}
	})

	run("changes flow under a publication of all tables", func(t *testing.T, s *e2e.Shop) {
		s.Exec(`ALTER TABLE ti_delta_catentry REPLICA IDENTITY FULL; ALTER TABLE ti_delta_catgroup REPLICA IDENTITY FULL;
			CREATE PUBLICATION everything FOR ALL TABLES`)
		defer s.Exec("DROP PUBLICATION everything")
		reader := open(t, s, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
		for i, then := range []string{"COMMIT", "SELECT"} {
			s.Change(rename(420, fmt.Sprint("Published ", i)) + e2e.EntryRow(420, "U"))
			s.Expect("1.product", stove, "name.raw", fmt.Sprintf(`"Published %d"`, i))
			reader.exec(then)
		}
	})

	run("a change of an unknown subject is kept and named, and stops no other", func(t *testing.T, s *e2e.Shop) {
		s.Exec(`INSERT INTO tidelta.outbox (subject, keys, cause) VALUES ('novelty', '{401}', 'novel');` +
			rename(401, "Kept") + ";" + rename(420, "Past it") + e2e.EntryRow(420, "U"))
		s.Fails(1, "subject = 'novelty'", "wait")
		s.Expect("1.product", stove, "name.raw", `"Past it"`)
		if problems := s.Status().Problems; len(problems) != 1 || !strings.Contains(problems[0], "novelty") {
			t.Errorf("the problems are %q", problems)
		}
		s.Change("UPDATE tidelta.outbox SET subject = 'product'")
		s.Expect("1.product", "1--1-10001-401", "name.raw", `"Kept"`)
	})
}
