package consumer

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"tidelta/internal/index"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
	"tidelta/sql/state"
)

var schedules = flag.Uint64("schedules", 120, "how many schedules the ledger is put through")

// A world simulates the indexing of one id that has two documents. Variables stand in for the shop's rows and the
// engine, but the ledger is real.
type world struct {
	t       *testing.T
	db      *sql.DB
	target  state.Target
	id      int64
	truth   [2]string // the correct content of each document; "" if it must not exist
	stored  [2]string // the content in the simulated engine
	version [2]int64
}

var documentIDs = [2]string{"first", "second"}

// The steps method simulates one batch. Each call of the returned function performs the next step: read the rows, claim in the
// ledger, write each document, and confirm. The function returns false when the batch is done.
func (w *world) steps(mustWrite bool) (next func() bool) {
	var ticket int64
	var built *documentSet
	step := 0
	return func() bool {
		ctx := w.t.Context()
		step++
		switch step {
		case 1:
			testbed.Must(w.t, w.db.WithTicket(ctx, func(s *sql.Snapshot) error { ticket = s.Ticket; return nil }))
			built = &documentSet{item: &item{id: w.id, mustWrite: mustWrite}}
			for i, content := range w.truth {
				d := index.Document{ID: documentIDs[i]}
				if content != "" {
					d.Body = []byte(content)
				}
				built.documents = append(built.documents, d)
				built.digests = append(built.digests, state.DigestOf(d.ID, d.Body))
			}
		case 2:
			testbed.Must(w.t, claim(ctx, w.db, ticket, []state.Target{w.target}, []*documentSet{built}))
			if built.item.outcome == contested {
				step = 0
			}
			return step == 0 || len(built.claims) > 0
		case 3, 4:
			if i := step - 3; built.isDue(i, built.claims[0]) && ticket > w.version[i] {
				w.stored[i], w.version[i] = string(built.documents[i].Body), ticket
			}
		default:
			testbed.Must(w.t, state.Confirm(ctx, w.db, state.Written{Ticket: ticket, IDs: map[int32][]int64{w.target.LedgerKey: {w.id}}}))
			return false
		}
		return true
	}
}

// The play method makes random edits, and interleaves the batches that index them. It reports whether the documents end up right.
func (w *world) play(dice *rand.Rand, database *testbed.Database) bool {
	for next := w.steps(false); next(); { // run one whole batch first, so that the engine starts correct
		continue
	}
	var running []func() bool
	first := w.truth
	for edits := 2 + dice.IntN(2); edits > 0 || len(running) > 0; {
		switch roll := dice.IntN(100); {
		case edits > 0 && (roll < 40 || len(running) == 0):
			edits--
			if w.truth != first && dice.IntN(3) > 0 {
				w.truth = first
			} else {
				w.truth[dice.IntN(2)] = []string{"", "A", "B"}[dice.IntN(3)]
			}
			running = append(running, w.steps(roll < 4))
			running[len(running)-1]()
		case roll >= 40 && roll < 47: // simulate a database crash, which empties the unlogged ledger table
			database.Exec("DELETE FROM tidelta.ledger")
		case roll >= 47 && roll < 52: // simulate a killed instance: another instance starts the batch again
			running[dice.IntN(len(running))] = w.steps(false)
		default:
			// Advance a random batch. The newest batch is picked most often, so that it often overtakes older batches.
			if i := min(dice.IntN(2*len(running)), len(running)-1); !running[i]() {
				running = slices.Delete(running, i, i+1)
			}
		}
	}
	return w.stored == w.truth
}

func migrated(t *testing.T) (*testbed.Database, *sql.DB) {
	database := testbed.NewDatabase(t)
	db, err := sql.Open(t.Context(), sql.Config{URL: database.URL, Tables: []string{"catentry"}})
	testbed.Must(t, err)
	t.Cleanup(db.Close)
	testbed.Must(t, db.Migrate(t.Context(), "auth"))
	return database, db
}

func TestLedgerLosesNoChangeUnderAnySchedule(t *testing.T) {
	database, db := migrated(t)
	var lastID int64
	// firstWrong plays one random schedule for each seed from 1 to `seeds`. It returns the first seed that leaves wrong documents
	// in the engine, or 0 if none does.
	firstWrong := func(seeds uint64) uint64 {
		for seed := uint64(1); seed <= seeds; seed++ {
			lastID++
			w := &world{t: t, db: db, id: lastID, truth: [2]string{"A", ""}, target: state.Target{LedgerKey: 1}}
			testbed.Must(t, db.WithTicket(t.Context(), func(s *sql.Snapshot) error { w.target.EmptyAt = s.Ticket; return nil }))
			if !w.play(rand.New(rand.NewPCG(seed, 0)), database) {
				return seed
			}
		}
		return 0
	}
	if seed := firstWrong(*schedules); seed != 0 {
		t.Errorf("the schedule of seed %d ends wrong", seed)
	}

	// Break each rule of the ledger in turn, to prove that the random schedules can detect a fault.
	for rule, sabotage := range map[string]string{
		"a skip claims":                     testbed.SkipsDoNotClaim,
		"an emptied ledger gets a floor":    testbed.OnLedger("BEFORE INSERT", "IF NEW.ledger_key = 0 THEN NEW.ticket := 0; END IF"),
		"only what is confirmed is skipped": testbed.OnLedger("BEFORE UPDATE", "NEW.confirmed := NEW.digests = OLD.digests"),
	} {
		database.Exec(sabotage)
		if seed := firstWrong(*schedules); seed == 0 {
			t.Errorf("no schedule needs the rule that %s", rule)
		} else {
			t.Logf("without the rule that %s, the schedule of seed %d ends wrong", rule, seed)
		}
		database.Exec("DROP SCHEMA ledger_faults CASCADE")
	}
}
