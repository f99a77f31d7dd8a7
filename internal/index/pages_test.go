package index_test

import (
	"errors"
	"os"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"tidelta/internal/index"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
	"tidelta/transforms"
)

func TestBatchThatIsTooLargeForMemoryIsReadInSmallerOnes(t *testing.T) {
	for name, rows := range map[string]string{
		"by its rows": `SET session_replication_role = replica;
			INSERT INTO inventory SELECT id, centre, 1, 1 FROM generate_series(1, 4) id, generate_series(1, 35000) centre`,
		"by its bytes": `INSERT INTO catentdesc (catentry_id, language_id, longdescription)
			SELECT id, -1, repeat('x', 9 << 20) FROM generate_series(1, 2) id`,
		"by a custom field": `INSERT INTO x_note SELECT id, repeat('x', 5 << 20) FROM generate_series(1, 2) id`,
	} {
		t.Run(name, func(t *testing.T) {
			s := smallShop(t, `INSERT INTO catentry (catentry_id, catenttype_id, partnumber) SELECT id, 'ItemBean', id FROM generate_series(1, 4) id;
				INSERT INTO catgpenrel SELECT 10, 1, id FROM generate_series(1, 4) id;
				CREATE TABLE x_note (catentry_id bigint, note text);`+rows)
			folder := t.TempDir()
			testbed.Must(t, os.CopyFS(folder, fstest.MapFS{"product/notes.sql": {Data: []byte("SELECT * FROM x_note WHERE catentry_id = ANY($1)")}}))
			extensions, err := index.LoadExtensions(folder, time.Minute)
			testbed.Must(t, err)
			s.builder = index.New(index.Options{Extensions: extensions})

			s.snapshot(func(snap *sql.Snapshot, stores []transforms.Store) {
				if _, err := s.builder.Read(t.Context(), snap, index.Product, stores, []int64{1, 2, 3, 4}); !errors.Is(err, sql.ErrTooLarge) {
					t.Errorf("all at once gave %v", err)
				}
				_, err := s.builder.Read(t.Context(), snap, index.Product, stores, []int64{1})
				testbed.Must(t, err)
			})
			var built []int64
			testbed.Must(t, s.builder.EachBatch(t.Context(), s.db, index.Product, nil, func(batch *index.Batch) error {
				return batch.Each(func(d index.Document) error {
					if d.Body != nil {
						built = append(built, d.Source)
					}
					return d.Err
				})
			}))
			if !slices.Equal(built, []int64{1, 2, 3, 4}) {
				t.Errorf("the documents are of %v", built)
			}
		})
	}
}
