package producer

import (
	"context"
	"slices"

	"github.com/goccy/go-json"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// AnnouncementFormat is the version of the Announcement format. Raise it if a field is removed or changes its meaning.
	AnnouncementFormat = 1
	// announcedIDs is the most _ids in one Kafka record. This keeps a record under 100 kB.
	announcedIDs = 1000
)

// Announcement tells the shop's caches what has just become searchable.
type Announcement struct {
	Format int              `json:"tidelta"`
	Type   AnnouncementType `json:"type"`
	Alias  string           `json:"alias"`
	// IDs are the _ids that were written or deleted.
	IDs []string `json:"ids,omitempty"`
	// Indexes lists the indexes that the alias points to after a swap. It is empty if the alias was removed.
	Indexes []string `json:"indexes,omitempty"`
}

// AnnouncementType says what has happened to the documents of an alias.
type AnnouncementType string

const (
	Written AnnouncementType = "written"
	Deleted AnnouncementType = "deleted" // the documents do not exist now, though some may never have existed
	Swapped AnnouncementType = "swapped" // any document may have changed
)

// AnnouncementTopic returns the topic of the announcements.
func (p *Producer) AnnouncementTopic() Topic {
	return Topic{Name: "tidelta." + p.config.Env + ".searchable"}
}

// Announce publishes the announcements, and waits until Kafka has acknowledged them.
func (p *Producer) Announce(ctx context.Context, announcements []Announcement) error {
	var records []*kgo.Record
	for _, a := range announcements {
		pages := slices.Collect(slices.Chunk(a.IDs, announcedIDs))
		if a.Type == Swapped {
			pages = [][]string{nil}
		}
		for _, ids := range pages {
			a.Format, a.IDs = AnnouncementFormat, ids
			value, err := json.Marshal(a)
			if err != nil {
				return err
			}
			records = append(records, &kgo.Record{Topic: p.AnnouncementTopic().Name, Key: []byte(a.Alias), Value: value})
		}
	}
	return p.produce(ctx, records)
}
