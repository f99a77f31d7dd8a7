package brake

import (
	"context"
	"slices"
	"strconv"

	"tidelta/sql/state"
)

// harm is what one write of a batch would do to a thing that search shows.
type harm struct {
	id     int64 // that is written. It differs from before's if an entry has come back under a new id
	damage damage
	before listing
}

func (h harm) isTakedown() bool { return h.damage != losesPrice }

// takedownsAmong splits harms into those of takedowns, which come first, and the rest. A product whose item is taken
// down must stop listing it, so it goes with that item even if it has lost its price.
func takedownsAmong(harms []harm) (takedowns, rest []harm) {
	products := map[string]bool{}
	for _, h := range harms {
		if h.isTakedown() {
			takedowns, products[h.before.product] = append(takedowns, h), true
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

// rekeyedAmong splits harms into the deletes of entries that the database shows under another id, and the rest.
func (b *Brake) rekeyedAmong(ctx context.Context, serving state.Target, harms []harm) (rekeyed, rest []harm, err error) {
	var vanishing []listing
	for _, h := range harms {
		if h.damage == vanishes {
			vanishing = append(vanishing, h.before)
		}
	}
	namesakes, err := b.database(serving).namesakes(ctx, vanishing)
	for _, h := range harms {
		if h.damage == vanishes && slices.ContainsFunc(namesakes[h.before.sku], func(l listing) bool { return l.shown }) {
			rekeyed = append(rekeyed, h)
		} else {
			rest = append(rest, h)
		}
	}
	return rekeyed, rest, err
}

// findHarms compares a batch's writes with the serving index. Unless withDoubles is set, it asks the engine only about
// the things whose new documents look bad. doubles are new, sound entries whose part number is shown under another id.
func (b *Brake) findHarms(ctx context.Context, w Writes, withDoubles bool) (harms []harm, doubles []int64, err error) {
	suspects, afters := w.suspects(withDoubles)
	befores, err := b.listStored(ctx, w, suspects)
	if err != nil {
		return nil, nil, err
	}
	var added []listing
	for i, after := range afters {
		if damage := damageTo(befores[i], after); damage != unharmed {
			harms = append(harms, harm{after.id, damage, befores[i]})
		} else if !befores[i].exists && after.shown {
			added = append(added, after)
		}
	}
	namesakes, err := b.index(w.Target).namesakes(ctx, added)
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

// suspects returns the things that must be compared with the index, and their new listings.
func (w Writes) suspects(allEntries bool) (suspects []Thing, afters []listing) {
	for _, thing := range w.Things {
		after := listing{id: thing.ID}
		for _, d := range thing.Documents {
			after.addBuilt(d)
		}
		if !after.shown || isWeighed(w.Target) && (allEntries || after.mayBeHarmed()) {
			suspects, afters = append(suspects, thing), append(afters, after)
		}
	}
	return suspects, afters
}

// listStored reads things by their _ids, which also finds the writes that are not yet searchable.
func (b *Brake) listStored(ctx context.Context, w Writes, things []Thing) ([]listing, error) {
	var documentIDs []string
	for _, thing := range things {
		for _, d := range thing.Documents {
			documentIDs = append(documentIDs, d.ID)
		}
	}
	stored, err := b.Engine.Get(ctx, w.Target.Name, documentIDs, listedFields...)
	if err != nil {
		return nil, err
	}
	var listings []listing
	for _, thing := range things {
		l := listing{id: thing.ID}
		for _, document := range stored[:len(thing.Documents)] {
			l.add(document.Source)
		}
		listings, stored = append(listings, l), stored[len(thing.Documents):]
	}
	return listings, nil
}
