package mirror

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/retry"
	"tidelta/internal/testing/records"
	"tidelta/internal/testing/testbed"
	"tidelta/sql/changes"
	"tidelta/sql/mirrordb"
	"tidelta/sql/shop"
)

func item(id, price int) records.Row {
	return records.Row{"ID": strconv.Itoa(id), "OWNER": "7", "PRICE": strconv.Itoa(price), "NOTE": nil, "UNUSED": "a"}
}

func priced(id, from, to int) records.Change {
	return records.Change{Table: "item", Before: item(id, from), After: item(id, to)}
}

func added(id int) records.Change {
	return records.Change{Table: "item", After: item(id, 1)}
}

const prices = "SELECT id, price FROM item"

// newShop returns a mirror that has had its first Debezium snapshot. Items 1 and 2 cost 10, and the table "other" is empty.
func newShop(t *testing.T) *bed {
	b := newBed(t, table("item", 1, "id:bigint owner:bigint price:integer note:text"), table("other", 1, "id:bigint"))
	b.send(b.oracle.Snapshot("", map[string][]records.Row{"item": {item(1, 10), item(2, 10)}, "other": nil})...)
	return b
}

// sendRefresh sends the Debezium snapshot that the connector would send for the `mirror refresh` with the given number.
func (b *bed) sendRefresh(number int64, items ...records.Row) {
	b.t.Helper()
	b.send(b.oracle.Snapshot(refreshID(number), map[string][]records.Row{"item": items, "other": nil})...)
}

func TestOnlyWholeTransactionsAreCommitted(t *testing.T) {
	b := newShop(t)
	first, second := b.oracle.Transaction(priced(1, 10, 11)), b.oracle.Transaction(priced(1, 11, 12), priced(2, 10, 12))
	b.send(slices.Concat(first, second[:2])...)
	b.expect(prices, "(1,11) (2,10)")
	b.expectReported("(1)")

	// The connector crashes, delivers the first transaction again, and then only the rest of the second.
	b.send(records.Anew(first)...)
	b.expect(prices, "(1,11) (2,10)")
	b.send(second[2:]...)
	b.expect(prices, "(1,12) (2,12)")
	b.expectReported("(1) (2)")

	b.restart()
	b.send(slices.Concat(first, second[:2])...)
	b.send(b.oracle.Transaction(priced(2, 12, 13))...)
	b.expect(prices, "(1,12) (2,13)")
	b.expectReported("(2)")
}

func TestATransactionLargerThanMemoryIsWholeAcrossACrash(t *testing.T) {
	b := newShop(t)
	small := b.oracle.Transaction(priced(1, 10, 11))
	var changes []records.Change
	for id := range 2*maxSteps + 10 {
		changes = append(changes, added(100+id))
	}
	large := b.oracle.Transaction(changes...)
	b.send(slices.Concat(small, large[:len(large)-1])...)
	if len(b.steps) >= maxSteps {
		t.Errorf("%d changes are kept in memory", len(b.steps))
	}
	b.expect(prices, "(1,11) (2,10)")
	b.expectReported("(1)")

	next := b.committed.Next
	b.restart()
	if b.progress.Next != next || b.progress.Next > 10 {
		t.Fatalf("it goes on at offset %d, past the large transaction's first change", b.progress.Next)
	}
	b.send(large...)
	count := "(" + strconv.Itoa(len(changes))
	b.expect("SELECT count(*) FROM item WHERE id >= 100", count+")")
	b.expect("SELECT sum(cardinality(keys)), count(DISTINCT xact) FROM tidelta.outbox", count+",1)")
}

func TestRedeliveryOfOneThreadOfAClusterDoesNotUndoAnothers(t *testing.T) {
	b := newShop(t)
	b.oracle.Thread = 2
	all := b.oracle.Transaction(priced(1, 10, 11))
	b.oracle.Thread = 1
	all = slices.Concat(all, b.oracle.Transaction(priced(1, 11, 12)), b.oracle.Transaction(priced(2, 10, 12)))
	b.send(slices.Concat(all, records.Anew(all))...)
	b.oracle.Thread, b.oracle.SCN = 3, 0 // changes from a new Oracle redo thread must be applied, even at a lower SCN
	b.send(b.oracle.Transaction(added(3))...)
	b.expect(prices, "(1,12) (2,12) (3,1)")
}

