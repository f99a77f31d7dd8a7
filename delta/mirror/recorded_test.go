package mirror

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

// The records in testdata were written by real Debezium code. The MySQL connector ran against MySQL, and the Db2 connector ran
// against a stand-in for Db2. For Oracle, we fed redo SQL to the connector's parsers and converters.

func TestOraclesMessagesGiveExactValuesInBothForms(t *testing.T) {
	b := newBed(t, table("t", 2, "id:bigint language_id:integer kind:text published:integer price:numeric seq:float "+
		"startdate:timestamp day:timestamp longdescription:text"))
	b.progress.Copied = b.tables.Digest()
	row := func(price, text string) string {
		return `(3074457345616676669,-1,"ItemBean        ",1,` + price + `,0.5,"2026-03-01 12:00:00.123456","2026-03-01 12:00:00",` + text + `)`
	}
	for form := range slices.Chunk(recorded(t, "oracle-3.6.1.jsonl"), 4) {
		insert, update, updateWithOnlyTheKeyLogged, remove := form[0], form[1], form[2], form[3]
		b.send(insert)
		b.expect("TABLE t", row("19.99000", ""))
		b.Exec("UPDATE t SET longdescription = 'kept'")
		b.expectStop("ALL COLUMNS supplemental logging", updateWithOnlyTheKeyLogged)
		b.expect("TABLE t", row("19.99000", "kept"))
		b.send(update)
		b.expect("TABLE t", row("17.50000", "kept"))
		b.send(remove)
		b.expect("TABLE t", "")
		b.expectReported("(3074457345616676669)")
		b.expect("TABLE tidelta.mirror_wanted", "")
	}
}

func TestAPriceDoesNotGoBackWhenMySQLsConnectorDeliversAgain(t *testing.T) {
	b := newBed(t, table("offerprice", 2, "offer_id:bigint currency:text price:numeric"), table("offer", 1, "offer_id:bigint catentry_id:bigint"),
		table("catentry", 1, "catentry_id:bigint startdate:timestamp"), table("nokey", 1, "a:integer b:integer"))
	var states []string
	for _, value := range recorded(t, "mysql-3.7.1-with-redelivery.jsonl") {
		b.send(value)
		if b.committed.Copied != "" {
			states = append(states, b.text("SELECT offer_id, price FROM offerprice")+" of "+b.text("SELECT offer_id FROM offer"))
		}
	}
	want := []string{"(1,17.50000) (2,5.00000) of (1) (2)", "(1,17.50000) of (1)", "(1,1.00000) of (1)", "(1,2.00000) of (1)"}
	states = slices.Compact(states)
	if !slices.Equal(states, want) {
		t.Errorf("the mirror went through %q, want %q", states, want)
	}
	b.expect("TABLE catentry", `(-2,) (3,) (3074457345616676669,"2026-03-01 12:00:00.123456")`)
	b.expect("TABLE nokey", "") // the recorded messages include a TRUNCATE of this table
	b.expect("TABLE tidelta.dead_letter", "")
}

func TestDb2sLongTextIsKeptUntilItHasBeenFetched(t *testing.T) {
	b := newBed(t, table("catentry", 1, "catentry_id:bigint price:numeric"),
		table("catentdesc", 2, "catentry_id:bigint language_id:integer name:text longdescription:text"))
	values := recorded(t, "db2-3.7.1-on-h2.jsonl")
	const (
		snapshotEnds = 12 // the number of records up to the end of Debezium's snapshot
		firstEnd     = 16 // the number of records up to the end of the first transaction
		secondEnd    = 24 // the number of records up to the end of the second transaction
	)
	b.send(values[:snapshotEnds]...)
	b.expectReported("")

	b.send(values[snapshotEnds:firstEnd]...)
	b.expect("SELECT name, longdescription FROM catentdesc WHERE catentry_id = 2", `("Stove 2","A long text")`)
	b.expect("SELECT of, key FROM tidelta.mirror_wanted", "(catentdesc,2)")
	b.expectReported("(2)")

	b.send(values[firstEnd:secondEnd]...)
	b.expect("TABLE catentry", "(2,4.50000) (9,1.00000)")
	b.expectReported("(9) (3074457345616676669)")

	b.send(values[secondEnd:]...)
	b.expect("SELECT catentry_id, longdescription FROM catentdesc", `(2,"New long text") (3,"Other text")`)
	b.expectReported("(2)")
}

// db2Change returns a record of an insert, as Debezium's Db2 connector writes it. Its transaction commits at log position 0x100.
func db2Change(id, changeLSN int, at time.Time) []byte {
	return fmt.Appendf(nil, `{"op":"c","after":{"ID":%d},"transaction":{"id":"0:0:100"},"source":{"connector":"db2","name":"shop",`+
		`"db":"MALL","schema":"WCS","table":"ITEM","commit_lsn":"0:0:100","change_lsn":"0:0:%x","ts_ms":%d}}`, id, changeLSN, at.UnixMilli())
}

func TestDb2sChangesThatFollowASilenceAreKeptThoughTheirPlaceIsEarlier(t *testing.T) {
	b := newBed(t, table("item", 1, "id:bigint"))
	b.send(db2Change(1, 0x90, time.Now()))
	b.endTransaction() // the mirror does this when no record has come for two seconds
	b.send(db2Change(2, 0x20, time.Now()), []byte(`{"status":"END","id":"0:0:100"}`))
	b.expect("TABLE item", "(1) (2)")
}

func TestDb2sClockInAnotherZoneIsNoDelay(t *testing.T) {
	b := newBed(t, table("item", 1, "id:bigint"))
	const zones = 5 * time.Hour
	b.send(db2Change(1, 0x20, time.Now().Add(-zones)), []byte(`{"status":"END","id":"0:0:100"}`))
	b.expect("TABLE item", "(1)")
	if b.health.Delay >= zones {
		t.Errorf("the mirror is said to be %s behind", b.health.Delay)
	}
}
