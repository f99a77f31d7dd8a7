package consumer

import (
	"slices"

	"tidelta/producer"
	"tidelta/sql/state"
)

// change is one kind of operation on the indexes of one alias.
type change struct {
	state.AliasKey
	producer.AnnouncementType
}

// announcements names the documents that a batch has changed where shoppers can see them.
func (w *writer) announcements() (all []producer.Announcement) {
	for c, ids := range w.changed {
		ids = slices.DeleteFunc(ids, func(id string) bool { return w.refused[id] })
		all = append(all, producer.Announcement{Type: c.AnnouncementType, Alias: c.Alias(w.Env), IDs: ids})
	}
	return all
}

// noteChange remembers a document for announcements. A replay is announced by its swap.
func (w *writer) noteChange(key state.AliasKey, id string, deleted bool) {
	c := change{key, producer.Written}
	if deleted {
		c.AnnouncementType = producer.Deleted
	}
	if w.batch.run == "" {
		w.changed[c] = append(w.changed[c], id)
	}
}