func TestWhatIsNotMirroredOrHasNotChangedReportsNothing(t *testing.T) {
	b := newShop(t)
	b.send(b.oracle.Transaction(
		records.Change{Table: "item", Before: item(1, 10), After: item(1, 10).With("UNUSED", "b")},
		records.Change{Table: "orders", After: records.Row{"TOTAL": "HoCY"}},
		added(3), records.Change{Table: "item", Before: item(3, 1)})...)
	b.expect(prices, "(1,10) (2,10)")
	b.expectReported("")
}

func TestAReportSaysWhatChangedUnlessACustomFieldMayReadIt(t *testing.T) {
	items := table("item", 1, "id:bigint price:integer note:text")
	items.Details = []string{"note"}
	b := newBed(t, items)
	b.send(b.oracle.Snapshot("", map[string][]records.Row{"item": {item(1, 10), item(2, 10)}})...)
	const reports = "SELECT keys, changed FROM tidelta.outbox"
	b.send(b.oracle.Transaction(priced(1, 10, 11), records.Change{Table: "item", Before: item(2, 10), After: item(2, 10).With("NOTE", "new")})...)
	b.expect(reports, "({1},item) ({2},item.details)")
	b.expectReported("(1) (2)")

	var err error
	b.tables, err = mirrordb.Definition{Tables: []shop.Table{items}, Custom: []shop.CustomQuery{{Text: "SELECT id, note FROM ITEM"}}}.Read(t.Context(), b.db)
	testbed.Must(t, err)
	b.send(b.oracle.Transaction(priced(1, 11, 12))...)
	b.expect(reports, "({1},)")
}

func TestAStrangersRecordIsADeadLetterAndStopsNothing(t *testing.T) {
	b := newShop(t)
	b.send(slices.Insert(b.oracle.Transaction(priced(1, 10, 11), priced(2, 10, 11)), 2, []byte("hello"))...)
	b.expect(prices, "(1,11) (2,11)")
	b.expect("SELECT left(reason, 24) FROM tidelta.dead_letter", `("not a record of Debezium")`)
}

func TestARowThatDoesNotFitStopsItsWholeTransaction(t *testing.T) {
	b := newShop(t)
	unreadable := func(change records.Change) []byte {
		return bytes.Replace(b.oracle.Change(change), []byte(`"redo_thread":0`), []byte(`"redo_thread":"one"`), 1)
	}
	for _, bad := range []struct {
		says   string
		encode func(records.Change) []byte
		row    records.Row
	}{
		{"in the row (2), ITEM.PRICE is 9999999999", b.oracle.Change, item(2, 10).With("PRICE", "9999999999")},
		{"ITEM.ID is a part of the key, and has no value", b.oracle.Change, item(2, 10).With("ID", nil)},
		{"a change cannot be read", unreadable, item(2, 11)},
	} {
		b.expectStop(bad.says, b.oracle.Begin(), b.oracle.Change(priced(1, 10, 11)), bad.encode(records.Change{Table: "item", After: bad.row}), b.oracle.End())
		b.expect(prices, "(1,10) (2,10)")
	}
	b.expect("TABLE tidelta.dead_letter", "")
	b.expectReported("")
}

func TestARowWithoutItsEnvelopeIsKnownByItsKey(t *testing.T) {
	b := newShop(t)
	err := b.handle(t.Context(), &kgo.Record{Offset: b.progress.Next, Key: []byte(`{"OFFER_ID":1}`), Value: []byte(`{"OFFER_ID":1,"PRICE":"11"}`)})
	if err == nil || !strings.Contains(err.Error(), "lost Debezium's envelope") {
		t.Errorf("got %v, want a stop", err)
	}
}

func TestTheRefreshAfterAStopIsCommittedWhole(t *testing.T) {
	b := newShop(t)
	b.skipTo("", 100, 1)
	b.send()
	rows := []records.Row{item(1, 11), item(2, 11)}
	for id := range maxSteps {
		rows = append(rows, item(100+id, 1))
	}
	refresh := slices.Insert(b.oracle.Snapshot(refreshID(1), map[string][]records.Row{"item": rows, "other": nil}), 1,
		b.oracle.Transaction(priced(2, 10, 11))...)
	for range 2 {
		b.restart()
		b.send(refresh[:len(refresh)-1]...)
		b.expect(prices, "(1,10) (2,10)")
		b.expectReported("")
	}
	b.send(refresh[len(refresh)-1])
	b.send(b.oracle.Transaction(priced(2, 11, 12))...)
	b.expect(prices+" WHERE id < 100", "(1,11) (2,12)")
}

