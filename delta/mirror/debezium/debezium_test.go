package debezium

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-json"
)

func TestValuesAreExactOrRefused(t *testing.T) {
	const (
		decimalSetting = "decimal.handling.mode=string"
		timeSetting    = "time.precision.mode=isostring"
		badValue       = "which is no"
	)
	for _, c := range []struct{ raw, schema, columnType, want, refusal string }{
		{raw: `3074457345616676669`, columnType: "int8", want: "3074457345616676669"},
		{raw: `"-7.000"`, columnType: "int4", want: "-7"},
		{raw: `true`, columnType: "int4", want: "1"},
		{raw: `{"scale":-2,"value":"/w=="}`, columnType: "numeric", want: "-100"},
		{raw: `1.0E-4`, columnType: "float8", want: "1.0E-4"},
		{raw: `"NAN"`, columnType: "numeric", want: "NaN"},
		{raw: `"a\u0000b  "`, columnType: "text", want: "ab  "},
		{raw: `"2026-03-29T02:30:00.5Z"`, columnType: "timestamp", want: "2026-03-29T02:30:00.5Z"},
		{raw: `"2026-03-01Z"`, columnType: "timestamp", want: "2026-03-01T00:00:00Z"},
		{raw: `"+292278994-08-16T23:00:00Z"`, columnType: "timestamp", want: "infinity"},
		{raw: `-1`, schema: "io.debezium.time.Date", columnType: "timestamp", want: "1969-12-31T00:00:00Z"},
		{raw: `15000`, schema: "io.debezium.time.NanoTimestamp", columnType: "timestamp", want: "1970-01-01T00:00:00.000015Z"},
		{raw: `-4852116232933722624`, schema: "io.debezium.time.NanoTimestamp", columnType: "timestamp", refusal: timeSetting}, // the year 9999, overflowed
		{raw: `1434155126290448384`, schema: "io.debezium.time.NanoTimestamp", columnType: "timestamp", refusal: timeSetting},  // the year 2600, overflowed to 2015
		{raw: `"HoCY"`, columnType: "numeric", refusal: decimalSetting},
		{raw: `"1E10"`, columnType: "numeric", refusal: decimalSetting},
		{raw: `"AQ=="`, columnType: "int4", refusal: decimalSetting},
		{raw: `3.0744573456166769E18`, columnType: "int8", refusal: decimalSetting},
		{raw: `10001.0`, columnType: "int8", refusal: decimalSetting},
		{raw: `1772366400123456`, columnType: "timestamp", refusal: timeSetting},
		{raw: `"3000000000"`, columnType: "int4", refusal: badValue},
		{raw: `"1.5"`, columnType: "int8", refusal: badValue},
		{raw: `"soon"`, columnType: "timestamp", refusal: badValue},
	} {
		m := Message{types: map[string]fieldType{"C": {Name: c.schema}}}
		value, err := m.Value("C", json.RawMessage(c.raw), c.columnType)
		switch {
		case c.refusal == "" && (err != nil || value != Value{Text: c.want}):
			t.Errorf("%s as %s is %+v, %v; want %s", c.raw, c.columnType, value, err, c.want)
		case c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal) || errors.As(err, new(*SettingError)) == (c.refusal == badValue)):
			t.Errorf("%s as %s gives %+v, %v; want a refusal with %q", c.raw, c.columnType, value, err, c.refusal)
		}
	}
}

func TestARecordThatIsNoMessageIsForeignUnlessTheConnectorSentIt(t *testing.T) {
	for _, value := range []string{`hello`, `{"sku":"A"}`, `[1]`, `null`, `{"op":"c"}`, `{"schema":"WCS"}`, `{"status":"OK"}`, `{"op":`} {
		if _, err := Decode([]byte(value), false); !errors.Is(err, ErrForeign) {
			t.Errorf("%s gives %v", value, err)
		}
		if _, err := Decode([]byte(value), true); !errors.As(err, new(*SettingError)) {
			t.Errorf("%s with Debezium's headers gives %v", value, err)
		}
	}
}

func TestPositionsFollowEachLog(t *testing.T) {
	for connector, places := range map[string][]string{
		Db2: {`"commit_lsn":"00000000:00000000:000000000000000f","change_lsn":"00000000:00000000:000000000000000e"`,
			`"commit_lsn":"00000000:00000000:0000000000000010","change_lsn":"00000000:00000000:0000000000000002"`},
		Oracle:     {`"commit_scn":"99","scn":"98"`, `"commit_scn":"100","scn":"5"`},
		PostgreSQL: {`"sequence":"[null,\"900\"]"`, `"sequence":"[\"950\",\"80\"]"`, `"sequence":"[\"950\",\"100\"]"`},
		MySQL:      {`"file":"b.999999","pos":900,"row":0`, `"file":"b.1000000","pos":4,"row":0`, `"file":"b.1000000","pos":4,"row":1`},
	} {
		var last Position
		for _, place := range places {
			m, err := Decode([]byte(`{"op":"c","source":{"connector":"`+connector+`",`+place+`}}`), true)
			if err != nil {
				t.Fatal(err)
			}
			_, at := m.Source.Position()
			if slices.Compare(at, last) <= 0 {
				t.Errorf("%s: %s is at %v, which is not after %v", connector, place, at, last)
			}
			last = at
		}
	}
}

