package index

import (
	"context"
	"strconv"
	"strings"

	"github.com/goccy/go-json"

	"tidelta/internal/event"
	"tidelta/internal/search"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

// naming has the fields by which a person finds the things of a type. The identifier has the leaves raw and normalized.
type naming struct{ id, identifier string }

type object = map[string]any

// MatchOf reads from a document what its thing is called.
func (t *Type) MatchOf(source []byte) shop.Match {
	text := func(path string) (text string) {
		value := json.RawMessage(source)
		for name := range strings.SplitSeq(path, ".") {
			var members map[string]json.RawMessage
			_ = json.Unmarshal(value, &members) // what is not an object has no members
			value = members[name]
		}
		_ = json.Unmarshal(value, &text) // and what is not a string is no name
		return text
	}
	id, _ := strconv.ParseInt(text(t.naming.id), 10, 64) // 0 in a document that is not ours
	return shop.Match{Kind: t.Kind, ID: id, Identifier: text(t.naming.identifier + ".raw"), Name: text("name.raw")}
}

// Called finds in the serving indexes the things whose identifier, name or id is a text, in any case. Products come before their items.
func Called(ctx context.Context, engine *search.Client, targets []state.Target, text string, limit int) ([]shop.Match, error) {
	return findNamed(ctx, engine, targets, "", limit, func(n naming) object {
		called := anyOf(term(n.identifier+".normalized", text), term("name.normalized", text), term(n.id, text))
		return object{"bool": object{"filter": called, "should": productsFirst()}}
	})
}

// Beginning finds those whose identifier, or a word of whose name, begins with a text. Products come before their items.
func Beginning(ctx context.Context, engine *search.Client, targets []state.Target, kind event.Kind, text string, limit int) ([]shop.Match, error) {
	return findNamed(ctx, engine, targets, kind, limit, func(n naming) object {
		return object{"bool": object{
			"must": object{"dis_max": object{"queries": []object{
				scored(100, term(n.identifier+".normalized", text)),
				scored(2, object{"prefix": object{n.identifier + ".normalized": text}}),
				scored(2, object{"prefix": object{"name.normalized": text}}),
				scored(1, object{"match_bool_prefix": object{"name.text": object{"query": text, "operator": "and"}}}),
			}}},
			"should": productsFirst(),
		}}
	})
}

// WithIDs finds those of a kind that have some ids. It finds none of a type that people do not look up.
func WithIDs(ctx context.Context, engine *search.Client, targets []state.Target, kind event.Kind, ids []int64) ([]shop.Match, error) {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = strconv.FormatInt(id, 10)
	}
	return findNamed(ctx, engine, targets, kind, len(ids), func(n naming) object { return object{"terms": object{n.id: texts}} })
}

func term(field, value string) object { return object{"term": object{field: value}} }

func scored(score int, filter object) object {
	return object{"constant_score": object{"filter": filter, "boost": score}}
}

func productsFirst() object {
	return scored(10, object{"bool": object{"must_not": object{"exists": object{"field": "relationship.product.id"}}}})
}

func anyOf(queries ...object) object { return object{"bool": object{"should": queries}} }

// findNamed returns up to limit things of each type, or only of one, and entries first.
func findNamed(ctx context.Context, engine *search.Client, targets []state.Target, only event.Kind, limit int, query func(naming) object) ([]shop.Match, error) {
	var types []*Type
	var searches []search.Search
	for i := range Types {
		t := Types[len(Types)-1-i]
		var indexes []string
		for _, target := range targets {
			if target.Kind == t.Kind && target.State == state.Serving {
				indexes = append(indexes, target.Name)
			}
		}
		if n := t.naming; n.id != "" && len(indexes) > 0 && (only == "" || only == t.Kind) {
			types, searches = append(types, t), append(searches, search.Search{Alias: strings.Join(indexes, ","), Body: object{
				"query": query(n), "size": limit, "collapse": object{"field": n.id}, "track_total_hits": false,
				"sort":    []any{"_score", n.identifier + ".raw", "id.store", "id.language"},
				"_source": []string{n.id, n.identifier + ".raw", "name.raw"},
			}})
		}
	}
	matches := []shop.Match{}
	if len(searches) == 0 {
		return matches, nil
	}
	results, err := engine.SearchAll(ctx, searches)
	for i, result := range results {
		for _, hit := range result.Hits.Hits {
			matches = append(matches, types[i].MatchOf(hit.Source))
		}
	}
	return matches, err
}
