package mirror

import (
	"slices"
	"testing"

	"tidelta/internal/testing/records"
)

// rekeyed returns the changes that Debezium sends when an item's key is updated: a delete and an insert.
func rekeyed(from, to, price int) []records.Change {
	return []records.Change{{Table: "item", Before: item(from, price)}, {Table: "item", After: item(to, price)}}
}

const wantedKeys = "SELECT DISTINCT key FROM tidelta.mirror_wanted"

func newShopOfTwoPrices(t *testing.T) *bed {
	b := newShop(t)
	b.send(b.oracle.Transaction(priced(2, 10, 20))...)
	b.expectReported("(2)")
	return b
}

func swap(first, second int) []records.Change {
	return slices.Concat(rekeyed(1, 2, first), rekeyed(2, 1, second))
}

func TestRowsThatSwapTheirKeysAreBothKept(t *testing.T) {
	b := newShopOfTwoPrices(t)
	b.send(b.oracle.Transaction(swap(10, 20)...)...)
	b.expect(prices, "(1,20) (2,10)")
	b.expectReported("(1) (2)")
	b.expect(wantedKeys, "")

	// The first transaction swaps the rows' keys twice and deletes item 2. The second changes key 1 to 2 and deletes that row.
	b.send(b.oracle.Transaction(slices.Concat(swap(20, 10), swap(10, 20), rekeyed(2, 0, 10)[:1])...)...)
	b.expect(prices, "(1,20)")
	b.send(b.oracle.Transaction(slices.Concat(rekeyed(1, 2, 20), rekeyed(2, 0, 20)[:1])...)...)
	b.expect(prices, "")
}

func TestEqualRowsThatShiftTheirKeysAreBothKept(t *testing.T) {
	b := newShop(t)
	b.send(b.oracle.Transaction(slices.Concat(rekeyed(1, 2, 10), rekeyed(2, 3, 10))...)...)
	b.expect(prices, "(2,10) (3,10)")
}

func TestAShiftOfKeysLargerThanMemoryLosesNoRow(t *testing.T) {
	b := newShop(t)
	const rows = 2 * maxSteps
	const by = maxSteps
	var load, shift []records.Change
	for id := 100; id < 100+rows; id++ {
		load = append(load, records.Change{Table: "item", After: item(id, id)})
		shift = append(shift, rekeyed(id, id+by, id)...)
	}
	b.send(b.oracle.Transaction(load...)...)
	b.send(b.oracle.Transaction(shift...)...)
	b.expect("SELECT count(*), min(id - price), max(id - price) FROM item WHERE id >= 100", "(10000,5000,5000)")
}

func TestASwapOutlivesASilenceAndARestartInItsMiddle(t *testing.T) {
	for cut := 2; cut <= 4; cut++ {
		t.Run("", func(t *testing.T) {
			b := newShopOfTwoPrices(t)
			all := b.oracle.Transaction(swap(10, 20)...)
			b.send(all[:cut]...)
			b.endTransaction() // the mirror does this when no record has come for two seconds
			b.send()
			b.restart()
			b.send(all[cut:]...)
			b.expect(prices, "(1,20) (2,10)")
		})
	}
}

func TestATransactionThatAConnectorSendsAgainKeepsNoDeletedRow(t *testing.T) {
	b := newShopOfTwoPrices(t)
	changes := slices.Concat(rekeyed(1, 3, 10), rekeyed(3, 0, 10)[:1])
	b.send(b.oracle.Begin(), b.oracle.Change(changes[0]), b.oracle.Change(changes[1]), b.oracle.Notification("", "SKIPPED", nil))
	b.send(b.oracle.Change(changes[0]), b.oracle.Change(changes[1]), b.oracle.Change(changes[2]), b.oracle.End())
	b.expect(prices, "(2,20)")
}

func TestARowThatIsMovedEditedAndDeletedStaysDeletedWhenItIsSentAgain(t *testing.T) {
	b := newShopOfTwoPrices(t)
	changes := slices.Concat(rekeyed(1, 3, 10), []records.Change{priced(3, 10, 11), {Table: "item", Before: item(3, 11)}})
	all := b.oracle.Transaction(changes...)
	b.send(all[:3]...)
	b.send(b.oracle.Notification("", "SKIPPED", nil))
	b.send(records.Anew(all)...)
	b.expect(prices, "(2,20)")
}

func TestASwapThatAConnectorSendsAgainFetchesTheRowInDoubt(t *testing.T) {
	b := newShopOfTwoPrices(t)
	changes := swap(10, 20)
	b.send(b.oracle.Transaction(changes[:3]...)[:4]...)
	b.send(b.oracle.Notification("", "SKIPPED", nil), b.oracle.Change(changes[2]), b.oracle.Change(changes[3]), b.oracle.End())
	b.expect(wantedKeys, "(2)")
}

func TestARowThatTheSourceHasLostIsNotKeptAsOneThatMoved(t *testing.T) {
	b := newShop(t) // the mirror starts with item 2; the source has deleted it without logging the delete
	refresh := b.oracle.Snapshot(refreshID(1), map[string][]records.Row{"item": {item(1, 10)}, "other": nil})
	cameAndWent := b.oracle.Transaction(records.Change{Table: "item", After: item(2, 5)}, records.Change{Table: "item", Before: item(2, 5)})
	b.send(slices.Insert(refresh, 1, cameAndWent...)...)
	b.expect(prices, "(1,10)")
}
