package adopt

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

const (
	typesQuery = `SELECT catentry_id, 9007199254740993 AS big, 1.50 AS price, 'NaN'::float8 AS nan, 1e2000 AS huge, true AS flag,
		'2026-07-01 12:00'::timestamp AS noon, 'infinity'::timestamp AS never, '2026-07-01'::date AS day, repeat('é', 40000) AS long,
		'Ölzeug "A"'::char(20) AS word, ARRAY[2, 1] AS list, '{"a": [1, "b"]}'::json AS free, (1, 'a') AS pair, NULL::int AS nothing
		FROM catentry WHERE catentry_id IN (SELECT unnest($1)) AND catentry_id = 100 -- no line end`
	tagsQuery = `-- capture: x_tag (thing)
		SELECT thing, language_id, store_id, tag, weight FROM x_tag WHERE thing = ANY($1)`
	riskyQuery = `SELECT id, 1 / divisor AS ratio, pg_sleep(delay) IS NULL AS slept FROM x_risk WHERE id = ANY($1)`
	synonyms   = `{"settings": {"index": {"analysis": {
		"filter": {"ours": {"type": "synonym", "synonyms": ["anorak, jacket"]}},
		"analyzer": {"words": {"filter": ["asciifolding", "lowercase", "ours"]}}}}}}`
	jacket = "1--1-10001-100"
)

