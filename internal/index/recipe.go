package index

import (
	"encoding/json"
	"fmt"
	"slices"

	"tidelta/internal/event"
	"tidelta/internal/retry"
	"tidelta/sql"
)

// Recipe spells out the settings that shape the documents of a kind. An index that was built to
// another recipe is rebuilt.
func (b *Builder) Recipe(kind event.Kind) string {
	recipe := struct {
		Options
		Extensions string `json:"extensions,omitempty"`
	}{Options{NoFallback: b.options.NoFallback}, b.options.Extensions.Fingerprint(kind)}
	if len(b.options.Extensions.Queries[kind]) > 0 {
		recipe.TimeZone = b.options.TimeZone
	}
	switch kind {
	case event.Store:
		recipe.Stores = slices.Compact(slices.Sorted(slices.Values(b.options.Stores)))
	case event.Product:
		recipe.TimeZone = b.options.TimeZone
		recipe.AttachmentUsages = slices.Compact(slices.Sorted(slices.Values(b.options.AttachmentUsages)))
	}
	text, _ := json.Marshal(recipe) // plain values always encode
	return string(text)
}

// Outdated says why an index does not hold what this builder makes, or returns "".
func (b *Builder) Outdated(t sql.Target) string {
	switch {
	case t.StaleSince != nil:
		return t.StaleReason
	case t.Format < Format:
		return "this tidelta has a newer document format"
	case t.Recipe != b.Recipe(t.Kind):
		return fmt.Sprintf("it was built with the settings %s, not %s", t.Recipe, b.Recipe(t.Kind))
	}
	return ""
}

// CheckRecipe refuses to fill an index for an instance with other settings. Nothing would rebuild
// it afterwards, as happens to a serving one.
func (b *Builder) CheckRecipe(t sql.Target) error {
	if t.State == sql.Incoming && t.Recipe != b.Recipe(t.Kind) {
		return fmt.Errorf("the index %s is being built with the settings %s, and this instance has %s: give every instance the same", t.Name, t.Recipe, b.Recipe(t.Kind))
	}
	return nil
}

// CheckFormat refuses an index that a newer tidelta made, since our documents would spoil it.
func CheckFormat(t sql.Target) error {
	if t.Format > Format {
		return retry.Fatal(fmt.Errorf("the index %s has document format %d and this binary has %d: upgrade this instance", t.Name, t.Format, Format))
	}
	return nil
}