func TestConfigAndSQLNameEachTableAsItsSourceSpellsIt(t *testing.T) {
	tables := []Table{{Name: "offer", Columns: []string{"offer_id", "published"}}, {Name: "reviews.vote"}}
	for _, c := range []struct{ source, offer, vote, signal, statement string }{
		{"db2", "WCS.OFFER", "REVIEWS.VOTE", "WCS.TIDELTA_SIGNAL", "CALL ASNCDC.TIDELTA_CAPTURE('REVIEWS', 'VOTE')@"},
		{"oracle", "WCS.OFFER", "REVIEWS.VOTE", "SHOP.WCS.TIDELTA_SIGNAL", "log_table('WCS.OFFER');"},
		{"postgres", "public.offer", "reviews.vote", "public.tidelta_signal", "CREATE PUBLICATION tidelta_eu_live"},
		{"mysql", "MALL.offer", "reviews.vote", "MALL.tidelta_signal", "CREATE TABLE IF NOT EXISTS MALL.tidelta_signal"},
	} {
		setup := Setup{Source: c.source, Database: "MALL", PDB: "shop", Env: "eu-live", Tables: tables}
		config := setup.Connector().Config
		// Debezium matches its include lists against whole names, and ignores case.
		includes := func(setting, name string) bool {
			return regexp.MustCompile("(?i)^(" + strings.ReplaceAll(config[setting], ",", "|") + ")$").MatchString(name)
		}
		if !includes("table.include.list", c.offer) || !includes("table.include.list", c.vote) || includes("table.include.list", c.offer+"PRICE") ||
			!includes("column.include.list", c.offer+".PUBLISHED") || !includes("column.include.list", c.vote+".ANY") ||
			includes("column.include.list", c.offer+".FIELD1") || config["signal.data.collection"] != c.signal {
			t.Errorf("%s: %v", c.source, config)
		}
		var script strings.Builder
		if err := setup.WriteSQL(&script); err != nil || !strings.Contains(script.String(), c.statement) {
			t.Errorf("%s: %v\n%s", c.source, err, script.String())
		}
	}
}

func TestASignalFindsEachTableInItsOwnSchema(t *testing.T) {
	encoded, err := Signal{Schema: "WCS", Tables: []string{"offer", "reviews.vote"}}.Encode()
	var signal struct {
		Data struct {
			Patterns []string `json:"data-collections"`
		}
	}
	if err := errors.Join(err, json.Unmarshal(encoded, &signal)); err != nil {
		t.Fatal(err)
	}
	pattern := regexp.MustCompile("^(?:" + signal.Data.Patterns[0] + ")$")
	for table, want := range map[string]bool{"WCS.OFFER": true, "MALL.WCS.OFFER": true, "MALL.REVIEWS.VOTE": true, "STAGE.OFFER": false, "WCS.OFFERPRICE": false} {
		if pattern.MatchString(table) != want {
			t.Errorf("%s matching %s must be %t", pattern, table, want)
		}
	}
}

func TestNoDefaultOfAConnectorsThatLosesOrDoublesChangesIsLeft(t *testing.T) {
	for _, source := range Sources {
		want := map[string]string{"producer.override.enable.idempotence": "true"}
		if source == Oracle {
			want["internal.log.mining.transaction.snapshot.boundary.mode"] = "all"
			want["log.mining.include.internal.events"] = "true"
		}
		config := Setup{Source: source}.Connector().Config
		for setting, value := range want {
			if config[setting] != value {
				t.Errorf("%s: %s is %q, want %q", source, setting, config[setting], value)
			}
		}
	}
}

func script(t *testing.T, source string) string {
	var text strings.Builder
	setup := Setup{Source: source, Database: "MALL", Tables: []Table{{Name: "offer"}, {Name: "termcond", Optional: true}}}
	if err := setup.WriteSQL(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestNoCommentFollowsAStatementOnItsLine(t *testing.T) {
	afterStatement := regexp.MustCompile(`(?m)^ *[^- \n].*--.*`)
	for _, source := range Sources {
		if line := afterStatement.FindString(script(t, source)); line != "" {
			t.Errorf("%s: %s", source, line)
		}
	}
}

// The scripts must be safe to run twice. The tests have no Db2 or Oracle to run them on, so this test reads the SQL instead: a
// statement that would fail the second time must be guarded.
func TestTheScriptsOfDb2AndOracleGuardWhatCannotBeDoneTwice(t *testing.T) {
	unguarded := regexp.MustCompile(`(?m)^(CREATE TABLE|ALTER TABLE|CALL ASNCDC.ADDTABLE|INSERT INTO \S+ VALUES).*`)
	for _, source := range []string{Db2, Oracle} {
		if line := unguarded.FindString(script(t, source)); line != "" {
			t.Errorf("%s: %s", source, line)
		}
	}
	if !strings.Contains(script(t, Oracle), "log_table_if_there('WCS.TERMCOND');") {
		t.Error("Oracle's script fails at an optional table that the shop lacks")
	}
}
