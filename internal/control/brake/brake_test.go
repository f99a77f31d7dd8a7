package brake

import (
	"errors"
	"testing"
	"time"

	"tidelta/internal/index"
	"tidelta/sql/state"
)

func listed(documents ...string) (l listing) {
	for _, document := range documents {
		l.add([]byte(document))
	}
	return l
}

func priced(prices string) string {
	return `{"displayable":true,"prices":{"list":{"usd":0},"offer":{` + prices + `}}}`
}

func TestHarmIsWhatAShopperWouldLose(t *testing.T) {
	const hidden, unpriced = `{"displayable":false,"prices":{"offer":{"usd":0}}}`, `{"displayable":true}`
	usual := listed(priced(`"usd":52,"eur":48.5`))
	var unbuildable listing
	unbuildable.addBuilt(index.Document{Err: errors.New("too many paths")})
	for name, c := range map[string]struct {
		before, after listing
		want          damage
		values        string
	}{
		"gone":                         {usual, listing{}, vanishes, "displayable to gone"},
		"hidden":                       {usual, listed(hidden), isHidden, "displayable to hidden"},
		"hidden in one language":       {usual, listed(hidden, priced(`"usd":52`)), unharmed, " to "},
		"no price":                     {usual, listed(unpriced), losesPrice, "48.50 EUR to no price"},
		"one currency at 0":            {usual, listed(priced(`"usd":0,"eur":48.5`)), losesPrice, "52.00 USD to 0.00 USD"},
		"at 0 in one document":         {usual, listed(unpriced, priced(`"usd":52`), priced(`"usd":0`)), losesPrice, "52.00 USD to 0.00 USD"},
		"one currency dropped":         {usual, listed(priced(`"eur":48.5`)), unharmed, " to "},
		"cheaper":                      {usual, listed(priced(`"usd":0.01,"eur":1`)), unharmed, " to "},
		"free already":                 {listed(priced(`"usd":0`)), listed(unpriced), unharmed, " to "},
		"hidden already, and now gone": {listed(hidden), listing{}, unharmed, " to "},
		"cannot be built":              {usual, unbuildable, unharmed, " to "},
	} {
		got, was, becomes := compare(c.before, c.after)
		if got != c.want || was+" to "+becomes != c.values {
			t.Errorf("%s: got the damage %d, from %q to %q", name, got, was, becomes)
		}
		if got != unharmed && !c.after.mayBeHarmed() {
			t.Errorf("%s: a batch would not look at it", name)
		}
	}
}

func TestOnlyMoreThanTheShareIsTooMuchAndASampleNearItDecidesNothing(t *testing.T) {
	harm := func(harmed int64) state.Harm { return state.Harm{Entries: firstSample, Hidden: harmed} }
	if isTooMuch(harm(100), 0.5) || !isTooMuch(harm(101), 0.5) {
		t.Error("want half to pass, and one more to be held")
	}
	if !isWellWithin(harm(20), 0.5) || isWellWithin(harm(80), 0.5) || isWellWithin(harm(0), 0.01) {
		t.Error("want a small sample to decide only what is far from the limit")
	}
}

func TestMoreThanSlightHarmWaitsUntilItsLoadHasEnded(t *testing.T) {
	const pause = 2 * time.Minute
	for name, c := range map[string]struct {
		load
		want bool
	}{
		"slight harm that is still coming":     {load{age: time.Minute, quiet: time.Second, harmed: 500, newlyDeferred: 500}, false},
		"slight harm that has stopped":         {load{age: 5 * time.Second, quiet: 4 * time.Second, harmed: 500, newlyDeferred: 500}, true},
		"a load between two commits":           {load{age: time.Hour, quiet: 90 * time.Second, harmed: 501, newlyDeferred: 200}, false},
		"a small part of a load":               {load{age: time.Minute, quiet: time.Minute, harmed: 501, newlyDeferred: 10}, false},
		"a load of a quarter percent a minute": {load{age: time.Hour, quiet: 30 * time.Second, harmed: 1500, newlyDeferred: 50}, false},
		"a load that has ended":                {load{age: time.Hour, quiet: 3 * time.Minute, harmed: 4000}, true},
		"a trickle after a load":               {load{age: time.Hour, harmed: 4000, newlyDeferred: 20}, true},
	} {
		if c.entries = 10_000; c.mayPass(pause) != c.want {
			t.Errorf("%s passes: %t", name, !c.want)
		}
	}
}
