package query

import (
	"github.com/goccy/go-json"

	"tidelta/internal/event"
	"tidelta/internal/search"
)

const (
	// maxWindow is the most hits that the engine gives one search.
	maxWindow = 10_000
	// decodedSize is the memory that a byte of JSON takes on its way to or from the engine, and once it is decoded.
	decodedSize = 4
)

// object is a part of a request to the engine. A shopper's text only ever goes into its values.
type object = map[string]any

func term(field string, value any) object { return object{"term": object{field: value}} }

func terms(field string, values []string) object {
	return object{"terms": object{field: append([]string{}, values...)}} // an empty list, and never null
}

// all combines conditions without scoring them. anyOf adds up the scores of those that are met.
func all(conditions ...object) object { return object{"bool": object{"filter": conditions}} }

func anyOf(conditions ...object) object {
	return object{"bool": object{"should": conditions, "minimum_should_match": 1}}
}

// question is a search, and what to do with its result.
type question struct {
	search.Search
	take func(search.Result) error
}

func (sc *scope) question(kind event.Kind, body object, use func(search.Result) error) question {
	return question{search.Search{Alias: sc.service.alias(kind, sc.store), Body: body, Fragments: sc.terms.fragments}, use}
}

// into takes a result by appending its documents to a list.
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

// aggregations takes a result by decoding its aggregations.
func aggregations(into any) func(search.Result) error {
	return func(result search.Result) error { return json.Unmarshal(result.Aggregations, into) }
}

// text is a document's value that has several leaves.
type text struct {
	Raw  string `json:"raw"`
	Long string `json:"long"`
}

type addresses struct {
	Thumbnail string `json:"thumbnail"`
	Image     string `json:"image"`
	SEO       string `json:"seo"`
}

// SEO is where a thing's page is.
type SEO struct {
	Href string `json:"href"`
}

func (a addresses) seo() *SEO {
	if a.SEO == "" {
		return nil
	}
	return &SEO{"/" + a.SEO}
}

// oneOrMany is a list that is written as a string if it has one member.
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
