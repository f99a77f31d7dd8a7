package rules_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/goccy/go-json"

	"tidelta/internal/event"
	"tidelta/internal/index"
)

// rule is one test case: an SQL edit to the sample shop, and the fields that the documents must then have.
type rule struct {
	name, edit string
	want       fields
}

// The fields type maps "<kind> <_id> <field>" to the expected JSON.
// If the field's path passes through an array, the rest of the path is read from each element.
type fields map[string]string

const absent = "null"

func checkRules(t *testing.T, options index.Options, rules []rule) {
	t.Parallel()
	s := openSample(t)
	s.options = options
	for _, rule := range rules {
		t.Run(rule.name, func(t *testing.T) {
			s.exec(t, "CALL restore();"+rule.edit)
			s.read(t, func(r reading) {
				for place, want := range rule.want {
					got, err := json.Marshal(map[string]any{"value": r.field(t, place)})
					must(t, err)
					requireEqual(t,
						map[string]map[string]any{"at": {place: map[string]any{"value": decode(t, []byte(want))}}},
						documents{"at": {place: got}})
				}
			})
		})
	}
}

// The field method builds a document, and returns the value at `place`, which has the form "<kind> <_id> <field>".
// The batch has only that one id, which proves that the builder reads any related entries by itself.
func (r reading) field(t *testing.T, place string) any {
	t.Helper()
	words := strings.Fields(place)
	kind, id := event.Kind(words[0]), words[1]
	store, source := idParts(id)
	if kind == index.Store {
		source = store
	}

	built := documents{}
	r.buildInto(built, kind, []int64{source})
	body := built[alias(kind, store)][id]
	switch {
	case body == nil && len(words) == 2:
		return nil
	case body == nil:
		t.Fatalf("there is no %s %s", kind, id)
	case len(words) == 2:
		return "a document"
	}
	return follow(decode(t, body), strings.Split(words[2], "."))
}

func idParts(id string) (first, last int64) {
	numbers := strings.Split(strings.ReplaceAll(strings.ReplaceAll(id, "-", " "), "  ", " -"), " ")
	first, _ = strconv.ParseInt(numbers[0], 10, 64)
	last, _ = strconv.ParseInt(numbers[len(numbers)-1], 10, 64)
	return first, last
}

func follow(value any, keys []string) any {
	if len(keys) == 0 {
		return value
	}
	switch value := value.(type) {
	case map[string]any:
		return follow(value[keys[0]], keys[1:])
	case []any:
		var members []any
		for _, member := range value {
			members = append(members, follow(member, keys))
		}
		return members
	}
	return nil
}
