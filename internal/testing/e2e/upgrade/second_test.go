package upgrade

import (
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/model/edits"
	"tidelta/internal/testing/shopper"
	"tidelta/internal/testing/testbed"
)

const isShown = `{"term":{"displayable":true}}`

func awaitMigration(t *testing.T, s *e2e.Shop) {
	e2e.Eventually(t, "the new binary has migrated the schema", func() bool { return s.Run("dead", "list").Code == 0 })
}

func TestLumaIsUpgradedFromTheSecondReleaseUnderDefaultSettings(t *testing.T) {
	t.Parallel()
	s := e2e.NewShop(t, testbed.Luma(t)).WithDefaults()
	old := s.Released(e2e.SecondRelease)
	released := old.Start()
	old.Wait()
	oldAPI, newAPI := shopper.Start(t, old), shopper.Start(t, s)
	const hoodies = "storeId=1&searchTerm=hoodie&limit=50"
	expectHoodies := func(when string, want int) {
		t.Helper()
		if got := newAPI.Products(hoodies).Total; got != want {
			t.Errorf("%s, a shopper finds %d hoodies, want %d", when, got, want)
		}
	}
	all := oldAPI.Products(hoodies).Total
	expectHoodies("on the release's indexes", all)
	stopSearching := keepSearching(t, s)

	// Unpublish the 13 men's hoodies, as in a product recall. The old release waits two minutes before it
	// removes this many products.
	s.Exec(`WITH recalled AS (
			UPDATE catentdesc SET published = 0 WHERE catentry_id IN (SELECT catentry_id FROM catentry WHERE partnumber LIKE 'MH__%' AND partnumber NOT LIKE 'MHS%')
			RETURNING catentry_id)
		INSERT INTO ti_delta_catentry SELECT DISTINCT 10001, catentry_id, 'U' FROM recalled`)
	e2e.Eventually(t, "the recall is deferred", func() bool { return s.Int("SELECT count(*) FROM tidelta.deferred") > 200 })
	released.Stop()

	s.Start()
	awaitMigration(t, s)
	s.Wait()
	stopSearching()
	expectHoodies("after the upgrade", all-13)
	s.ExpectModel()

	// Republish the hoodie MH01 without a delta row, so that only the sweep can report the change.
	s.Exec("UPDATE catentdesc SET published = 1 WHERE catentry_id BETWEEN 10001 AND 10016")
	s.ExpectToConverge()
	expectHoodies("after one came back", all-12)
	s.Must("verify")
	if report := s.Status(); !report.OK {
		t.Errorf("the problems are %q", report.Problems)
	}
}

func TestAHoldOutlastsTheUpgradeFromTheSecondRelease(t *testing.T) {
	t.Parallel()
	s := e2e.NewShop(t, testbed.Sample())
	s.Exec(edits.Ballast)
	old := s.Released(e2e.SecondRelease)
	released := old.Start()
	old.Wait()
	old.Must("capture", "install")
	shown := s.Count("1.product", isShown)
	s.Exec(edits.BadLoad + "; UPDATE catentry SET mfname = 'Changed' WHERE catentry_id > 950000")
	old.Fails(1, "the brake holds store 1", "wait")
	released.Stop()

	s.Start()
	awaitMigration(t, s)
	s.Fails(1, "the brake holds store", "wait")
	if report := s.Status(); s.Count("1.product", isShown) != shown || report.Brake.Withheld < 110 {
		t.Errorf("%d of %d documents are shown, and the brake is %+v", s.Count("1.product", isShown), shown, report.Brake)
	}
	s.Change(edits.MendLoad)
	s.ExpectModel()
}
