package pushed

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// An object reads the fields of a JSON object one by one. Unlike decoding into structs, this lets an error say which array
// element is invalid. After the first error, all fields are treated as missing.
type object struct {
	path   string
	fields map[string]json.RawMessage
	asked  []string
	fault  *error
}

func (o *object) fail(name, format string, args ...any) {
	if *o.fault == nil {
		*o.fault = invalid(o.path+"/"+name, format, args...)
	}
}

func (o *object) field(name string) json.RawMessage {
	o.asked = append(o.asked, name)
	if value := o.fields[name]; *o.fault == nil && string(value) != "null" {
		return value
	}
	return nil
}

func (o *object) text(name string, limit int) (text string) {
	value := o.field(name)
	switch {
	case value == nil:
	case json.Unmarshal(value, &text) != nil:
		o.fail(name, "must be a string, not %.40s", value)
	case strings.ContainsRune(text, 0):
		o.fail(name, "holds a NUL character, which the database cannot store")
	case utf8.RuneCountInString(text) > limit:
		o.fail(name, "is over the limit of %d characters", limit)
	}
	return text
}

func (o *object) boolean(name string) (is bool) {
	if value := o.field(name); value != nil && json.Unmarshal(value, &is) != nil {
		o.fail(name, "must be true or false, not %.40s", value)
	}
	return is
}

// An id may be a number or a string, because many JSON libraries round numbers above 2^53.
func (o *object) id(name string) *int64 {
	value := o.field(name)
	if value == nil {
		return nil
	}
	id, err := strconv.ParseInt(strings.Trim(string(value), `"`), 10, 64)
	if err != nil {
		o.fail(name, "must be a whole number of 64 bits, in digits, not %.40s", value)
	}
	return &id
}

func (o *object) sequence(name string) float64 {
	value := o.field(name)
	if value == nil {
		return 0
	}
	var number json.Number
	err := json.Unmarshal(value, &number)
	sequence, _ := number.Float64() // infinite if the number is out of range
	if err != nil || math.Abs(sequence) > math.MaxFloat32 {
		o.fail(name, "must be a number that a float can hold, not %.40s", value)
	}
	return sequence
}

func eachObject[T any](path string, value json.RawMessage, limit int, fault *error, read func(*object) T) (all []T) {
	readOne := func(path string, value json.RawMessage) {
		o := &object{path: path, fault: fault}
		if json.Unmarshal(value, &o.fields) != nil || o.fields == nil {
			*fault = invalid(path, "must be an object, not %.40s", value)
			return
		}
		all = append(all, read(o))
		for _, name := range slices.Sorted(maps.Keys(o.fields)) {
			if !slices.Contains(o.asked, name) {
				o.fail(fmt.Sprintf("%.40s", name), "is not one of the fields %s", strings.Join(o.asked, ", "))
				return
			}
		}
	}
	if value == nil {
		return nil
	}
	if value[0] != '[' {
		readOne(path, value)
		return all
	}
	elements := json.NewDecoder(bytes.NewReader(value))
	_, _ = elements.Token() // skips the bracket; wholeJSON has checked the syntax
	for i := 0; elements.More() && *fault == nil; i++ {
		if i == limit {
			*fault = &Error{http.StatusRequestEntityTooLarge, path, fmt.Sprintf("has more than the limit of %d elements", limit)}
			break
		}
		var element json.RawMessage
		_ = elements.Decode(&element)
		readOne(fmt.Sprintf("%s/%d", path, i), element)
	}
	return all
}

// wholeJSON checks that a body is one valid JSON value, and strips any byte order mark.
func wholeJSON(body []byte) (json.RawMessage, error) {
	body, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), body)
	if err != nil || !utf8.Valid(body) {
		return nil, invalid("", "is not UTF-8")
	}
	// Decoding into a RawMessage would not check the syntax of nested values.
	err = json.Unmarshal(body, new(any))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, invalid("", "is not JSON: line %d: %v", 1+bytes.Count(body[:min(int(syntax.Offset), len(body))], []byte("\n")), err)
	}
	if err != nil {
		return nil, invalid("", "is not JSON: %v", err)
	}
	return bytes.TrimSpace(body), nil
}
