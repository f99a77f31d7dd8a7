package mirror

import (
	"fmt"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/records"
	"tidelta/internal/testing/testbed"
	"tidelta/sql/shop"
)

func TestTheBrakeHoldsABadLoadInTheSource(t *testing.T) {
	t.Parallel()
	indexed, _ := mirrored(t, testbed.Sample())
	indexed.Exec(`DELETE FROM storeent WHERE storeent_id = 2;
		INSERT INTO catentry (catentry_id, catenttype_id, partnumber) SELECT id, 'ItemBean', id FROM generate_series(2001, 2120) id;
		INSERT INTO catentdesc (catentry_id, language_id, name) SELECT id, -1, id FROM generate_series(2001, 2120) id;
		INSERT INTO catgpenrel (catalog_id, catgroup_id, catentry_id) SELECT 10001, 3, generate_series(2001, 2120)`)
	s := newSource(t, indexed, shop.TableNames())
	s.Start()
	testbed.Must(t, s.SendSnapshot(t.Context(), "", shop.TableNames()))
	s.Wait()
	whole := s.Count(products, e2e.All)
	load := func(set string) {
		var changes []records.Change
		for id := 2001; id <= 2120; id++ {
			changes = append(changes, s.update("catentry", set, fmt.Sprint("catentry_id = ", id)))
		}
		s.send(s.Transaction(changes...)...)
	}

	load("markfordelete = 1")
	s.Fails(1, "120 would vanish", "wait")
	if left := s.Count(products, e2e.All); left != whole {
		t.Errorf("%d of %d documents are left", left, whole)
	}
	load("markfordelete = 0, mfname = 'Reloaded'")
	s.Wait()
	s.ExpectModel()
}
