package index

import (
	"context"
	"embed"
	"fmt"
	"slices"
	"strings"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/index/dependents"
	"tidelta/internal/index/extensions"
	"tidelta/internal/search"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
	"tidelta/sql/state"
	"tidelta/transforms"
)

// Types lists the index types, smallest first. Each is declared in a file named after it, such as product.go.
var Types = []*Type{&storeType, &catalogType, &synonymType, &locationType, &contractType, &attributeType, &categoryType, &urlType, &productType}

func init() {
	for _, t := range Types {
		for kind, steps := range t.Follows {
			Of(kind).Dependents = append(Of(kind).Dependents, steps...)
		}
	}
}

// Type declares an index type. Its mapping is mappings/<kind>.json, and its queries are in sql/shop/queries/<kind>.sql. There,
// the query "all" lists every id, even ids that have no document. The query "count" gives the total that a rebuild must reach.
type Type struct {
	Kind   event.Kind
	Noun   string // what messages call one id, such as "entry"; Kind is used if this is empty
	Format int    // the version of the documents and mapping; an index with an older format is rebuilt

	Shared  bool // all stores share one index
	Size    Size
	Braking Braking

	// Dependents has the rules for finding the documents to rebuild when an id of this type changes.
	Dependents []dependents.Step
	// Follows has the rules for finding this type's documents when an id of another type changes.
	// The init function appends these rules to the other type's Dependents.
	Follows map[event.Kind][]dependents.Step
	// Needs says what a batch must record before it sends documents: links, and the start and end times of offers or contracts.
	Needs          changes.Needs
	Hierarchy      bool // the ids have parents and children, and tidelta warns of cycles among them
	HasAttachments bool // the documents contain the text of attachments
	Stages         []Stage

	scope scope
	// The read function reads a batch's rows. It returns a function that builds the documents from those rows.
	read func(context.Context, request) (writeFunc, error)
	// tally counts a store's documents in one language, or in all languages if talliesAllLanguages is set.
	tally               func(context.Context, *sql.Snapshot, transforms.Store) (shop.Tally, error)
	talliesAllLanguages bool
	// fields, if set, lists the mapping's dynamic fields, such as one per attribute or currency.
	fields func(context.Context, *sql.Snapshot, transforms.Store) ([]search.Field, error)
	// If failsClosed is set, a document that cannot be rebuilt is deleted instead of kept.
	// Contracts need this, because an outdated contract could show forbidden entries.
	failsClosed bool
	hasTimes    bool   // the documents depend on the time zone of Commerce's timestamps
	naming      naming // empty if the ids cannot be looked up by name or identifier
	customKey   string // the name of the id column in custom queries; empty if the type allows no such queries
}

// SplitSteps divides t.Dependents in two. The steps in `near` find ids of type t whose own dependents need not be looked up.
// A consumer builds those ids at once. For the ids that the other steps find, the consumer publishes events.
func (t *Type) SplitSteps() (near, others []dependents.Step) {
	for _, step := range t.Dependents {
		if step.Kind == t.Kind && step.Action == event.Build && !step.Coalesced {
			near = append(near, step)
		} else {
			others = append(others, step)
		}
	}
	return near, others
}

type request struct {
	snap    *sql.Snapshot
	stores  []transforms.Store
	ids     []int64
	options Options
}

// writeFunc builds and yields a batch's documents for the writer's current store.
type writeFunc func(*writer) error

// Stage is a line of a rebuild's report. It groups the queries that do the work of one stage of HCL's Ingest pipeline.
type Stage struct {
	Name, Work string
	Queries    []string // prefixes of query names; a query belongs to the first stage that matches
}

// Size classifies a type by how many ids it can have.
type Size int

const (
	Small  Size = iota // one partition per topic, and one shard per index
	Medium             // TIDELTA_KAFKA_PARTITIONS partitions, and one shard
	Large              // TIDELTA_KAFKA_PARTITIONS partitions, and TIDELTA_SHARDS shards
)

// Braking is what the brake does with the documents of a type.
type Braking int

const (
	Unbraked Braking = iota // documents are written even while their store is held
	Withheld                // documents are withheld while their store is held
	Weighed                 // like Withheld; the brake also holds a store if too many of these would be hidden or lose prices
)

// Of returns the index type with the given kind, or nil if there is none.
func Of(kind event.Kind) *Type {
	for _, t := range Types {
		if t.Kind == kind {
			return t
		}
	}
	return nil
}

// Kinds lists the kinds of all index types.
func Kinds() (kinds []event.Kind) {
	for _, t := range Types {
		kinds = append(kinds, t.Kind)
	}
	return kinds
}

// Streams describes each type's Kafka topics.
func Streams() (streams []producer.Stream) {
	for _, t := range Types {
		streams = append(streams, producer.Stream{Kind: t.Kind, OnePartition: t.Size == Small})
	}
	return streams
}

// LoadExtensions reads a shop's extensions folder.
func LoadExtensions(folder string, timeLimit time.Duration) (extensions.Set, error) {
	keys := extensions.Keys{}
	for _, t := range Types {
		keys[t.Kind] = t.customKey
	}
	return extensions.Load(folder, keys, timeLimit)
}

// KeyOf identifies the alias that serves a store's documents of one kind.
func KeyOf(kind event.Kind, store int64) state.AliasKey {
	if Of(kind).Shared {
		store = 0
	}
	return state.AliasKey{Kind: kind, Store: store}
}

// IsAlias reports whether name is an alias that tidelta would use for some store and index type.
func IsAlias(env, name string) bool {
	var store int64
	_, _ = fmt.Sscanf(strings.TrimPrefix(name, env), ".%d.", &store) // store stays 0 for a shared index's alias, or any other name
	return slices.ContainsFunc(Types, func(t *Type) bool { return (t.Shared || store != 0) && name == KeyOf(t.Kind, store).Alias(env) })
}

//go:embed mappings
var mappingFiles embed.FS

// Definition is what the engine needs to make an index of the type.
func (t *Type) Definition() search.Definition {
	return search.Definition{Kind: t.Kind, Fields: search.ReadMapping[string](mappingFiles, string(t.Kind)), Sharded: t.Size == Large}
}
