package changes

import (
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func TestAMigratedSchemaInAnotherZoneIsFollowed(t *testing.T) {
	shop := e2e.NewShop(t, testbed.Sample())
	// The kettle's offer is valid from an hour ago until an hour from now, in Tokyo's local time.
	shop.Exec(`UPDATE offer SET startdate = now() AT TIME ZONE 'Asia/Tokyo' - interval '1 hour',
		enddate = now() AT TIME ZONE 'Asia/Tokyo' + interval '1 hour' WHERE offer_id = 4013;
		ALTER DATABASE ` + shop.Name + ` SET timezone = 'America/New_York'`)
	for _, migration := range []string{"padded-varchar", "price-double", "flags-boolean", "ora2pg-numeric", "one-view", "partitioned"} {
		shop.Load(testbed.Path("testdata", "migrated", migration+".sql"))
	}
	for _, command := range []string{"doctor", "run"} {
		if result := shop.Run(command); result.Code == 0 || !strings.Contains(result.Stdout+result.Stderr, "TIDELTA_DATABASE_TIMEZONE") {
			t.Fatalf("with no zone, %s gives %+v", command, result)
		}
	}

	shop.Set("TIDELTA_DATABASE_TIMEZONE", "+09:00")
	shop.Must("capture", "install")
	shop.Start()
	shop.Wait()
	shop.Expect("1.product", "1--1-10001-401", "prices.offer.usd", "19")

	shop.Change(`INSERT INTO inventory_one (catentry_id, ffmcenter_id, store_id, quantity) VALUES (420, 77, 1, 99);
		UPDATE attrvaldesc_base SET stringvalue = 'Lichen' WHERE rtrim(stringvalue) = 'Moss'`)
	shop.Expect("1.product", stove, "inventories.77.quantity", "99")
	if shop.Count("1.product", `{"term":{"attributes.7000000000000000001.value.raw":"Lichen"}}`) == 0 {
		t.Error("a write behind a view is not indexed")
	}
	shop.Must("verify")
	if report := shop.Status(); !report.OK || report.Capture != "on" {
		t.Errorf("capture is %s, and the problems are %q", report.Capture, report.Problems)
	}
}
