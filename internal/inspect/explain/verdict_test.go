package explain

import (
	"errors"
	"fmt"
	"testing"

	"tidelta/internal/control/verify"
)

func TestVerdictIsLiveOnlyIfSearchWasReadAndAgrees(t *testing.T) {
	agrees := Document{Compared: true, Searchable: true, DefaultCatalog: true}
	differs, unread := agrees, Document{}
	differs.Problem = verify.Different
	own, near := Reason{Code: Waiting}, Reason{Code: Waiting, Indirect: true}
	for name, c := range map[string]struct {
		document Document
		reasons  []Reason
		down     string
		want     State
	}{
		"agrees":                               {agrees, nil, "", Live},
		"paused with nothing to do":            {agrees, []Reason{{Code: Paused}}, "", Live},
		"paused with an unreported change":     {differs, []Reason{{Code: Paused}}, "", Unreported},
		"paused with a reported change":        {differs, []Reason{{Code: Paused}, own}, "", Stuck},
		"written but perhaps not refreshed":    {agrees, []Reason{own}, "", NotYet},
		"agrees while its category is stuck":   {agrees, []Reason{near, {Code: Blocked}}, "", Live},
		"differs while its item waits":         {differs, []Reason{near}, "", NotYet},
		"waits with no poller":                 {differs, []Reason{own, {Code: Blocked}}, "", Stuck},
		"waits with the engine down":           {unread, []Reason{own}, "engine", Stuck},
		"engine down":                          {unread, nil, "engine", Unknown},
		"perhaps in Kafka":                     {differs, nil, "Kafka", Unknown},
		"agrees with a mirror that stopped":    {agrees, []Reason{{Code: MirrorBehind}}, "", Unknown},
		"dead letter":                          {differs, []Reason{{Code: DeadLettered}}, "", Stuck},
		"differs after its letter was dropped": {differs, []Reason{{Code: LetterDropped}}, "", Stuck},
		"agrees after its letter was dropped":  {agrees, []Reason{{Code: LetterDropped}}, "", Live},
		"unharmed in a store that is held":     {agrees, []Reason{{Code: Braked, Indirect: true}}, "", Live},
		"differs in a store that is held":      {differs, []Reason{{Code: Braked, Indirect: true}}, "", Stuck},
		"first build":                          {unread, []Reason{{Code: NoIndex}}, "", NotYet},
		"no index, and no rebuild on its way":  {unread, []Reason{{Code: NoIndex}, {Code: Blocked}}, "", Stuck},
		"alias moved":                          {Document{Compared: true}, []Reason{{Code: AliasElsewhere}}, "", Stuck},
		"not displayable":                      {Document{Compared: true}, nil, "", Hidden},
	} {
		var report Report
		var engineErr error
		if c.down != "" {
			report.Warnings = []string{c.down + " is down"}
		}
		if c.down == "engine" {
			engineErr = errors.New(report.Warnings[0])
		}
		if got := judge(report, CatalogEntry{Reasons: c.reasons, Stores: []Store{{Documents: []Document{c.document}}}}, engineErr); got.State != c.want {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
	}
}

func TestPlacesNameALanguageOnlyWhereItMattersAndSkipAnUnrelatedStore(t *testing.T) {
	english := Document{Locale: "en_US", DefaultCatalog: true, Searchable: true}
	german := Document{Locale: "de_DE", DefaultCatalog: true, Reasons: []Reason{{Code: Unpublished, Text: "unpublished"}}}
	sales := Document{Locale: "en_US", Catalog: 2, Reasons: []Reason{{Code: NoCategory}}}
	v := settled(CatalogEntry{Stores: []Store{
		{Identifier: "Main", Documents: []Document{english, german}},
		{Identifier: "Outlet", Documents: []Document{english, sales}},
		{Identifier: "Bakery", Reasons: []Reason{{Code: OffStorePath}}, unrelated: true},
	}}, true)
	got := string(v.State)
	for _, place := range v.Places {
		got += fmt.Sprintf("; %s %s %d", place.Where, place.Outcome, len(place.Why))
	}
	if want := "partly_live; Main (en_US), Outlet live 0; Main (de_DE) hidden 1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestADifferenceInPriceIsMoney(t *testing.T) {
	for _, c := range [][4]string{
		{"prices.offer.usd", "39.9", "null", "price: 39.90 USD, none"},
		{"prices.list.jpy", "1200", "18.12345", "list price: 1200 JPY, 18.12345 JPY"},
		{"prices.offer", `{"usd":5,"eur":4.5}`, "null", "price: 4.50 EUR, 5.00 USD, none"},
		{"prices", `{"list":{"usd":9}}`, `{"offer":{"kwd":1}}`, "price: none, 1.000 KWD"},
		{"prices.rule-1.usd", "12.6", "14", "price by a contract's rule: 12.60 USD, 14.00 USD"},
		{"displayable", "true", "false", "published: yes, no"},
		{"relationship.item", `[{"id":"9007199254740993"}]`, `"a\"b"`, `: [{"id":"9007199254740993"}], a"b`},
	} {
		words := newDifference(c[0], []byte(c[1]), []byte(c[2])).Words
		if got := fmt.Sprintf("%s: %s, %s", words.About, words.Database, words.Index); got != c[3] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[3])
		}
	}
}

func TestACommandThatIsSuggestedCanBePasted(t *testing.T) {
	for sku, want := range map[string]string{"MH01-XS": "MH01-XS", "A B": "'A B'", "a;rm x": "'a;rm x'", "O'N": `'O'\''N'`, "-5": "-- -5"} {
		if got := shellWord(sku); got != want {
			t.Errorf("%q became %s", sku, got)
		}
	}
}
