package verify

import (
	"bytes"
	"math/big"
	"slices"

	"github.com/goccy/go-json"

	"tidelta/internal/index"
)

// maxFields limits how many differing fields a Finding lists, so that it stays one readable line.
const maxFields = 20

// differentFields lists the fields that differ. It ignores key order, spacing and how numbers are written.
func differentFields(expected, stored []byte) []string {
	if bytes.Equal(index.Content(expected), index.Content(stored)) {
		return nil
	}
	fields := appendDifferences(nil, "", decode(expected), decode(stored))
	slices.Sort(fields)
	return fields[:min(len(fields), maxFields)]
}

func decode(document []byte) map[string]any {
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	var fields map[string]any
	_ = decoder.Decode(&fields) // on error fields stays empty, so every field is reported as different
	delete(fields, "__meta")
	return fields
}

func appendDifferences(fields []string, prefix string, want, got map[string]any) []string {
	for key, wanted := range want {
		wantedObject, isObject := wanted.(map[string]any)
		if gotObject, ok := got[key].(map[string]any); ok && isObject {
			fields = appendDifferences(fields, prefix+key+".", wantedObject, gotObject)
		} else if !equal(wanted, got[key]) {
			fields = append(fields, prefix+key)
		}
	}
	for key := range got {
		if _, wanted := want[key]; !wanted {
			fields = append(fields, prefix+key)
		}
	}
	return fields
}

func equal(want, got any) bool {
	switch want := want.(type) {
	case map[string]any:
		got, ok := got.(map[string]any)
		return ok && len(appendDifferences(nil, "", want, got)) == 0
	case []any:
		got, ok := got.([]any)
		return ok && slices.EqualFunc(want, got, equal)
	case json.Number:
		got, ok := got.(json.Number)
		a, _ := new(big.Rat).SetString(string(want))
		b, _ := new(big.Rat).SetString(string(got))
		return ok && a != nil && b != nil && a.Cmp(b) == 0
	}
	return want == got
}
