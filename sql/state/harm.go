package state

import (
	"fmt"
	"strings"
)

// Harm counts how many of a store's entries would be harmed by indexing. It is also the error that says why a store is held.
type Harm struct {
	Store    int64 `json:"store"`
	Entries  int64 `json:"displayable"`
	Vanished int64 `json:"vanished"`
	Hidden   int64 `json:"hidden"`
	Unpriced int64 `json:"unpriced"` // entries whose price would be removed or set to 0
	// Estimated is set if the counts were scaled up from a sample.
	Estimated bool          `json:"estimated"`
	Examples  []HarmedEntry `json:"examples"`
}

// HarmedEntry is an example of harm, with the old and the new value.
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
