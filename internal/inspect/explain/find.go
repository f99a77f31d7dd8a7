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

// MaxText is in bytes. The longest name, a category's, has 254 characters.
const MaxText = 2000

const maxFound, maxSuggestions = 20, 8

// find returns the things that have text as their part number, identifier, id or name. The console repeats
// a look-up every few seconds, so the tables of names are read through only in a small shop.
func (e *explainer) find(ctx context.Context, text string) ([]state.Thing, error) {
	things, err := history.FindExactly(ctx, e.DB, text)
	if text = strings.TrimSpace(text); err != nil || len(things) > 0 || !history.CanBeName(text) {
		return things, err
	}
	small, err := shop.HasFewNames(ctx, e.DB)
	if small {
		things, err = state.ThingsCalled(ctx, e.DB, text, maxFound)
	}
	if err != nil || len(things) > 0 {
		return things, err
	}
	// Search also knows the name of what has just been deleted or renamed.
	if things, err = e.findInSearch(ctx, text); err != nil || len(things) > 0 || small {
		return things, err
	}
	if things, err = state.ThingsIdentified(ctx, e.DB, text, maxFound); len(things) == 0 {
		e.Reasons = append(e.Reasons, reason(NamesNotRead, "in a shop this large, names are looked for only in search: to find what is not there, give its part number or id"))
	}
	return things, err
}

func (e *explainer) findInSearch(ctx context.Context, text string) (things []state.Thing, err error) {
	targets, err := state.Targets(ctx, e.DB)
	if err != nil {
		return nil, err
	}
	e.askEngine(ctx, func(ctx context.Context) error {
		matches, err := index.Called(ctx, e.Engine, targets, text, maxFound)
		for _, m := range matches {
			things = append(things, state.Thing{Kind: m.Kind, ID: m.ID, Name: m.Identifier})
		}
		return err
	})
	return things, nil
}

// Suggest completes what a person is typing, to things of one kind or, if kind is empty, of any. Suggestions
// come from search. If it has none, a small shop's tables are read through for what is not indexed.
func Suggest(ctx context.Context, from Sources, text string, kind event.Kind) ([]shop.Match, error) {
	if text = strings.TrimSpace(text); !history.CanBeName(text) {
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
