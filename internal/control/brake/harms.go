package brake

import (
	"context"
	"slices"
	"strconv"

	"tidelta/sql/state"
)

// A harm is the damage that one write would do to an entry or category.
type harm struct {
	id     int64 // the id being written; differs from before.id if the entry was reloaded under a new id
	damage damage
	before appearance
}

func (h harm) isTakedown() bool { return h.damage != losesPrice }

// splitTakedowns separates takedowns (writes that delete or hide) from writes that lose a price. When an item is taken down, its
// product must be rewritten without it. So the product's write counts as a takedown, even if it loses a price.
func splitTakedowns(harms []harm) (takedowns, rest []harm) {
	products := map[string]bool{}
	for _, h := range harms {
		if h.isTakedown() {
			takedowns = append(takedowns, h)
			products[h.before.product] = true
		}
	}
	for _, h := range harms {
		switch {
		case h.isTakedown():
		case products[strconv.FormatInt(h.id, 10)]:
			takedowns = append(takedowns, h)
		default:
			rest = append(rest, h)
		}
	}
	return takedowns, rest
}

// splitRekeyed separates the deletes of rekeyed entries from the other harms. A rekeyed entry is still visible under a new id.
func (b *Brake) splitRekeyed(ctx context.Context, serving state.Target, harms []harm) (rekeyed, rest []harm, err error) {
	var vanishing []appearance
	for _, h := range harms {
		if h.damage == vanishes {
			vanishing = append(vanishing, h.before)
		}
	}
	namesakes, err := b.inDatabase(serving).namesakes(ctx, vanishing)
	for _, h := range harms {
		if h.damage == vanishes && slices.ContainsFunc(namesakes[h.before.sku], func(a appearance) bool { return a.shown }) {
			rekeyed = append(rekeyed, h)
		} else {
			rest = append(rest, h)
		}
	}
	return rekeyed, rest, err
}

// findHarms compares a batch's writes with the serving index, and returns the harmful ones. If withDoubles is set, it also returns
// doubles: the ids of new entries that have the same part number as a visible entry in the index.
func (b *Brake) findHarms(ctx context.Context, w Writes, withDoubles bool) (harms []harm, doubles []int64, err error) {
	suspects, afters := w.suspects(withDoubles)
	befores, err := b.readStored(ctx, w.Target.Name, suspects)
	if err != nil {
		return nil, nil, err
	}
	var added []appearance
	for i, after := range afters {
		if damage := damageTo(befores[i], after); damage != unharmed {
			harms = append(harms, harm{after.id, damage, befores[i]})
		} else if !befores[i].exists && after.shown {
			added = append(added, after)
		}
	}
	namesakes, err := b.inIndex(w.Target).namesakes(ctx, added)
	for _, after := range added {
		for _, before := range namesakes[after.sku] {
			if damage := damageTo(before, after); damage != unharmed {
				harms = append(harms, harm{after.id, damage, before})
			} else if before.shown {
				doubles = append(doubles, after.id)
			}
		}
	}
	return harms, doubles, err
}

func (w Writes) suspects(allEntries bool) (suspects []DocumentSet, afters []appearance) {
	for _, set := range w.Sets {
		after := appearance{id: set.ID}
		for _, d := range set.Documents {
			after.addBuilt(d)
		}
		if !after.shown || isWeighed(w.Target) && (allEntries || after.mayBeHarmed()) {
			suspects, afters = append(suspects, set), append(afters, after)
		}
	}
	return suspects, afters
}

// readStored gets documents by _id, because a search would miss writes that have not been refreshed.
func (b *Brake) readStored(ctx context.Context, index string, sets []DocumentSet) ([]appearance, error) {
	var documentIDs []string
	for _, set := range sets {
		for _, d := range set.Documents {
			documentIDs = append(documentIDs, d.ID)
		}
	}
	stored, err := b.Engine.Get(ctx, index, documentIDs, comparedFields...)
	if err != nil {
		return nil, err
	}
	seen := make([]appearance, len(sets))
	for i, set := range sets {
		seen[i].id = set.ID
		for _, document := range stored[:len(set.Documents)] {
			seen[i].add(document.Source)
		}
		stored = stored[len(set.Documents):]
	}
	return seen, nil
}
