package rules_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-json"

	"tidelta/internal/index"
	"tidelta/internal/testing/testbed"
)

// decode parses JSON without rounding its numbers.
func decode(t *testing.T, text []byte) (value any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	must(t, decoder.Decode(&value))
	return value
}

func TestSampleGivesTheGoldenDocuments(t *testing.T) {
	t.Parallel()
	var built documents
	openShop(t, testbed.Sample()).read(t, func(r reading) { built = r.build(together, index.Kinds()...) })

	files, err := filepath.Glob(testbed.Path("testdata", "golden", "*", "*.json"))
	if len(files) == 0 {
		t.Fatalf("no golden documents: %v", err)
	}
	for _, file := range files {
		alias, id := filepath.Base(filepath.Dir(file)), strings.TrimSuffix(filepath.Base(file), ".json")
		t.Run(alias+"/"+id, func(t *testing.T) {
			golden, err := os.ReadFile(file)
			must(t, err)
			requireEqual(t, map[string]map[string]any{alias: {id: decode(t, golden)}}, documents{alias: {id: built[alias][id]}})
		})
	}

	requireCounts(t, built, map[string]int{
		"1.product": 72, "1.category": 26, "1.attribute": 12, "1.catalog": 4,
		"2.product": 27, "2.category": 10, "2.attribute": 6, "2.catalog": 1,
		"1.url": 13, "1.synonym": 5, "1.location": 4, "2.url": 6, "2.synonym": 3, "2.location": 1,
		"1.contract": 4, "2.contract": 1, "store": 3,
	})
}

func requireCounts(t *testing.T, built documents, counts map[string]int) {
	t.Helper()
	for alias, count := range counts {
		if len(built[alias]) != count {
			t.Errorf("%s has %d documents, want %d", alias, len(built[alias]), count)
		}
	}
}
