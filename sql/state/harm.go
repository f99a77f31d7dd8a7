package state

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"tidelta/sql"
)

// Harm counts the damage that a store's displayable entries would suffer. As an error, it says why the brake holds the store.
type Harm struct {
	Store    int64 `json:"store"`
	Entries  int64 `json:"displayable"`
	Vanished int64 `json:"vanished"`
	Hidden   int64 `json:"hidden"`
	Unpriced int64 `json:"unpriced"` // the price would be gone, or 0
	// Estimated is set if the counts were scaled up from a sample.
	Estimated bool          `json:"estimated"`
	Examples  []HarmedEntry `json:"examples"`
}

// HarmedEntry is an example of harm, with what search shows and what search would show.
type HarmedEntry struct {
	ID  int64  `json:"id,string"`
	SKU string `json:"sku"`
	Old string `json:"old"`
	New string `json:"new"`
}

// Harmed is the number of harmed entries.
func (h Harm) Harmed() int64 { return h.Vanished + h.Hidden + h.Unpriced }

// Share is the fraction of the store's entries that is harmed.
func (h Harm) Share() float64 { return float64(h.Harmed()) / float64(max(h.Entries, 1)) }

func (h Harm) Error() string {
	about := ""
	if h.Estimated {
		about = "about "
	}
	var examples []string
	for _, e := range h.Examples {
		examples = append(examples, fmt.Sprintf("%q from %s to %s", e.SKU, e.Old, e.New))
	}
	return fmt.Sprintf("the brake holds store %d: %s%d of its %d displayable entries would be harmed "+
		"(%d would vanish, %d be hidden, and %d lose their price or have it go to 0), such as %s. Search keeps what it has. "+
		"Mend the database and the brake lets go by itself; if this is intended, run `tidelta resume --force --store %[1]d`",
		h.Store, about, h.Harmed(), h.Entries, h.Vanished, h.Hidden, h.Unpriced, strings.Join(examples, ", "))
}

// harmMemory is how long harm counts towards the brake's limit: a night's load, but not two nights'.
const harmMemory = 12 * time.Hour

// Harmed is an entry or category that was harmed by a write that passed the brake.
type Harmed struct {
	ID     int64
	Before []byte // fields of a displayable document before the harm
	Intact bool   `db:"-"` // Before shows no earlier harm
}

// NoteHarmed records harm in one alias, so that it counts in later weighings.
func NoteHarmed(ctx context.Context, db *sql.DB, key AliasKey, harmed []Harmed) error {
	if len(harmed) == 0 {
		return nil
	}
	ids, befores, intact := make([]int64, len(harmed)), make([][]byte, len(harmed)), make([]bool, len(harmed))
	for i, h := range harmed {
		ids[i], befores[i], intact[i] = h.ID, h.Before, h.Intact
	}
	return db.Do(ctx, query("harmed/note"), key.Store, key.Kind, ids, befores, intact)
}

// CountHarmed counts the ids of an alias that were harmed after a time. It stops counting at limit.
func CountHarmed(ctx context.Context, db *sql.DB, key AliasKey, after time.Time, limit int64) (int64, error) {
	return sql.Value[int64](ctx, db, query("harmed/count"), key.Store, key.Kind, after, limit)
}

// SampleHarmed returns the recorded harm to the given ids, and to an evenly drawn share of all ids.
func SampleHarmed(ctx context.Context, db *sql.DB, key AliasKey, ids []int64, share float64) ([]Harmed, error) {
	return sql.Rows[Harmed](ctx, db, query("harmed/sample"), key.Store, key.Kind, ids, share)
}

// ForgetHarmed forgets the harm to a store, once an operator has accepted that harm.
func ForgetHarmed(ctx context.Context, db *sql.DB, store int64) error {
	return db.Do(ctx, query("harmed/forget"), store)
}

// Tidy prunes the ledger, and forgets the harm that is older than harmMemory in the stores that are not held.
func Tidy(ctx context.Context, db *sql.DB) error {
	return errors.Join(PruneLedger(ctx, db), db.Do(ctx, query("harmed/expire"), harmMemory))
}

// HarmedShare is the fraction of a store that the database harms, compared with the store's best state within harmMemory.
type HarmedShare struct {
	Store int64   `json:"store"`
	Share float64 `json:"share"`
}

// SetHarmedShare records the result of a weighing.
func SetHarmedShare(ctx context.Context, db *sql.DB, store int64, share float64) error {
	return db.Do(ctx, query("harmed/set_share"), store, share)
}

// AskForWeighing asks the brake's next review to weigh a store.
func AskForWeighing(ctx context.Context, db *sql.DB, store int64) error {
	return db.Do(ctx, query("harmed/ask"), store)
}

// HarmedShares lists the stores whose latest weighing found harm, the worst first, and then the stores that await a weighing.
func HarmedShares(ctx context.Context, db *sql.DB) ([]HarmedShare, error) {
	return sql.Rows[HarmedShare](ctx, db, query("harmed/shares"))
}
