package testbed

import (
	"fmt"
	"hash/crc32"
)

// OnLedger is the SQL for a row trigger on tidelta's ledger. It lets a test delay or break the ledger with
// no switch in the product. Dropping the schema ledger_faults removes them all.
func OnLedger(when, body string) string {
	return fmt.Sprintf(`CREATE SCHEMA IF NOT EXISTS ledger_faults;
		CREATE FUNCTION ledger_faults.%[1]s() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN %[3]s; RETURN NEW; END $$;
		CREATE TRIGGER %[1]s %[2]s ON tidelta.ledger FOR EACH ROW EXECUTE FUNCTION ledger_faults.%[1]s()`,
		fmt.Sprintf("fault_%x", crc32.ChecksumIEEE([]byte(body))), when, body)
}

// SkipsDoNotClaim leaves the old ticket on an id whose documents are all skipped. That loses changes.
var SkipsDoNotClaim = OnLedger("BEFORE UPDATE", "IF OLD.confirmed AND NEW.confirmed THEN NEW.ticket := OLD.ticket; END IF")
