package chaos

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"tidelta/internal/retry"
	"tidelta/internal/testing/model/edits"
)

const (
	firstSentinel = 5000
	// A sentinel is an entry whose name is a rising counter, so a stale write shows as a decrease. sentinels is how many exist
	// at a time. With fewer, each would be rewritten so often that the test would miss a stale write.
	sentinels = 16

	undefinedTable = "42P01"

	// A pendulum is a test entry whose name is only ever changed from A to B and back to A.
	firstPendulum = 900_000
	// pendulums is how many such entries the writer renames in turn. With only a few, each would be renamed so often that
	// a wrong document would be overwritten before the test noticed it.
	pendulums = 12
	// quietPendulum is the id of an extra entry that is renamed from A to B and back, but only while no fault is being injected.
	quietPendulum = firstPendulum + pendulums
)

var addPendulums = fmt.Sprintf(`SET LOCAL session_replication_role = replica;
	INSERT INTO catentry (catentry_id, catenttype_id, partnumber) SELECT id, 'ItemBean', 'PENDULUM-' || id FROM generate_series(%[1]d, %[2]d) id;
	INSERT INTO catentdesc (catentry_id, language_id, name) SELECT id, -1, 'Pendulum' FROM generate_series(%[1]d, %[2]d) id;
	INSERT INTO catgroup (catgroup_id, identifier) VALUES (4000, 'Pendulums');
	INSERT INTO cattogrp (catalog_id, catgroup_id) VALUES (10001, 4000);
	INSERT INTO catgpenrel (catalog_id, catgroup_id, catentry_id) SELECT 10001, 4000, id FROM generate_series(%[1]d, %[2]d) id`,
	firstPendulum, quietPendulum)

// writer commits edits to the database, as the shop's own software would.
type writer struct {
	pool      *pgxpool.Pool
	dice      *rand.Rand
	committed int
	// withPassing makes the writer also use edits.Passings: temporary edits that it undoes without telling tidelta.
	// Without withPassing, the only temporary edit is edits.BadLoad.
	withPassing bool
	back        string // the SQL that undoes the temporary edit in progress, if there is one
	undone      int
	// The writer keeps adding entries whose names are counters (sentinels), and deleting the oldest.
	// oldest is the lowest id that it has not yet tried to delete.
	oldest atomic.Int64
}

func (w *writer) run(ctx context.Context) error {
	for retry.Sleep(ctx, 50*time.Millisecond) == nil {
		// Never cancel a transaction. A cancelled transaction might still commit after the test had checked the indexes.
		err := w.commitNext(context.WithoutCancel(ctx))
		if err == nil {
			w.committed++
		} else if isRefused(err) {
			return fmt.Errorf("the shop's transaction failed: %w", err)
		}
	}
	return nil
}

// commitNext commits the next random edit. About every ten seconds it commits a temporary edit instead: either a bad load or one
// of edits.Passings. It undoes that edit about two seconds later.
func (w *writer) commitNext(ctx context.Context) error {
	transaction := w.next()
	switch roll := w.dice.IntN(200); {
	case w.back != "" && roll < 5:
		return w.undo(ctx)
	case w.back == "" && roll == 0 && w.withPassing && w.dice.IntN(4) > 0:
		passing := edits.Passings[w.dice.IntN(len(edits.Passings))]
		transaction, w.back = passing.There, passing.Back
	case w.back == "" && roll == 0:
		transaction, w.back = edits.BadLoad, edits.MendLoad
	}
	_, err := w.pool.Exec(ctx, transaction)
	return err
}

// The undo method reverts the temporary edit in progress. It ignores a "table does not exist" error, because a database restart
// may have aborted the edit before it created its backup table.
func (w *writer) undo(ctx context.Context) error {
	if w.back == "" {
		return nil
	}
	_, err := w.pool.Exec(ctx, w.back)
	var refusal *pgconn.PgError
	if errors.As(err, &refusal) && refusal.Code == undefinedTable {
		err = nil
	}
	if err == nil {
		w.back = ""
		w.undone++
	}
	return err
}

// The swing method loops over the entries that start at firstPendulum, and renames each from A to B and back to A.
// It runs alongside the random edits.
func (w *writer) swing(ctx context.Context) error {
	for n := int64(0); retry.Sleep(ctx, 1500*time.Millisecond) == nil; n++ {
		if err := edits.Swing(context.WithoutCancel(ctx), w.pool, firstPendulum+n%pendulums); isRefused(err) {
			return fmt.Errorf("the shop's transaction failed: %w", err)
		}
	}
	return nil
}

func isRefused(err error) bool {
	const restarting = "57"
	var refusal *pgconn.PgError
	return errors.As(err, &refusal) && !strings.HasPrefix(refusal.Code, restarting)
}

func (w *writer) next() string {
	switch roll := w.dice.IntN(100); {
	case roll < 45:
		return fmt.Sprintf("UPDATE catentdesc SET name = name::int + 1 WHERE catentry_id = %d", w.oldest.Load()+w.dice.Int64N(sentinels))
	case roll < 47:
		return "UPDATE catgrpdesc SET name = name::int + 1 WHERE catgroup_id = 5000"
	case roll < 50:
		there, back := edits.CategorySwing(1 + w.dice.Int64N(7))
		return there + "; COMMIT; " + back
	case roll < 55:
		oldest := w.oldest.Add(1)
		return fmt.Sprintf("DELETE FROM catentry WHERE catentry_id >= %d AND catentry_id < %d; CALL add_sentinel(%d)", firstSentinel, oldest, oldest+sentinels-1)
	}
	edit := edits.Reported().Example(w.dice.Int())
	// Skip most edits to a store's settings. Such an edit causes a rebuild, which would hide any change that tidelta had
	// lost.
	if other := edits.AnyTable().Example(w.dice.Int()); w.dice.IntN(2) == 0 && (!other.StoreLevel || w.dice.IntN(20) == 0) {
		edit = other
	}
	if w.dice.IntN(5) == 0 {
		edit = edit.InFeed()
	}
	return "SET LOCAL chaos.random = on; " + edit.SQL
}
