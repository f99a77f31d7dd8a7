package index

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-json"

	"tidelta/internal/event"
	"tidelta/internal/search"
	"tidelta/sql/shop"
	"tidelta/sql/state"
	"tidelta/transforms"
)

// A naming says where a document has its id and its identifier, as dotted field names.
type naming struct{ id, identifier string }

type object = map[string]any

// These scores rank matches: an exact identifier first, then products before items, then a first word before a later word.
const (
	exactScore   = 100
	productScore = 10
	prefixScore  = 2
	wordScore    = 1
)

// MatchOf reads the id, identifier and name from a document.
func (t *Type) MatchOf(source []byte) shop.Match {
	text := func(path string) (text string) {
		value := json.RawMessage(source)
		for name := range strings.SplitSeq(path, ".") {
			var members map[string]json.RawMessage
			_ = json.Unmarshal(value, &members) // on an error, members stays empty
			value = members[name]
		}
		_ = json.Unmarshal(value, &text) // on an error, text stays empty
		return text
	}
	id, _ := strconv.ParseInt(text(t.naming.id), 10, 64) // id is 0 if another indexer wrote the document
	return shop.Match{Kind: t.Kind, ID: id, Identifier: text(t.naming.identifier + ".raw"), Name: text("name.raw")}
}

// Called finds the entries and categories whose identifier, name or id equals text, ignoring case. Products come before items.
func Called(ctx context.Context, engine *search.Client, targets []state.Target, text string, limit int) ([]shop.Match, error) {
	return findNamed(ctx, engine, targets, "", limit, func(n naming) object {
		called := object{"should": []object{term(n.identifier+".normalized", text), term("name.normalized", text), term(n.id, text)}}
		return object{"bool": object{"filter": object{"bool": called}, "should": productsFirst()}}
	})
}

// Beginning finds entries or categories by a prefix of their identifier or of any word in their name. Products come first.
func Beginning(ctx context.Context, engine *search.Client, targets []state.Target, kind event.Kind, text string, limit int) ([]shop.Match, error) {
	return findNamed(ctx, engine, targets, kind, limit, func(n naming) object {
		return object{"bool": object{
			"must": object{"dis_max": object{"queries": []object{
				scored(exactScore, term(n.identifier+".normalized", text)),
				scored(prefixScore, object{"prefix": object{n.identifier + ".normalized": text}}),
				scored(prefixScore, object{"prefix": object{"name.normalized": text}}),
				scored(wordScore, object{"match_bool_prefix": object{"name.text": object{"query": text, "operator": "and"}}}),
			}}},
			"should": productsFirst(),
		}}
	})
}

// WithIDs looks up entries or categories by id in the serving indexes.
func WithIDs(ctx context.Context, engine *search.Client, targets []state.Target, kind event.Kind, ids []int64) ([]shop.Match, error) {
	texts := transforms.FormatIDs(ids)
	return findNamed(ctx, engine, targets, kind, len(ids), func(n naming) object { return object{"terms": object{n.id: texts}} })
}

func term(field, value string) object { return object{"term": object{field: value}} }

func scored(score int, filter object) object {
	return object{"constant_score": object{"filter": filter, "boost": score}}
}

func productsFirst() object {
	return scored(productScore, object{"bool": object{"must_not": object{"exists": object{"field": "relationship.product.id"}}}})
}

// findNamed returns up to limit entries, then up to limit categories, from the serving indexes. An empty `only` means both kinds.
func findNamed(ctx context.Context, engine *search.Client, targets []state.Target, only event.Kind, limit int, query func(naming) object) ([]shop.Match, error) {
	var types []*Type
	var searches []search.Search
	for _, t := range slices.Backward(Types) {
		var indexes []string
		for _, target := range targets {
			if target.Kind == t.Kind && target.State == state.Serving {
				indexes = append(indexes, target.Name)
			}
		}
		if n := t.naming; n.id != "" && len(indexes) > 0 && (only == "" || only == t.Kind) {
			types = append(types, t)
			searches = append(searches, search.Search{Alias: strings.Join(indexes, ","), Body: object{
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
