package testbed

import (
	"fmt"
	"hash/crc32"
)

// onOurs is the SQL for a row trigger on one of tidelta's tables. It lets a test delay or break tidelta with
// no switch in the product. Dropping the schema <table>_faults removes a table's triggers.
func onOurs(table, when, body string) string {
	return fmt.Sprintf(`CREATE SCHEMA IF NOT EXISTS %[4]s_faults;
		CREATE FUNCTION %[4]s_faults.%[1]s() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN %[3]s; RETURN NEW; END $$;
		CREATE TRIGGER %[1]s %[2]s ON tidelta.%[4]s FOR EACH ROW EXECUTE FUNCTION %[4]s_faults.%[1]s()`,
		fmt.Sprintf("fault_%x", crc32.ChecksumIEEE([]byte(body))), when, body, table)
}

// OnLedger is the SQL for a row trigger on tidelta's ledger.
func OnLedger(when, body string) string { return onOurs("ledger", when, body) }

// SkipsDoNotClaim leaves the old ticket on an id whose documents are all skipped. That loses changes.
var SkipsDoNotClaim = OnLedger("BEFORE UPDATE", "IF OLD.confirmed AND NEW.confirmed THEN NEW.ticket := OLD.ticket; END IF")

// NoReceipts keeps work from leaving receipts, so that nothing is rechecked after a state has passed.
var NoReceipts = onOurs("receipt", "BEFORE INSERT", "RETURN NULL")

// MutableHealing drops healing's repairs while outbox_faults.muted has a row. A small shop is healed every minute,
// which would hide any fault from a test that waits for the index to be right. A run's repairs and those of links still pass.
var MutableHealing = onOurs("outbox", "BEFORE INSERT", `
	IF NEW.cause = 'repair' AND EXISTS (SELECT FROM outbox_faults.muted) AND current_query() NOT LIKE '%tidelta.link%'
		AND NOT EXISTS (SELECT FROM tidelta.run WHERE ended_at IS NULL) THEN RETURN NULL; END IF`) + "; CREATE TABLE outbox_faults.muted ()"

// MuteHealing and UnmuteHealing switch MutableHealing.
const (
	MuteHealing   = "INSERT INTO outbox_faults.muted DEFAULT VALUES"
	UnmuteHealing = "DELETE FROM outbox_faults.muted"
)
