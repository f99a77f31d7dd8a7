package index

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"tidelta/internal/event"
	"tidelta/internal/retry"
	"tidelta/sql"
	"tidelta/sql/state"
	"tidelta/transforms"
)

// recipe is what a target records of the settings.
type recipe struct {
	Options
	Extensions string `json:"extensions,omitempty"`
}

func readRecipe(settings string) (r recipe) {
	_ = json.Unmarshal([]byte(settings), &r) // another indexer's index has none
	return r
}

// settingsApart names the settings in which two recipes differ.
func settingsApart(theirs, ours string) string {
	a, b := readRecipe(theirs), readRecipe(ours)
	var apart []string
	compare := func(name string, theirs, ours any) {
		if was, is := strings.Trim(fmt.Sprint(theirs), "[]"), strings.Trim(fmt.Sprint(ours), "[]"); was != is {
			apart = append(apart, fmt.Sprintf("%s was %s, not %s", name, cmp.Or(was, "unset"), cmp.Or(is, "unset")))
		}
	}
	compare("TIDELTA_STORES", a.Stores, b.Stores)
	compare("TIDELTA_LANGUAGE_FALLBACK", !a.NoFallback, !b.NoFallback)
	compare("TIDELTA_DATABASE_TIMEZONE", a.TimeZone, b.TimeZone)
	compare("TIDELTA_ATTACHMENT_USAGES", a.AttachmentUsages, b.AttachmentUsages)
	if a.Extensions != b.Extensions {
		apart = append(apart, "the files in TIDELTA_EXTENSIONS differ")
	}
	return cmp.Or(strings.Join(apart, "; "), "those of another version")
}

// RecordedStores returns the stores that an installation indexes, by the settings on record and not by
// the caller's, which may be a command that was given none.
func RecordedStores(ctx context.Context, snap *sql.Snapshot, targets []state.Target) ([]transforms.Store, error) {
	var options Options
	// Incoming targets come first, and have the newer settings.
	if at := slices.IndexFunc(targets, func(t state.Target) bool {
		return t.Shared() && (t.State == state.Incoming || t.State == state.Serving)
	}); at >= 0 {
		options.Stores = readRecipe(targets[at].Settings).Stores
	}
	return New(options).Stores(ctx, snap)
}

// Settings spells out the settings that shape the documents of a kind. An index that was built with
// others is rebuilt.
func (b *Builder) Settings(kind event.Kind) string {
	settings := recipe{Options{NoFallback: b.options.NoFallback}, b.options.Extensions.Fingerprint(kind)}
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
		return "it was built with other settings: " + settingsApart(t.Settings, b.Settings(t.Kind))
	}
	return ""
}

// CheckSettings refuses to fill an index for an instance with other settings. Nothing would rebuild
// it afterwards, as happens to a serving one.
func (b *Builder) CheckSettings(t state.Target) error {
	if t.State == state.Incoming && t.Settings != b.Settings(t.Kind) {
		return fmt.Errorf("the index %s is being built with other settings than this instance has (%s): give every instance the same", t.Name, settingsApart(t.Settings, b.Settings(t.Kind)))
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
