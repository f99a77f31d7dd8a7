// Package edits generates random changes for a database that was loaded with the sample shop.
//
// In a property test, draw edits from a generator, so that the rapid library can shrink a failing case. Elsewhere,
// AnyTable().Example(seed) gives the same edit for the same seed.
package edits

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// Edit is one transaction of the shop.
type Edit struct {
	Description string
	// SQL never fails, whichever edits ran before it, but it may change nothing.
	SQL string
	// StoreLevel is true for a change to a store's settings, which causes a rebuild.
	StoreLevel bool
}

func (e Edit) String() string { return e.Description }

// GoString formats the edit as SQL. The rapid library prints this when a property test fails.
func (e Edit) GoString() string { return "-- " + e.Description + "\n" + e.SQL + ";\n" }

// InFeed sends the edit to the bulk lane, by adding over a hundred delta rows for unused ids. The edit runs in a
// subtransaction, and InFeed adds such rows both inside and outside it. Both must look large, because capture records the outer
// transaction's id, while the edit's own delta rows carry the subtransaction's id.
func (e Edit) InFeed() Edit {
	padding := func(first int) string {
		return fmt.Sprintf(`;
INSERT INTO ti_delta_catentry SELECT 10001, %d + txid_current() %% 20 * 101 + n, 'U' FROM generate_series(0, 100) n ON CONFLICT DO NOTHING`, first)
	}
	e.Description += ", in a feed"
	e.SQL = strings.TrimSuffix(e.SQL, transactionEnd) + padding(700_000) + transactionEnd + padding(710_000)
	return e
}

// AnyTable generates inserts, updates, key changes and deletes in every table that documents are built from, with no delta
// row. About 3% of the edits change a store's settings.
func AnyTable() *rapid.Generator[Edit] {
	tables := weighted(slices.Concat(entryTables, categoryTables, sharedTables, storefrontTables, contractTables))
	return rapid.Custom(func(t *rapid.T) Edit {
		d := dice{t}
		var c change
		roll := d.below(100)
		switch {
		case roll < 8:
			c = restock(d)
		case roll < 14:
			c = redefine(d)
		case roll < 97:
			c = pick(d, tables).anyChange(d)
		case d.below(8) == 0:
			c = openStore(d)
		case d.below(12) == 0:
			c = addListPrices(d)
		default:
			c = pick(d, storeTables).anyChange(d)
		}
		return Edit{Description: c.description, SQL: transaction(c.statements), StoreLevel: roll >= 97}
	})
}

// Reported generates a random edit with one delta row. The edit changes one entry, one category, or one relation between two of
// them. For a relation, the delta row names either side. If the edit moves an entry or category, the row names the one that moved.
func Reported() *rapid.Generator[Edit] {
	tables := weighted(slices.Concat(entryTables, categoryTables))
	return rapid.Custom(func(t *rapid.T) Edit {
		d := dice{t}
		var c change
		switch roll := d.below(100); {
		case roll < 10:
			c = restock(d)
		case roll < 25:
			c = readdress(d)
		default:
			c = pick(d, tables).reportableChange(d)
		}
		c = c.reported(d)
		return Edit{Description: c.description, SQL: transaction(c.statements)}
	})
}

// The transaction function wraps statements in a DO block, which rolls them all back on a duplicate key or a foreign key
// violation. The alternative, making each statement check for those itself, would mean repeating the schema's constraints here.
func transaction(statements []string) string {
	return "DO $edit$ BEGIN\n" + strings.Join(statements, ";\n") + transactionEnd
}

const transactionEnd = ";\nEXCEPTION WHEN unique_violation OR foreign_key_violation THEN NULL; END $edit$"
