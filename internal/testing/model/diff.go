package model

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-json"
	"github.com/shopspring/decimal"
)

// Diff returns sorted lines: one for each missing or extra document, and one for each field that differs. Both maps are keyed
// by alias and then by _id. Diff ignores __meta, and compares numbers as decimals.
func Diff[Raw ~[]byte](want map[string]map[string]any, got map[string]map[string]Raw) []string {
	var lines []string
	for _, alias := range keysOfBoth(want, got) {
		for _, id := range keysOfBoth(want[alias], got[alias]) {
			for _, line := range diffDocument(want[alias][id], got[alias][id]) {
				lines = append(lines, alias+"/"+id+": "+line)
			}
		}
	}
	return lines
}

func diffDocument(want any, got []byte) []string {
	switch {
	case got == nil:
		return []string{"missing"}
	case want == nil:
		return []string{"extra"}
	}
	var document object
	decoder := json.NewDecoder(bytes.NewReader(got))
	decoder.UseNumber()
	if err := decoder.Decode(&document); err != nil {
		return []string{"not a JSON object: " + err.Error()}
	}
	delete(document, "__meta")
	lines := diffValue(want, document)
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(line, ".")
	}
	slices.Sort(lines)
	return lines
}

func diffValue(want, got any) []string {
	var lines []string
	switch want := want.(type) {
	case object:
		if got, ok := got.(object); ok {
			return diffObject(want, got)
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i := range want {
				for _, line := range diffValue(want[i], got[i]) {
					lines = append(lines, fmt.Sprintf("[%d]%s", i, line))
				}
			}
			return lines
		}
	case json.Number:
		if got, ok := got.(json.Number); ok && (want == got || sameNumber(want, got)) {
			return nil
		}
	default:
		if want == got || want == anything && got != (absent{}) {
			return nil
		}
	}
	return []string{fmt.Sprintf(" is %s, want %s", show(got), show(want))}
}

// The constant anything stands for a field that must be present, but whose value the model does not predict.
const anything = "<anything>"

// The absent type stands for a missing field, which is not the same as a null one.
type absent struct{}

// diffObject describes the fields in which two objects differ. It deletes keys from got as it compares them.
func diffObject(want, got object) (lines []string) {
	compare := func(key string, want, got any) {
		for _, line := range diffValue(want, got) {
			lines = append(lines, "."+key+line)
		}
	}
	for key, wanted := range want {
		value, found := got[key]
		if !found {
			value = absent{}
		}
		compare(key, wanted, value)
		delete(got, key)
	}
	for key, extra := range got {
		compare(key, absent{}, extra)
	}
	return lines
}

func sameNumber(a, b json.Number) bool {
	return decimal.RequireFromString(a.String()).Equal(decimal.RequireFromString(b.String()))
}

func show(value any) string {
	if value == (absent{}) {
		return "absent"
	}
	text, _ := json.Marshal(value) // the value came from JSON, so marshalling cannot fail
	return string(text)
}

func keysOfBoth[A, B any](a map[string]A, b map[string]B) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
