package index

import (
	"fmt"
	"slices"

	"github.com/goccy/go-json"

	"tidelta/internal/event"
	"tidelta/internal/retry"
	"tidelta/sql"
	"tidelta/sql/state"
)

// Settings spells out the settings that shape the documents of a kind. An index that was built with
// others is rebuilt.
func (b *Builder) Settings(kind event.Kind) string {
	settings := struct {
		Options
		Extensions string `json:"extensions,omitempty"`
	}{Options{NoFallback: b.options.NoFallback}, b.options.Extensions.Fingerprint(kind)}
	t := Of(kind)
	if t.hasTimes || len(b.options.Extensions.Queries[kind]) > 0 {
		settings.TimeZone = sql.ZoneName(b.options.TimeZone)
	}
	if t.Shared {
		settings.Stores = slices.Compact(slices.Sorted(slices.Values(b.options.Stores)))
	}
	if t.HasAttachments {
		settings.AttachmentUsages = slices.Compact(slices.Sorted(slices.Values(b.options.AttachmentUsages)))
	}
	text, _ := json.Marshal(settings) // plain values always encode
	return string(text)
}

// Outdated says why an index does not hold what this builder makes, or returns "".
func (b *Builder) Outdated(t state.Target) string {
	switch {
	case t.StaleSince != nil:
		return t.StaleReason
	case t.Format < Of(t.Kind).Format:
		return "this tidelta has a newer document format"
	case t.Settings != b.Settings(t.Kind):
		return fmt.Sprintf("it was built with the settings %s, not %s", t.Settings, b.Settings(t.Kind))
	}
	return ""
}

// CheckSettings refuses to fill an index for an instance with other settings. Nothing would rebuild
// it afterwards, as happens to a serving one.
func (b *Builder) CheckSettings(t state.Target) error {
	if t.State == state.Incoming && t.Settings != b.Settings(t.Kind) {
		return fmt.Errorf("the index %s is being built with the settings %s, and this instance has %s: give every instance the same", t.Name, t.Settings, b.Settings(t.Kind))
	}
	return nil
}

// CheckFormat refuses an index that a newer tidelta made, since our documents would spoil it.
func CheckFormat(t state.Target) error {
	switch known := Of(t.Kind); {
	case known == nil:
		return retry.Fatal(fmt.Errorf("the index %s is of a type that this binary lacks: upgrade this instance", t.Name))
	case t.Format > known.Format:
		return retry.Fatal(fmt.Errorf("the index %s has document format %d and this binary has %d: upgrade this instance", t.Name, t.Format, known.Format))
	}
	return nil
}