// This shop's tables are not in the schema public. They have extra columns whose names also occur in tidelta's queries.
func TestExtensionsInAWiderSchema(t *testing.T) {
	testbed.Long(t)
	shop := e2e.NewShop(t, testbed.Sample(), testbed.Path("examples", "reviews.sql"))
	shop.Exec(`
		CREATE TABLE x_tag (thing bigint, language_id int, store_id int, tag text, weight int);
		INSERT INTO x_tag VALUES (2, NULL, NULL, 'warm', NULL), (2, -3, NULL, 'mollig', 2), (2, NULL, 2, 'cheap', 3);
		CREATE TABLE x_risk (id bigint, divisor int, delay int);
		DO $$ DECLARE t regclass; c text; BEGIN
			FOR t IN SELECT oid FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND relname !~ '^x_' LOOP
				FOREACH c IN ARRAY '{optcounter,lastupdate,id,key,kind,parent,child,name,version,state,action,subject,place,sequence,field1}'::text[] LOOP
					EXECUTE format('ALTER TABLE %s ADD IF NOT EXISTS %I integer DEFAULT 7', t, c);
				END LOOP;
			END LOOP;
		END $$;
		ALTER SCHEMA public RENAME TO "Wcs Owner";
		SET search_path = "Wcs Owner"`)
	ratings := example(t, "extensions/product/ratings.sql")
	extensions := folder(t, "product/ratings.SQL", "\ufeff"+strings.ReplaceAll(ratings, "\n", "\r\n"), "product/types.sql", typesQuery,
		"product/risky.sql", riskyQuery, "category/tags.sql", tagsQuery, "product.json", synonyms)
	shop.Set("TIDELTA_DATABASE_SCHEMA", "Wcs Owner", "TIDELTA_DATABASE_TIMEZONE", "Europe/Paris", "TIDELTA_EXTENSIONS", extensions, "TIDELTA_EXTENSION_TIMEOUT", "1s")
	shop.Must("capture", "install")
	instance := shop.Start()
	shop.Wait()

	t.Run("columns become fields of their SQL types", func(t *testing.T) {
		s := shop.In(t)
		for field, want := range map[string]string{
			"big": "9007199254740993", "price": "1.5", "flag": "true", "noon": `"2026-07-01T10:00:00Z"`, "day": `"2026-07-01"`,
			"word": `"Ölzeug \"A\""`, "list": "[2,1]", "free": `{"a":[1,"b"]}`, "pair": `"(1,a)"`, "nan": "", "huge": "", "never": "", "nothing": "",
		} {
			s.Expect("1.product", jacket, "custom.types."+field, want)
		}
		for _, query := range []string{
			`{"term":{"custom.types.big":9007199254740993}}`, `{"range":{"custom.types.price":{"gt":1.4,"lt":1.6}}}`, `{"term":{"custom.types.flag":true}}`,
			`{"range":{"custom.types.noon":{"gte":"2026-07-01||+10h"}}}`, `{"match":{"custom.types.word.text":"olzeug"}}`,
		} {
			if got := s.Count("2.product", query); got != 1 {
				t.Errorf("%s finds %d", query, got)
			}
		}
		s.Expect("1.product", "1--1-10001-101", "custom", "")
		s.Expect("1.product", jacket, "url.seo", `"`+seoOf(t, s)+`"`)
	})

	t.Run("language and store narrow rows, and several make a list", func(t *testing.T) {
		s := shop.In(t)
		s.Expect("1.category", "1--1-10502-2", "custom.tags", `{"tag":"warm"}`)
		s.Expect("1.category", "1--3-10502-2", "custom.tags", `{"tag":["mollig","warm"],"weight":[2,null]}`)
		s.Expect("2.category", "2--1-10001-2", "custom.tags.tag", `["cheap","warm"]`)
	})

	t.Run("a JSON file adds synonyms", func(t *testing.T) {
		s := shop.In(t)
		if got, want := s.Count("1.product", `{"match":{"name.text":"anorak"}}`), s.Count("1.product", `{"match":{"name.text":"jacket"}}`); got != want || got == 0 {
			t.Errorf("anorak finds %d, and jacket %d", got, want)
		}
	})

	t.Run("capture follows the tables that headers name, and the field sorts", func(t *testing.T) {
		s := shop.In(t)
		s.Change(`UPDATE x_review SET stars = 5 WHERE catentry_id = 300; DELETE FROM x_tag WHERE weight IS NULL;
			UPDATE catentdesc SET name = 'Renamed' WHERE catentry_id = 300; UPDATE attr SET sequence = 9`)
		var reply struct{ Hits struct{ Hits []e2e.Hit } }
		s.MustEngine(http.MethodPost, s.Path("2.product")+"/_search", `{"sort":{"custom.ratings.average":"desc"}}`, &reply)
		if best := reply.Hits.Hits[0].ID; best != "2--1-10001-300" {
			t.Errorf("the best rated is %s", best)
		}
		s.Expect("1.product", "1--1-10001-300", "name.raw", `"Renamed"`)
		s.Expect("1.category", "1--1-10502-2", "custom", "")

		s.Exec("DROP TRIGGER tidelta_update ON x_review")
		if got := s.Status().Capture; got != "partial" {
			t.Errorf("without a trigger on x_review, capture is %s", got)
		}
		s.Exec(s.Must("capture", "sql"))
		if got := s.Status().Capture; got != "on" {
			t.Errorf("after the DBA's script, capture is %s", got)
		}
		s.Must("capture", "remove")
		if left := s.Int("SELECT count(*) FROM pg_trigger WHERE tgname LIKE 'tidelta%'"); left > 0 {
			t.Errorf("%d triggers are left", left)
		}
	})

	t.Run("ids that a query fails on or overruns for become dead letters, and stop nothing else", func(t *testing.T) {
		s := shop.In(t)
		s.Exec("INSERT INTO x_risk VALUES (201, 0, 0), (411, 1, 600), (202, 1, 0), (412, 1, 0)" + e2e.EntryRow(200, "U") + e2e.EntryRow(410, "U"))
		s.Fails(1, "dead letters stand", "wait")
		letters := s.Must("dead", "list", "--json")
		expectText(t, letters, "product/risky.sql: ERROR: division by zero", "product/risky.sql: the query took longer than 1s", `"name": "SOCKS`)
		if count := strings.Count(letters, `"number"`); count != 2 {
			t.Errorf("want two letters, got %s", letters)
		}
		s.Expect("1.product", "1--1-10001-202", "custom.risky.ratio", "1")
		s.Expect("1.product", "1--1-10001-412", "custom.risky.ratio", "1")
		s.Exec("DELETE FROM x_risk WHERE id = 411")
		var sku string
		testbed.Must(t, s.Conn.QueryRow(t.Context(), "SELECT partnumber FROM catentry WHERE catentry_id = 201").Scan(&sku))
		expectText(t, s.Must("explain", sku), "(dead letter #", "cannot be built: product/risky.sql")
		s.Exec("DELETE FROM x_risk WHERE id = 201")
		s.Must("dead", "retry")
		s.Wait()
	})

	t.Run("verify covers the fields", func(t *testing.T) {
		s := shop.In(t)
		s.Exec("UPDATE x_review SET stars = 1 WHERE catentry_id = 300")
		expectText(t, s.Must("verify", "--repair"), "custom.ratings.average")
	})

	write := func(name, text string) {
		testbed.Must(t, os.WriteFile(filepath.Join(extensions, name), []byte(text), 0o600))
	}
	t.Run("other line ends need no rebuild", func(t *testing.T) {
		write("product/ratings.SQL", ratings)
		shop.In(t).Must("verify")
	})

	t.Run("an override that the engine refuses is named, and the old index serves on", func(t *testing.T) {
		s := shop.In(t)
		instance.Stop()
		write("product.json", `{"mappings": {"properties": {"unstructure": {"analyzer": "unheard_of"}}}}`)
		s.Fails(1, "product.json in TIDELTA_EXTENSIONS is refused", "doctor")
		s.Start()
		expectText(t, s.Fails(1, "product.json in TIDELTA_EXTENSIONS is refused", "wait").Stderr, "unheard_of")
		s.Expect("1.product", jacket, "custom.types.flag", "true")
	})

	t.Run("a changed set rebuilds by itself", func(t *testing.T) {
		s := shop.In(t)
		write("product.json", synonyms)
		write("product/types.sql", "SELECT id, 'yes' AS flag FROM unnest($1) id;;\n-- the end\n")
		s.Start()
		s.Wait()
		s.Expect("1.product", jacket, "custom.types", `{"flag":"yes"}`)
	})
}