func TestTheRefreshAfterAStopAppliesNothingIfItLacksATable(t *testing.T) {
	b := newShop(t)
	b.skipTo("", 100, 1)
	b.send()
	b.expectStop("without the tables OTHER", b.oracle.Snapshot(refreshID(1), map[string][]records.Row{"item": {item(1, 11)}})...)
	b.expect(prices, "(1,10) (2,10)")
}

func TestABatchThatComesTwiceIsAppliedOnce(t *testing.T) {
	b := newShop(t)
	batch := slices.Concat(
		b.oracle.Transaction(records.Change{Table: "tidelta_signal", After: records.Row{"ID": "a-open"}}),
		b.oracle.Snapshot("tidelta-rows", map[string][]records.Row{"item": {item(1, 10)}}),
		b.oracle.Transaction(priced(1, 10, 11)))
	b.send(batch...)
	b.send(batch[4:]...)
	b.expect(prices, "(1,11) (2,10)")
	b.send(batch...) // the mirror must not conclude from a duplicated batch that the source was restored from a backup
	b.expect(prices, "(1,11) (2,10)")
}

func TestAStopAppliesNothingOfItsTransaction(t *testing.T) {
	b := newShop(t)
	withoutPrice := item(2, 10)
	delete(withoutPrice, "PRICE")
	for says, change := range map[string]records.Change{
		"ITEM.PRICE is missing: set the connector's column.include.list": {Table: "item", After: withoutPrice},
		"decimal.handling.mode=string":                                   {Table: "item", After: item(2, 10).With("PRICE", "HoCY")},
		"ITEM.OWNER was blank in the row (1)":                            {Table: "item", Before: item(1, 11).With("OWNER", "0"), After: item(1, 12).With("OWNER", "0")},
		"ITEM.OWNER was blank in the row (2)":                            {Table: "item", Before: item(2, 10).With("OWNER", nil), After: item(2, 12).With("OWNER", nil)},
	} {
		b.expectStop(says, b.oracle.Transaction(priced(1, 10, 11), change)...)
		b.expect(prices, "(1,10) (2,10)")
	}
	for _, other := range []records.Connector{{Name: "shop", Database: "STAGE"}, {Name: "stage", Database: "MALL"}} {
		b.expectStop("this is a mirror of oracle MALL.WCS (connector shop)", other.Transaction(priced(1, 10, 11))...)
	}
}

func TestOnlyASnapshotOfEveryTableRemovesRows(t *testing.T) {
	b := newShop(t)
	b.send(b.oracle.Snapshot("", map[string][]records.Row{"item": {item(1, 10)}})...)
	b.send(b.oracle.Snapshot("tidelta-pulse", map[string][]records.Row{"item": {item(1, 10)}, "other": nil})...)
	b.expect(prices, "(1,10) (2,10)")
	b.expectReported("")

	refresh := b.oracle.Snapshot(refreshID(1), map[string][]records.Row{"item": {item(1, 10)}, "other": nil})
	b.send(slices.Concat(refresh[:len(refresh)-1], b.oracle.Transaction(added(3)))...)
	b.restart()
	b.send(refresh[len(refresh)-1])
	b.expect(prices, "(1,10) (3,1)")
	b.expectReported("(2) (3)")
	if b.committed.RefreshEnded != 1 {
		t.Errorf("the refresh has not ended: %+v", b.committed)
	}
}

func TestALaterSnapshotIsCommittedWhole(t *testing.T) {
	b := newShop(t)
	rows := []records.Row{item(1, 12), item(2, 12)}
	for id := range maxSteps {
		rows = append(rows, item(100+id, 1))
	}
	snapshot := b.oracle.Snapshot("", map[string][]records.Row{"item": rows, "other": nil})
	allButTheEnd := snapshot[:len(snapshot)-1]
	b.send(allButTheEnd...)
	b.endTransaction() // the mirror does this when no record has come for two seconds
	b.send()
	b.expect(prices, "(1,10) (2,10)")

	// This time the connector is killed in the middle of a transaction, loses its offsets, and starts a snapshot.
	b.restart()
	b.send(slices.Concat(b.oracle.Transaction(priced(1, 10, 11), priced(2, 10, 11))[:2], allButTheEnd)...)
	b.expect(prices, "(1,10) (2,10)")
	b.expectReported("")
	b.send(snapshot[len(snapshot)-1])
	b.expect(prices+" WHERE id < 100", "(1,12) (2,12)")
}

