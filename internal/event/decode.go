package event

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/goccy/go-json"
)

const (
	// maxBytes bounds an event, because the events that it causes inherit its Trail and must fit Kafka's limit of 1 MB.
	maxBytes = 512 << 10
	// maxNameBytes is far above the length of any real cause, table or run.
	maxNameBytes = 256
)

// NewerFormatError means that a record declares a format above Format. The database knows whether such a tidelta has run.
type NewerFormatError struct{ Format int }

func (e *NewerFormatError) Error() string {
	return fmt.Sprintf("it declares the format %d, and this binary reads up to %d", e.Format, Format)
}

// Decode reads a record's value, which anyone may have written. It refuses what a consumer could not process, store or forward.
func Decode(value []byte) (e Event, err error) {
	defer func() {
		if crash := recover(); crash != nil { // the JSON library panics on some malformed text
			err = fmt.Errorf("it is not JSON: %v", crash)
		}
		if err != nil {
			e, err = Event{}, fmt.Errorf("not a tidelta event: %w", err)
		}
	}()
	// The version is read alone, because a newer format may give the other fields new types.
	var version struct {
		Format int `json:"tidelta"`
	}
	err = json.Unmarshal(value, &version)
	switch {
	case err != nil:
		return e, err
	case version.Format > Format:
		return e, &NewerFormatError{version.Format}
	case version.Format < 1:
		return e, errors.New("it has no format version")
	case len(value) > maxBytes:
		return e, fmt.Errorf("it has %d bytes", len(value))
	}
	if err := json.Unmarshal(value, &e); err != nil {
		return e, err
	}
	return e, e.check()
}

// unstorable finds control characters and invalid UTF-8.
var unstorable = regexp.MustCompile(`[\p{Cc}\x{FFFD}]`)

func isBadName(name string) bool { return len(name) > maxNameBytes || unstorable.MatchString(name) }

func (e Event) check() error {
	journey := cmp.Or(e.Journey, &Journey{})
	names := []string{string(e.Kind), string(e.Cause), e.Changed, e.Run, string(journey.Kind), string(journey.Basis)}
	switch {
	case len(e.IDs) == 0 || len(e.IDs) > PageSize || journey.Count < 0 || journey.Count > PageSize:
		return fmt.Errorf("an event names from 1 to %d ids", PageSize)
	case !slices.Contains([]Action{Update, Delete, Next, Build}, e.Action):
		return errors.New("it has no known action")
	case slices.ContainsFunc(names, isBadName):
		return errors.New("one of its names is too long, or is not plain text")
	}
	// Go reads some times that it refuses to write, such as those with an offset of 24 hours.
	_, err := Event{TakenAt: e.TakenAt, Journey: e.Journey}.Encode()
	return err
}
