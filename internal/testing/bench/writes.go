package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"

	"github.com/cespare/xxhash/v2"

	"tidelta/internal/index"
	"tidelta/internal/sample"
)

const reportEveryEntry = "INSERT INTO ti_delta_catentry SELECT 10001, catentry_id, 'U' FROM catentry ON CONFLICT DO NOTHING"

// lumaChanges are edits to the Luma demo catalog. Each makes tidelta rebuild many documents, but really changes only a few.
var lumaChanges = []struct{ name, setUp, change string }{
	{
		name: "a feed of every entry that changes 2% of the prices",
		change: `UPDATE offerprice SET price = price + 1 WHERE offer_id IN (SELECT offer_id FROM offer WHERE catentry_id % 50 = 0);` +
			reportEveryEntry,
	},
	{
		name: "a top category's image",
		change: `UPDATE catgrpdesc SET fullimage = 'men.jpg' WHERE catgroup_id = 7;
			INSERT INTO ti_delta_catgroup VALUES (10001, 7, 'U')`,
	},
	{
		name: "a product's description",
		change: `UPDATE catentdesc SET longdescription = longdescription || ' Now warmer.' WHERE catentry_id = 10016;
			INSERT INTO ti_delta_catentry VALUES (10001, 10016, 'U')`,
	},
	{
		name: "the stock of an accessory of 2,000 entries",
		setUp: `INSERT INTO massoccece (massoccece_id, massoctype_id, catentry_id_from, catentry_id_to, rank, store_id)
			SELECT catentry_id, 'ACCESSORY', catentry_id, 10001, 9, 10501 FROM catentry WHERE catentry_id BETWEEN 10017 AND 12016;` +
			reportEveryEntry,
		change: `UPDATE inventory SET quantity = quantity - 1 WHERE catentry_id = 10001;
			INSERT INTO ti_delta_catentry VALUES (10001, 10001, 'U')`,
	},
}

// writtenAgainstChanged compares the number of documents written with the number that changed. Both counts come from the
// engine, not from tidelta.
func (b *bench) writtenAgainstChanged(ctx context.Context) error {
	s, err := b.luma(ctx, 1)
	if err != nil {
		return err
	}
	for _, c := range lumaChanges {
		if c.setUp != "" {
			if err := s.report(ctx, c.setUp); err != nil {
				return err
			}
		}
		before, err := s.readContents(ctx)
		if err != nil {
			return err
		}
		if err := s.report(ctx, c.change); err != nil {
			return err
		}
		after, err := s.readContents(ctx)
		if err != nil {
			return err
		}
		changed := after.differences(before)
		if changed == 0 {
			return fmt.Errorf("%s changed no document", c.name)
		}
		err = b.conclude(ctx, result{
			Measure: "Written for " + c.name, Unit: "documents", Goal: ratioAtMost(1.2),
			Ours: series{float64(after.operations - before.operations)}, Baseline: series{float64(changed)},
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// contents has a hash of each of a shop's documents, and the number of writes and deletes that the engine has done so far.
type contents struct {
	digests    map[string]uint64 // by index and _id
	operations int
}

func (s *shop) readContents(ctx context.Context) (contents, error) {
	c := contents{digests: map[string]uint64{}}
	indexes, err := s.servingIndexes(ctx)
	if err != nil {
		return c, err
	}
	for _, serving := range indexes {
		documents, err := s.engine.allDocuments(ctx, serving.Name)
		if err != nil {
			return c, err
		}
		for _, d := range documents {
			c.digests[serving.Name+"/"+d.ID] = xxhash.Sum64(index.Content(d.Source))
		}
		var stats struct {
			All struct {
				Primaries struct {
					Indexing struct {
						Writes  int `json:"index_total"`
						Deletes int `json:"delete_total"`
					}
				}
			} `json:"_all"`
		}
		if err := s.engine.call(ctx, http.MethodGet, "/"+serving.Name+"/_stats/indexing", nil, &stats); err != nil {
			return c, err
		}
		c.operations += stats.All.Primaries.Indexing.Writes + stats.All.Primaries.Indexing.Deletes
	}
	return c, nil
}

func (c contents) differences(before contents) (count int) {
	for place, digest := range c.digests {
		if before.digests[place] != digest {
			count++
		}
	}
	for place := range before.digests {
		if _, kept := c.digests[place]; !kept {
			count++
		}
	}
	return count
}

// nightlyFeeds measures feeds that write a delta row for every entry, although only 2% of the prices change.
func (s *shop) nightlyFeeds(ctx context.Context, times int) (series, error) {
	return repeat(times, func() (float64, error) {
		before := s.cpu()
		took, err := seconds(func() error {
			return s.report(ctx, "UPDATE listprice SET listprice = listprice + 1 WHERE catentry_id % 50 = 25;"+reportEveryEntry)
		})
		log.Printf("the feed took %.1f s; %s", took, s.cpu().since(before).perDocument(s.firstBuild.documents))
		return took, err
	})
}

func (b *bench) feedAgainstRelease(ctx context.Context) error {
	s, err := b.indexed(ctx, usualShape(b.Entries))
	if err != nil {
		return err
	}
	ours, err := s.nightlyFeeds(ctx, b.Repeats)
	if err != nil {
		return err
	}
	var theirs series
	err = s.paused(ctx, func() (err error) {
		theirs, err = b.feedsOfRelease(ctx, s.shape)
		return err
	})
	if err != nil {
		return err
	}
	return b.conclude(ctx, result{
		Measure: "A feed of which 2% changed, against the first release", Unit: "entries/s", Goal: ratioAtLeast(4),
		Ours: ours.rates(b.Entries), Baseline: theirs.rates(b.Entries),
	})
}

func (b *bench) feedsOfRelease(ctx context.Context, shape sample.Shape) (_ series, err error) {
	s, err := b.newShop(ctx, shape)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	s.binary = os.Getenv("BENCH_RELEASED")
	if err := s.buildFirst(ctx); err != nil {
		return nil, err
	}
	return s.nightlyFeeds(ctx, b.LongRepeats)
}