func TestASnapshotMustHaveAllTheTablesOfRangesOrNone(t *testing.T) {
	tables := []shop.Table{table("item", 1, "id:bigint price:integer"), table("termcond", 1, "id:bigint"), table("cfcatgroup", 1, "id:bigint")}
	tables[1].Optional, tables[2].Optional = true, true
	b := newBed(t, tables...)
	b.send(b.oracle.Snapshot("", map[string][]records.Row{"item": nil, "termcond": nil})...)
	if b.committed.Copied != "" || !strings.Contains(b.committed.Incomplete, "without the tables CFCATGROUP") {
		t.Errorf("after a snapshot that has the terms and not the filters: %+v", b.committed)
	}
	b.send(b.oracle.Snapshot("", map[string][]records.Row{"item": nil})...)
	if b.committed.Copied == "" {
		t.Errorf("after a snapshot that has neither: %+v", b.committed)
	}
}

func TestAFirstSnapshotCountsOnlyIfItIsWholeAndHasEveryTable(t *testing.T) {
	b := newBed(t, table("item", 1, "id:bigint price:integer"), table("other", 1, "id:bigint"))
	b.send(b.oracle.Snapshot("", map[string][]records.Row{"item": {item(1, 10)}})...)
	if b.committed.Copied != "" || !strings.Contains(b.committed.Incomplete, "without the tables OTHER") {
		t.Errorf("after a snapshot that lacks a table: %+v", b.committed)
	}
	crashed := b.oracle.Snapshot("", map[string][]records.Row{"item": {item(2, 10)}, "other": nil})
	b.send(crashed[:len(crashed)-1]...)
	if b.committed.Copied != "" {
		t.Error("a snapshot counts before it is complete")
	}
	b.send(b.oracle.Snapshot("", map[string][]records.Row{"item": {item(3, 10)}, "other": nil})...)
	b.expect(prices, "(3,10)")
	if b.committed.Copied == "" || b.committed.Incomplete != "" {
		t.Errorf("after a whole snapshot: %+v", b.committed)
	}
	b.expectReported("")
}

func TestARefreshDoesNotCountIfItFailedToReadAnOptionalTable(t *testing.T) {
	optional := table("other", 1, "id:bigint")
	optional.Optional = true
	b := newBed(t, table("item", 1, "id:bigint price:integer"), optional)
	onlyItems := map[string][]records.Row{"item": {item(1, 10)}}
	b.send(b.oracle.Snapshot("", onlyItems)...)
	if !b.committed.Ready() || b.committed.Incomplete != "" {
		t.Errorf("after a snapshot of a source that lacks the table: %+v", b.committed)
	}
	failure := b.oracle.Notification(refreshID(1), "TABLE_SCAN_COMPLETED", records.Row{"scanned_collection": "WCS.OTHER", "status": "SQL_EXCEPTION"})
	b.send(slices.Insert(b.oracle.Snapshot(refreshID(1), onlyItems), 1, failure)...)
	if !strings.Contains(b.committed.Incomplete, "OTHER") {
		t.Errorf("after a refresh that could not read it: %+v", b.committed)
	}
}

func TestALargeLoadIntoAnEmptyTableDoesNotReadThatTableAgainAndAgain(t *testing.T) {
	b := newShop(t)
	const batches, rowsEach = 10, 100
	for batch := range batches {
		var changes []records.Change
		for id := range rowsEach {
			changes = append(changes, records.Change{Table: "other", After: records.Row{"ID": strconv.Itoa(batch*rowsEach + id)}})
		}
		b.send(b.oracle.Transaction(changes...)...)
	}
	// Restarting closes the mirror's database connection, which makes PostgreSQL publish that connection's table statistics.
	b.restart()
	const statistics = "FROM pg_stat_user_tables WHERE relname = 'other'"
	testbed.Must(t, retry.Poll(t.Context(), 20*time.Millisecond, func() (bool, error) {
		return b.Int("SELECT n_tup_ins "+statistics) == batches*rowsEach, nil
	}))
	b.expect("SELECT seq_tup_read + idx_tup_fetch "+statistics, "(0)")
}

