package testbed

import (
	"fmt"
	"hash/crc32"
)

// faultTrigger returns the SQL for a row trigger on one of tidelta's tables. Such a trigger lets a test delay or break
// tidelta without a test switch in the product. Dropping the schema <table>_faults removes a table's triggers.
func faultTrigger(table, when, body string) string {
	return fmt.Sprintf(`CREATE SCHEMA IF NOT EXISTS %[4]s_faults;
		CREATE FUNCTION %[4]s_faults.%[1]s() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN %[3]s; RETURN NEW; END $$;
		CREATE TRIGGER %[1]s %[2]s ON tidelta.%[4]s FOR EACH ROW EXECUTE FUNCTION %[4]s_faults.%[1]s()`,
		fmt.Sprintf("fault_%x", crc32.ChecksumIEEE([]byte(body))), when, body, table)
}

// OnLedger returns SQL that creates a row trigger on tidelta's ledger table.
func OnLedger(when, body string) string { return faultTrigger("ledger", when, body) }

// SkipsDoNotClaim is SQL that injects a bug: when a batch skips an unchanged id, the ledger keeps the id's old ticket.
// tidelta then loses changes, which the tests must notice.
var SkipsDoNotClaim = OnLedger("BEFORE UPDATE", "IF OLD.confirmed AND NEW.confirmed THEN NEW.ticket := OLD.ticket; END IF")

// NoReceipts is SQL that injects a bug: it discards tidelta's records of which ids were built recently. The sweep then
// cannot recheck those ids after a change that was undone without a report.
var NoReceipts = faultTrigger("receipt", "BEFORE INSERT", "RETURN NULL")

// MutableHealing is SQL that creates a trigger with which a test can mute healing, whose repairs could otherwise hide a bug.
// While the table outbox_faults.muted has a row, the trigger discards the outbox rows that request repairs.
// It keeps the rows that are written during a run, or by the cleanup of the table tidelta.link.
var MutableHealing = faultTrigger("outbox", "BEFORE INSERT", `
	IF NEW.cause = 'repair' AND EXISTS (SELECT FROM outbox_faults.muted) AND current_query() NOT LIKE '%tidelta.link%'
		AND NOT EXISTS (SELECT FROM tidelta.run WHERE ended_at IS NULL) THEN RETURN NULL; END IF`) + "; CREATE TABLE outbox_faults.muted ()"

// MuteHealing is SQL that makes the MutableHealing trigger discard repairs. UnmuteHealing lets repairs through again.
const (
	MuteHealing   = "INSERT INTO outbox_faults.muted DEFAULT VALUES"
	UnmuteHealing = "DELETE FROM outbox_faults.muted"
)
