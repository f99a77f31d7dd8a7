package explain

import (
	"context"
	"strings"
	"unicode/utf8"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/telemetry/history"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

// MaxText is in bytes. The longest name, a category's, has 254 characters.
const MaxText = 2000

const maxSuggestions = 8

// find asks the database, and then search, which still knows what has just been deleted or renamed.
func (e *explainer) find(ctx context.Context, text string) ([]state.Thing, error) {
	things, err := history.Find(ctx, e.DB, text)
	if err != nil || len(things) > 0 || !isText(text) {
		return things, err
	}
	targets, err := state.Targets(ctx, e.DB)
	if err != nil {
		return nil, err
	}
	e.askEngine(ctx, func(ctx context.Context) error {
		matches, err := index.Called(ctx, e.Engine, targets, strings.TrimSpace(text), maxExplained)
		for _, m := range matches {
			things = append(things, state.Thing{Kind: m.Kind, ID: m.ID, Name: m.Identifier})
		}
		return err
	})
	return things, nil
}

// isText reports whether a text column could hold it.
func isText(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }

// Suggest completes what a person is typing, to things of a kind or of any if that is empty. It reads
// through the shop's tables only if search has no suggestion, as for an entry that is not indexed.
func Suggest(ctx context.Context, from Sources, text string, kind event.Kind) ([]shop.Match, error) {
	if text = strings.TrimSpace(text); text == "" || !isText(text) {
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
	return shop.Containing(ctx, from.DB, kind, text, maxSuggestions)
}