func TestAfterASkipABlankThatMayBeWrongIsFetched(t *testing.T) {
	b := newShop(t)
	b.skipTo("", 100, 1)
	b.send(b.oracle.Notification(refreshID(1), "STARTED", nil))
	b.send(b.oracle.Transaction(records.Change{Table: "item", Before: item(1, 10).With("OWNER", nil), After: item(1, 11).With("OWNER", nil)})...)
	b.sendRefresh(1)
	b.expect("SELECT owner, price FROM item WHERE id = 1", "(7,11)")
	b.expect("SELECT of, key FROM tidelta.mirror_wanted", "(item,1)")
}

func TestALogThatHasGoneBackIsNotTakenForRedelivery(t *testing.T) {
	b := newShop(t)
	b.oracle.SCN = 100
	b.send(b.oracle.Transaction(priced(1, 10, 11))...)
	b.oracle.SCN = 5
	b.send(b.oracle.Transaction(records.Change{Table: "tidelta_signal", After: records.Row{"ID": "a-open"}})...)
	b.expectStop("log position has gone back", b.oracle.Snapshot("tidelta-pulse", map[string][]records.Row{"other": nil})...)
	b.skipTo("", 100, 1)
	b.sendRefresh(1, item(1, 11), item(2, 10))
	b.send(b.oracle.Transaction(priced(2, 10, 12))...)
	b.expect(prices, "(1,11) (2,12)")
}

func TestAFormerLeaderCannotCommit(t *testing.T) {
	b := newShop(t)
	former := *b
	b.applier = &applier{db: b.db, tables: b.tables}
	b.restart()
	older := b.oracle.Transaction(priced(1, 10, 11))
	b.send(slices.Concat(older, b.oracle.Transaction(priced(1, 11, 12)))...)
	if err := former.try(older...); err == nil || !strings.Contains(err.Error(), "another instance") {
		t.Errorf("the former leader got %v", err)
	}
	b.expect(prices, "(1,12) (2,10)")
}

func TestALargeTextThatWasNotSentKeepsItsLatestValue(t *testing.T) {
	b := newShop(t)
	const notSent = "__debezium_unavailable_value"
	b.send(b.oracle.Transaction(
		records.Change{Table: "item", Before: item(1, 10), After: item(1, 10).With("NOTE", "long")},
		records.Change{Table: "item", Before: item(1, 10).With("NOTE", notSent), After: item(1, 11).With("NOTE", notSent)},
		records.Change{Table: "item", After: item(3, 1).With("NOTE", notSent)})...)
	b.expect("SELECT id, price, note FROM item", "(1,11,long) (2,10,) (3,1,)")
	b.expect("SELECT key FROM tidelta.mirror_wanted", "(3)")
}

func TestALargeTextIsFetchedIfItsRowChangesDuringARefresh(t *testing.T) {
	b := newShop(t)
	const notSent = "__debezium_unavailable_value"
	b.send(b.oracle.Notification(refreshID(1), "STARTED", nil))
	b.send(b.oracle.Transaction(records.Change{Table: "item", Before: item(3, 1).With("NOTE", notSent), After: item(3, 2).With("NOTE", notSent)})...)
	b.expect("SELECT key FROM tidelta.mirror_wanted", "(3)")
}

func TestATruncateReportsEveryRow(t *testing.T) {
	b := newShop(t)
	b.send(b.oracle.Begin(), bytes.Replace(b.oracle.Change(added(1)), []byte(`"op":"c"`), []byte(`"op":"t"`), 1), b.oracle.End())
	b.expect(prices, "")
	b.expectReported("(1) (2)")
}

func TestWorkOnAMirrorFilesNoReceiptsAndAsksTheDatabaseNothing(t *testing.T) {
	b := newShop(t)
	ended, cancel := context.WithCancel(t.Context())
	cancel() // any query with this context fails
	work, err := changes.StartWork(ended, b.db)
	testbed.Must(t, err)
	testbed.Must(t, work.File(ended, b.db, []changes.Receipt{{Subject: shop.SubjectEntry, Keys: []int64{1}}}))
}

func TestATableThatReportsNothingIsStillMirrored(t *testing.T) {
	items := table("item", 1, "id:bigint price:integer")
	items.Reports = nil
	b := newBed(t, items)
	b.send(b.oracle.Snapshot("", map[string][]records.Row{"item": {item(1, 10)}})...)
	b.send(b.oracle.Transaction(priced(1, 10, 11))...)
	b.expect(prices, "(1,11)")
	b.expectReported("")
}
