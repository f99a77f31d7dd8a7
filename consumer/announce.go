package consumer

import (
	"slices"

	"tidelta/internal/search"
	"tidelta/producer"
	"tidelta/sql"
)

// change is one kind of operation on the indexes of one slot.
type change struct {
	sql.Slot
	producer.AnnouncementType
}

// announcements names the documents that a batch has changed where shoppers can see them. An index
// that is loaded counts, because its swap may already have been announced.
func (w *writer) announcements() (all []producer.Announcement) {
	visible := func(t sql.Target) bool { return t.State == sql.Serving || t.Loaded }
	for c, ids := range w.changed {
		if slices.ContainsFunc(w.slots[c.Slot], visible) {
			ids = slices.DeleteFunc(ids, func(id string) bool { return w.refused[id] })
			all = append(all, producer.Announcement{Type: c.AnnouncementType, Alias: search.Alias(w.Env, c.Store, c.Kind), IDs: ids})
		}
	}
	return all
}

// noteChange remembers a document for announcements. A replay is announced by its swap.
func (w *writer) noteChange(slot sql.Slot, id string, deleted bool) {
	c := change{slot, producer.Written}
	if deleted {
		c.AnnouncementType = producer.Deleted
	}
	if w.batch.run == "" {
		w.changed[c] = append(w.changed[c], id)
	}
}
