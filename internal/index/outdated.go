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

// recipe is the settings that an index was built with, as stored in state.Target.Settings.
type recipe struct {
	Options
	Extensions string `json:"extensions,omitempty"`
}

func readRecipe(settings string) (r recipe) {
	_ = json.Unmarshal([]byte(settings), &r) // settings is not JSON if another indexer built the index; r then stays empty
	return r
}

func settingsDiff(theirs, ours string) string {
	a, b := readRecipe(theirs), readRecipe(ours)
	var differences []string
	compare := func(name string, theirs, ours any) {
		if was, is := strings.Trim(fmt.Sprint(theirs), "[]"), strings.Trim(fmt.Sprint(ours), "[]"); was != is {
			differences = append(differences, fmt.Sprintf("%s was %s, not %s", name, cmp.Or(was, "unset"), cmp.Or(is, "unset")))
		}
	}
	compare("TIDELTA_STORES", a.Stores, b.Stores)
	compare("TIDELTA_LANGUAGE_FALLBACK", !a.NoFallback, !b.NoFallback)
	compare("TIDELTA_DATABASE_TIMEZONE", a.TimeZone, b.TimeZone)
	compare("TIDELTA_ATTACHMENT_USAGES", a.AttachmentUsages, b.AttachmentUsages)
	if a.Extensions != b.Extensions {
		differences = append(differences, "the files in TIDELTA_EXTENSIONS differ")
	}
	return cmp.Or(strings.Join(differences, "; "), "those of another version")
}

// RecordedStores returns the stores that the indexes were built for. It ignores TIDELTA_STORES, which a one-off command may lack.
func RecordedStores(ctx context.Context, snap *sql.Snapshot, targets []state.Target) ([]transforms.Store, error) {
	var options Options
	// In targets, an index that is being built comes before the serving one. So the first match has the newest settings.
	if at := slices.IndexFunc(targets, func(t state.Target) bool {
		return t.Shared() && (t.State == state.Incoming || t.State == state.Serving)
	}); at >= 0 {
		options.Stores = readRecipe(targets[at].Settings).Stores
	}
	return New(options).Stores(ctx, snap)
}

// Settings returns, as JSON, the settings that affect a kind's documents. An index that was built with other settings is rebuilt.
func (b *Builder) Settings(kind event.Kind) string {
	settings := recipe{Options{NoFallback: b.options.NoFallback}, b.options.Extensions.Fingerprint(kind)}
	t := Of(kind)
	if t.hasTimes || len(b.options.Extensions.Queries[kind]) > 0 {
		settings.TimeZone = sql.ZoneName(b.options.TimeZone)
	}
	if t.Shared {
		settings.Stores = sortedSet(b.options.Stores)
	}
	if t.HasAttachments {
		settings.AttachmentUsages = sortedSet(b.options.AttachmentUsages)
	}
	text, _ := json.Marshal(settings) // plain values always encode
	return string(text)
}

// Outdated says why an index needs a rebuild, or returns "".
func (b *Builder) Outdated(t state.Target) string {
	switch {
	case t.StaleSince != nil:
		return t.StaleReason
	case t.Format < Of(t.Kind).Format:
		return "this tidelta has a newer document format"
	case t.Settings != b.Settings(t.Kind):
		return "it was built with other settings: " + settingsDiff(t.Settings, b.Settings(t.Kind))
	}
	return ""
}

// CheckSettings fails if an index is being built with settings that differ from this instance's. This instance would write
// mismatched documents to that index, and nothing would later mark the index as needing a rebuild.
func (b *Builder) CheckSettings(t state.Target) error {
	if t.State == state.Incoming && t.Settings != b.Settings(t.Kind) {
		return fmt.Errorf("the index %s is being built with other settings than this instance has (%s): give every instance the same", t.Name, settingsDiff(t.Settings, b.Settings(t.Kind)))
	}
	return nil
}

// CheckFormat fails if a newer tidelta made the index, because this binary would write an older format.
func CheckFormat(t state.Target) error {
	switch known := Of(t.Kind); {
	case known == nil:
		return retry.Fatal(fmt.Errorf("the index %s is of a type that this binary lacks: upgrade this instance", t.Name))
	case t.Format > known.Format:
		return retry.Fatal(fmt.Errorf("the index %s has document format %d and this binary has %d: upgrade this instance", t.Name, t.Format, known.Format))
	}
	return nil
}