func seoOf(t *testing.T, s *e2e.Shop) (keyword string) {
	testbed.Must(t, s.Conn.QueryRow(t.Context(), `SELECT urlkeyword FROM seourl JOIN seourlkeyword USING (seourl_id)
		WHERE tokenvalue = '100' AND language_id = -1 AND status = 1 AND storeent_id <> 2`).Scan(&keyword))
	return keyword
}

func TestAMistakeInAQueryStopsTheStartAndNamesFileAndLine(t *testing.T) {
	shop := e2e.NewShop(t)
	const rest = " FROM catentry WHERE catentry_id = ANY($1)"
	for query, says := range map[string]string{
		"-- é\r\nSELECT catentry_id,\r\n  nope" + rest:                     `:3: ERROR: column "nope" does not exist`,
		"SELECT catentry_id, 1 AS a" + rest + ";\nSELECT 1":                `:1: ERROR: syntax error at or near ";"`,
		"\nDELETE" + rest + " RETURNING catentry_id, mfname":               ":2: ERROR: syntax error",
		"SELECT catentry_id, 1 AS a\n" + rest + " AND (true":               ":2: ERROR: syntax error",
		"SELECT\npartnumber, mfname" + rest:                                `:2: column 1, "partnumber", must be an id`,
		"SELECT catentry_id, 1 + 1" + rest:                                 `: column 2, "?column?", needs a name`,
		"SELECT catentry_id, mfname, mfname" + rest:                        `:1: two columns are named "mfname"`,
		"SELECT catentry_id" + rest:                                        ":1: the query gives no field",
		"\n-- capture: nowhere\nSELECT catentry_id, mfname" + rest:         ":2: there is no table nowhere",
		"-- capture: store (directory)\nSELECT catentry_id, 1 AS a" + rest: ":1: store has no integer column directory",
	} {
		shop.With("TIDELTA_EXTENSIONS", folder(t, "product/bad.sql", query), "TIDELTA_LISTEN", e2e.FreeAddress(t)).Fails(2, "product/bad.sql"+says, "run")
	}
}
