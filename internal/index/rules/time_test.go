package rules_test

import (
	"errors"
	"testing"
	"time"

	"github.com/goccy/go-json"

	"tidelta/internal/index"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
	"tidelta/sql/shop"
)

func TestOfferHoldsFromItsStartUntilJustBeforeItsEnd(t *testing.T) {
	t.Parallel()
	s := openShop(t, testbed.Sample())
	for zone, offset := range map[string]string{"": "Z", "Asia/Tokyo": "+09:00"} {
		s.openReader(t, sql.Config{URL: s.URL, TimeZone: zone})
		// Offer 4013 is valid during the year 2001. Before and after that year, the kettle costs 35.
		for instant, want := range map[string]json.Number{
			"2000-12-31T23:59:59.999999": "35",
			"2001-01-01T00:00:00":        "19",
			"2001-12-31T23:59:59.999999": "19",
			"2002-01-01T00:00:00":        "35",
		} {
			now, err := time.Parse(time.RFC3339, instant+offset)
			must(t, err)
			s.read(t, func(r reading) {
				r.snap.Now = now
				if got := r.field(t, "product 1--1-10001-401 prices.offer.usd"); got != want {
					t.Errorf("at %s the price is %v, want %s", instant+offset, got, want)
				}
			})
		}
	}
}

func TestDatesAreReadInTheShopsZone(t *testing.T) {
	t.Parallel()
	s := openShop(t, testbed.Sample())
	s.openReader(t, sql.Config{URL: s.URL, TimeZone: "Asia/Tokyo"})
	s.read(t, func(r reading) {
		if got, want := r.field(t, "product 1--1-10001-100 start"), "2020-02-29T23:30:00Z"; got != want {
			t.Errorf("08:30 on 1 March in Tokyo is %v, want %s", got, want)
		}
	})
}

func TestDocumentSaysWhenItWasBuilt(t *testing.T) {
	t.Parallel()
	openShop(t, testbed.Sample()).read(t, func(r reading) {
		for _, document := range []string{"store 1--1", "catalog 1--1-10001", "attribute 1--1-12", "category 1--1-10001-1", "product 1--1-10001-100"} {
			text, _ := r.field(t, document+" __meta.modified").(string)
			modified, err := time.Parse(time.RFC3339, text)
			if err != nil || !modified.Truncate(time.Millisecond).Equal(r.snap.Now.Truncate(time.Millisecond)) {
				t.Errorf("%s was modified at %q, want %v", document, text, r.snap.Now)
			}
		}
	})
}

func TestOffsetMeansEastOfGreenwich(t *testing.T) {
	t.Parallel()
	s := openShop(t, testbed.Sample())
	// The jacket's start date in the database is 08:30 on 1 March 2020, with no zone.
	for zone, want := range map[string]string{
		"+09:00": "2020-02-29T23:30:00Z", "UTC+9": "2020-02-29T23:30:00Z", "+0900": "2020-02-29T23:30:00Z",
		"-03:30": "2020-03-01T12:00:00Z", "gmt-5": "2020-03-01T13:30:00Z", "Etc/GMT-9": "2020-02-29T23:30:00Z",
	} {
		s.openReader(t, sql.Config{URL: s.URL, TimeZone: zone})
		s.read(t, func(r reading) {
			if got := r.field(t, "product 1--1-10001-100 start"); got != want {
				t.Errorf("in %s it starts at %v, want %s", zone, got, want)
			}
		})
	}
}

func TestZoneMustBeSetUnlessTheDatabasesOwnIsUTC(t *testing.T) {
	t.Parallel()
	s := openShop(t, testbed.Sample())
	for _, c := range []struct {
		own, setting string
		refused      bool
	}{{"Etc/UTC", "", false}, {"America/New_York", "", true}, {"Europe/London", "", true}, {"America/New_York", "UTC", false}} {
		s.Exec("ALTER DATABASE " + s.Name + " SET timezone = '" + c.own + "'")
		s.openReader(t, sql.Config{URL: s.URL, TimeZone: c.setting})
		if err := shop.RequireTables(t.Context(), s.reader); errors.Is(err, sql.ErrTimeZone) != c.refused || (err != nil) != c.refused {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestOnlyAnotherZoneOutdatesAnIndex(t *testing.T) {
	settings := func(zone string) string { return index.New(index.Options{TimeZone: zone}).Settings(index.Product) }
	if settings("") != settings("UTC") || settings("+09:00") != settings("UTC+9") || settings("+09:00") == settings("-09:00") {
		t.Errorf("the settings are %s, %s, %s and %s", settings(""), settings("UTC"), settings("+09:00"), settings("UTC+9"))
	}
}
