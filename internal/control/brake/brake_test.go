package brake

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"tidelta/internal/index"
	"tidelta/sql/state"
)

func seen(documents ...string) (a appearance) {
	for _, document := range documents {
		a.add([]byte(document))
	}
	return a
}

func priced(prices string) string {
	return `{"displayable":true,"prices":{"list":{"usd":0},"offer":{` + prices + `}}}`
}

func TestHarmIsWhatAShopperWouldLose(t *testing.T) {
	const hidden, unpriced = `{"displayable":false,"prices":{"offer":{"usd":0}}}`, `{"displayable":true}`
	usual := seen(priced(`"usd":52,"eur":48.5`))
	var unbuildable appearance
	unbuildable.addBuilt(index.Document{Err: errors.New("too many paths")})
	for name, c := range map[string]struct {
		before, after appearance
		want          damage
		values        string
	}{
		"gone":                         {usual, appearance{}, vanishes, "displayable to gone"},
		"hidden":                       {usual, seen(hidden), isHidden, "displayable to hidden"},
		"hidden in one language":       {usual, seen(hidden, priced(`"usd":52`)), unharmed, " to "},
		"no price":                     {usual, seen(unpriced), losesPrice, "48.50 EUR to no price"},
		"one currency at 0":            {usual, seen(priced(`"usd":0,"eur":48.5`)), losesPrice, "52.00 USD to 0.00 USD"},
		"at 0 in one document":         {usual, seen(unpriced, priced(`"usd":52`), priced(`"usd":0`)), losesPrice, "52.00 USD to 0.00 USD"},
		"one currency dropped":         {usual, seen(priced(`"eur":48.5`)), unharmed, " to "},
		"cheaper":                      {usual, seen(priced(`"usd":0.01,"eur":1`)), unharmed, " to "},
		"free already":                 {seen(priced(`"usd":0`)), seen(unpriced), unharmed, " to "},
		"hidden already, and now gone": {seen(hidden), appearance{}, unharmed, " to "},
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

func TestAWeighingServesLaterBatchesOnlyBrieflyAndForLittleHarm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		earlier := time.Now()
		time.Sleep(time.Second)
		w := weighing{index: "serving", began: time.Now(), room: 10}
		time.Sleep(time.Second)
		if !w.serves("serving", time.Now(), 10) || w.serves("serving", time.Now(), 11) {
			t.Error("want a later batch to be admitted just while its harm has room")
		}
		if w.serves("rebuilt", earlier, 1) {
			t.Error("the weighing of one index serves another")
		}
		time.Sleep(weighingLifetime)
		if w.serves("serving", time.Now(), 1) || !w.serves("serving", earlier, 500) {
			t.Error("want an old weighing to serve just the batches that read the database before it")
		}
	})
}
