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
	// maxBytes limits an encoded event to half of Kafka's 1 MB limit.
	// The margin lets follow-up events fit in Kafka too: they copy this event's list of visited categories (Event.Trail).
	maxBytes = 512 << 10
	// maxNameBytes limits the names in an event, such as those of its cause, table and run. Real names are far shorter.
	maxNameBytes = 256
)

// NewerFormatError means that a record's format version is higher than this binary's Format.
// To learn whether a newer tidelta really wrote the record, callers use state.RefuseNewerEvent.
type NewerFormatError struct{ Format int }

func (e *NewerFormatError) Error() string {
	return fmt.Sprintf("it declares the format %d, and this binary reads up to %d", e.Format, Format)
}

// Decode parses a Kafka record's value as an event. Any program may have written the record, so Decode also refuses an event
// that a consumer could not process, store or publish again.
func Decode(value []byte) (e Event, err error) {
	defer func() {
		if crash := recover(); crash != nil { // the JSON library panics on some malformed text
			err = fmt.Errorf("it is not JSON: %v", crash)
		}
		if err != nil {
			e, err = Event{}, fmt.Errorf("not a tidelta event: %w", err)
		}
	}()
	// Decode the version first, on its own, because a newer format may have changed the types of the other fields.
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

// unstorable matches control characters, and bytes that are not valid UTF-8.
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
	// Check that the times can be encoded again. Go parses some times that it refuses to format, such as a zone offset of 24 hours.
	_, err := Event{TakenAt: e.TakenAt, Journey: e.Journey}.Encode()
	return err
}
