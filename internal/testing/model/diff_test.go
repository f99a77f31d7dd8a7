package model_test

import (
	"strings"
	"testing"

	"github.com/goccy/go-json"

	"tidelta/internal/testing/model"
)

func TestDiffNamesEachDifference(t *testing.T) {
	want := map[string]map[string]any{"1.product": {"7": map[string]any{
		"price": json.Number("9007199254740993"),
		"items": []any{map[string]any{"id": "1"}, map[string]any{"id": "2"}},
	}}}
	const items = `"items": [{"id": "1"}, {"id": "2"}]`
	for _, c := range []struct{ name, id, got, lines string }{
		{"equal but for spelling and __meta", "7", `{"price": 9007199254740993.00, ` + items + `, "__meta": {}}`, ""},
		{"a number that rounds to the same float", "7", `{"price": 9007199254740992, ` + items + `}`, "1.product/7: price is 9007199254740992, want 9007199254740993"},
		{"a number as text", "7", `{"price": "9007199254740993", ` + items + `}`, `1.product/7: price is "9007199254740993", want 9007199254740993`},
		{"a missing field", "7", `{` + items + `}`, "1.product/7: price is absent, want 9007199254740993"},
		{"a null", "7", `{"price": 9007199254740993, "name": null, ` + items + `}`, "1.product/7: name is null, want absent"},
		{"a member of a list", "7", `{"price": 9007199254740993, "items": [{"id": "1"}, {"id": "3"}]}`, `1.product/7: items[1].id is "3", want "2"`},
		{"a shorter list", "7", `{"price": 9007199254740993, "items": [{"id": "1"}]}`, `1.product/7: items is [{"id":"1"}], want [{"id":"1"},{"id":"2"}]`},
		{"another document", "8", `{}`, "1.product/7: missing; 1.product/8: extra"},
	} {
		got := map[string]map[string]json.RawMessage{"1.product": {c.id: json.RawMessage(c.got)}}
		if lines := strings.Join(model.Diff(want, got), "; "); lines != c.lines {
			t.Errorf("%s: got %q, want %q", c.name, lines, c.lines)
		}
	}
}
