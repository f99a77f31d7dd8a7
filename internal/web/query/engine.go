package query

import (
	"github.com/goccy/go-json"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/search"
)

const (
	maxWindow   = 10_000 // the most hits that the engine returns for one search (index.max_result_window)
	decodedSize = 4      // bytes of memory budgeted for each byte of JSON in an engine request or response
)

// object is a JSON object in a request to the engine. A shopper's text goes only into values, never into keys.
type object = map[string]any

func term(field string, value any) object { return object{"term": object{field: value}} }

func terms(field string, values []string) object {
	return object{"terms": object{field: append([]string{}, values...)}} // the engine refuses null, so nil becomes []
}

// all builds a query that requires every condition. The conditions do not affect the score.
func all(conditions ...object) object { return object{"bool": object{"filter": conditions}} }

// anyOf builds a query that requires at least one condition. Its score is the sum of the matching conditions' scores.
func anyOf(conditions ...object) object {
	return object{"bool": object{"should": conditions, "minimum_should_match": 1}}
}

type question struct {
	search.Search
	use func(search.Result) error
}

func (sc *scope) question(kind event.Kind, body object, use func(search.Result) error) question {
	return question{search.Search{Alias: sc.service.alias(kind, sc.store), Body: body, Fragments: sc.contract.fragments}, use}
}

func (sc *scope) anyFamily(found *bool, conditions ...object) question {
	body := object{"query": sc.families(conditions...), "size": 0, "track_total_hits": 1}
	return sc.question(index.Product, body, func(result search.Result) error {
		*found = *found || result.Hits.Total.Value > 0
		return nil
	})
}

func into[T any](list *[]T) func(search.Result) error {
	return func(result search.Result) error {
		documents, err := sources[T](result)
		*list = append(*list, documents...)
		return err
	}
}

func sources[T any](result search.Result) ([]T, error) {
	documents := make([]T, len(result.Hits.Hits))
	for i, hit := range result.Hits.Hits {
		if err := json.Unmarshal(hit.Source, &documents[i]); err != nil {
			return nil, err
		}
	}
	return documents, nil
}

func aggregations(into any) func(search.Result) error {
	return func(result search.Result) error { return json.Unmarshal(result.Aggregations, into) }
}

type text struct {
	Raw  string `json:"raw"`
	Long string `json:"long"` // set only for a description
}

type addresses struct {
	Thumbnail string `json:"thumbnail"`
	Image     string `json:"image"`
	SEO       string `json:"seo"`
}

// SEO is the address of an entry's or a category's page.
type SEO struct {
	Href string `json:"href"`
}

func (a addresses) seo() *SEO {
	if a.SEO == "" {
		return nil
	}
	return &SEO{"/" + a.SEO}
}

// oneOrMany is a list of strings. In JSON, a list of one is written as a plain string.
type oneOrMany []string

func (o oneOrMany) MarshalJSON() ([]byte, error) {
	if len(o) == 1 {
		return json.Marshal(o[0])
	}
	return json.Marshal([]string(o))
}

func (o *oneOrMany) UnmarshalJSON(encoded []byte) error {
	if encoded[0] == '"' {
		*o = make(oneOrMany, 1)
		return json.Unmarshal(encoded, &(*o)[0])
	}
	return json.Unmarshal(encoded, (*[]string)(o))
}
