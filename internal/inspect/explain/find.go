package explain

import (
	"context"
	"strings"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/telemetry/history"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

// MaxText is the longest text to look up, in bytes. It is enough for a name of 254 characters in any alphabet.
const MaxText = 2000

const maxSuggestions = 8 // as many as fit under the console's search box

// The find method looks up text as an id, a part number or a name. It scans the database for names only if the shop is small,
// because the console repeats the look-up every few seconds.
func (e *explainer) find(ctx context.Context, text string) ([]state.Thing, error) {
	things, err := history.FindExactly(ctx, e.DB, text)
	text = strings.TrimSpace(text)
	if err != nil || len(things) > 0 || !history.CanBeName(text) {
		return things, err
	}
	small, err := shop.HasFewNames(ctx, e.DB)
	if small {
		things, err = state.ThingsCalled(ctx, e.DB, text, history.MaxFound)
	}
	if err != nil || len(things) > 0 {
		return things, err
	}
	// Try the search index too. It still has the old name of an entry that was deleted or renamed a moment ago.
	things, err = e.findInSearch(ctx, text)
	if err != nil || len(things) > 0 || small {
		return things, err
	}
	things, err = state.ThingsIdentified(ctx, e.DB, text, history.MaxFound)
	if len(things) == 0 {
		e.Reasons.add(NamesNotRead, "in a shop this large, names are looked for only in search: to find what is not there, give its part number or id")
	}
	return things, err
}

func (e *explainer) findInSearch(ctx context.Context, text string) (things []state.Thing, err error) {
	targets, err := state.Targets(ctx, e.DB)
	if err != nil {
		return nil, err
	}
	e.askEngine(ctx, func(ctx context.Context) error {
		matches, err := index.Called(ctx, e.Engine, targets, text, history.MaxFound)
		for _, m := range matches {
			things = append(things, state.Thing{Kind: m.Kind, ID: m.ID, Name: m.Identifier})
		}
		return err
	})
	return things, nil
}

// Suggest autocompletes text from the search indexes. If that finds nothing and the shop is small, it searches the database.
// An empty kind means both entries and categories.
func Suggest(ctx context.Context, from Sources, text string, kind event.Kind) ([]shop.Match, error) {
	text = strings.TrimSpace(text)
	if !history.CanBeName(text) {
		return []shop.Match{}, nil
	}
	targets, err := state.Targets(ctx, from.DB)
	if err != nil {
		return nil, err
	}
	asking, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	if matches, err := index.Beginning(asking, from.Engine, targets, kind, text, maxSuggestions); err == nil && len(matches) > 0 {
		return matches, nil
	}
	if small, err := shop.HasFewNames(ctx, from.DB); !small {
		return []shop.Match{}, err
	}
	return shop.Containing(ctx, from.DB, kind, text, maxSuggestions)
}
