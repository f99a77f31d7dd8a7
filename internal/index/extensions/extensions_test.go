package extensions

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"tidelta/internal/testing/testbed"
	"tidelta/sql/shop"
)

const query = "-- capture: Review, app.stars (entry)\nSELECT id, 'é;' AS a\nFROM t WHERE id = ANY($1)"

func load(t *testing.T, name, text string) (Set, error) {
	folder := t.TempDir()
	testbed.Must(t, os.MkdirAll(filepath.Join(folder, filepath.Dir(name)), 0o750))
	testbed.Must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	return Load(folder, Keys{"product": "catentry_id", "category": "catgroup_id", "store": ""}, time.Second)
}

func mustLoad(t *testing.T, name, text string) Set {
	set, err := load(t, name, text)
	testbed.Must(t, err)
	return set
}

func TestAFileGivesTheSameSetHoweverItIsSaved(t *testing.T) {
	clean := mustLoad(t, "product/a.sql", query)
	watches := []shop.Watch{{Table: "review", Column: "catentry_id", Subject: "product", Line: 1}, {Table: "app.stars", Column: "entry", Subject: "product", Line: 1}}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(query)
	testbed.Must(t, err)
	for _, text := range []string{query, "\ufeff" + query, strings.ReplaceAll(query, "\n", "\r\n") + "\r\n", wide, query + " ;\n", query + "; -- it's done\n/* ; */"} {
		set := mustLoad(t, "product/a.SQL", text)
		if set.Fingerprint("product") != clean.Fingerprint("product") || !reflect.DeepEqual(set.Watches(), watches) {
			t.Errorf("%q gives %+v", text, set)
		}
	}
}

func TestTheFingerprintFollowsNamesQueriesAndOverridesOfItsKind(t *testing.T) {
	seen := map[string]bool{}
	for _, file := range [][2]string{
		{"product/a.sql", query}, {"product/b.sql", query}, {"product/a.sql", query + " AND false"}, {"category/a.sql", query},
		{"product.json", `{"settings": {"a": 1}}`}, {"product.json", `{"settings": {"a": 2}}`},
	} {
		fingerprint := mustLoad(t, file[0], file[1]).Fingerprint("product")
		if seen[fingerprint] || (fingerprint == "") != strings.HasPrefix(file[0], "category") {
			t.Errorf("%q has the fingerprint %q", file, fingerprint)
		}
		seen[fingerprint] = true
	}
}

func TestOnlyAnOuterOrderByOrdersRows(t *testing.T) {
	for ending, want := range map[string]bool{" order\nby lower(a);": true, " AND id IN (SELECT 1 ORDER BY f(1))": false, " -- ORDER BY a": false} {
		if got := mustLoad(t, "product/a.sql", query+ending).Queries["product"][0].Ordered; got != want {
			t.Errorf("%q: Ordered is %t", ending, got)
		}
	}
}

func TestMistakesNameTheFile(t *testing.T) {
	for _, c := range [][3]string{
		{"a.sql", query, "a.sql: a query belongs in"},
		{"products/a.sql", query, "products/a.sql: a query belongs in"},
		{"product/a.b.sql", query, "the name becomes a field"},
		{"product/a.sql", "-- nothing\n", "no query"},
		{"product/a.sql", "SELECT 1, 2 -- $1", "= ANY($1)"},
		{"product/a.sql", query + "\n-- \xe9", "a.sql:4: this is not UTF-8"},
		{"product/a.sql", "\n-- capture: a b\n" + query, `a.sql:2: "a b" is not a table`},
		{"product/a.sql", "-- capture: public.offer\n" + query, "a.sql:1: capture already watches offer"},
		{"product/a.sql", strings.Repeat(" ", maxFileSize) + query, "larger than 8 MB"},
		{"products.json", "{}", "products.json: settings and mappings belong"},
		{"product.json", "{\n\"settings\": {},\n}", "product.json:3: invalid character"},
		{"product.json", `{"analysis": {}}`, `unknown field "analysis"`},
		{"product.json", `{"settings": {"index": {"number_of_shards": 2}}}`, "TIDELTA_SHARDS"},
		{"product.json", `{"mappings": {"_source": {"enabled": false}}}`, "leave _source out"},
	} {
		if _, err := load(t, c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: want %q, got %v", c[0], c[2], err)
		}
	}
}

func TestAFileCountsWithTheEndingThatNotepadAdds(t *testing.T) {
	for name, text := range map[string]string{"product/note.sql": query, "product.json": `{"settings": {"a": 1}}`} {
		if got := mustLoad(t, name+".txt", text).Fingerprint("product"); got != mustLoad(t, name, text).Fingerprint("product") {
			t.Errorf("%s.txt has the fingerprint %q", name, got)
		}
	}
	if got := mustLoad(t, "product/readme.txt", query).Fingerprint("product"); got != "" {
		t.Error("readme.txt was taken for a query")
	}
}
