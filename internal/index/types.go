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

// Types lists the index types, smallest first. Each is declared in the file of its name.
var Types = []*Type{&storeType, &catalogType, &synonymType, &locationType, &contractType, &attributeType, &categoryType, &urlType, &productType}

func init() {
	for _, t := range Types {
		for kind, steps := range t.Follows {
			Of(kind).Dependents = append(Of(kind).Dependents, steps...)
		}
	}
}

// Type declares an index type. Its mapping is mappings/<kind>.json. In sql/shop/queries/<kind>.sql, the query "all" lists
// every id, with or without a document, and "count" gives the total that a rebuild checks itself against.
type Type struct {
	Kind event.Kind
	Noun string // the word for one id in messages, if that is not Kind
	// Format is the version of the documents and mapping. An index with an older format is rebuilt.
	Format int

	// Shared is set if all stores share one index.
	Shared  bool
	Size    Size
	Braking Braking

	// Dependents are the steps that find the other documents to rebuild when an id of this type changes.
	Dependents []dependents.Step
	// Follows has the steps that lead from changes of other types to this type. init adds them to those types' Dependents.
	Follows map[event.Kind][]dependents.Step
	// Needs finds what to record before documents are sent: links between ids, and alarms for future start and end times.
	Needs changes.Needs
	// Hierarchy is set if the ids form a hierarchy, whose cycles are reported.
	Hierarchy bool
	// HasAttachments is set if the documents contain the text of attachments.
	HasAttachments bool
	// Stages are the type's lines in a run's report.
	Stages []Stage

	scope scope
	// read reads a batch's rows, and returns the function that builds documents from them.
	read func(context.Context, request) (writeFunc, error)
	// tally counts a store's documents in one language, or in all languages if talliesAllLanguages is set.
	tally               func(context.Context, *sql.Snapshot, transforms.Store) (shop.Tally, error)
	talliesAllLanguages bool
	// fields lists the mapping's fields that are named after ids. It is nil if the type has none.
	fields func(context.Context, *sql.Snapshot, transforms.Store) ([]search.Field, error)
	// failsClosed is set if a document that cannot be built is deleted, because an outdated one could show too much.
	failsClosed bool
	// hasTimes is set if the documents depend on the zone of the Commerce timestamps.
	hasTimes bool
	// naming is set if the type can be searched by name.
	naming naming
	// customKey is the id column for custom queries. It is empty if the type takes no custom fields.
	customKey string
}

// SplitSteps splits Dependents. Near steps find ids of the same type, whose own dependents are not followed, so a consumer can
// build those ids at once instead of publishing them.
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

// request is what a Type reads a batch from.
type request struct {
	snap    *sql.Snapshot
	stores  []transforms.Store
	ids     []int64
	options Options
}

// writeFunc builds and yields a batch's documents for the writer's current store.
type writeFunc func(*writer) error

// Stage is a step of HCL's Ingest pipeline, with the queries that do the same work in tidelta.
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
	Weighed                 // like Withheld, and harm to these documents decides whether a store is held
)

// Of returns the type of a kind, or nil if there is none.
func Of(kind event.Kind) *Type {
	for _, t := range Types {
		if t.Kind == kind {
			return t
		}
	}
	return nil
}

// Kinds lists the kind of each of Types.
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

// KeyOf returns the key of the alias for a store's documents of a kind.
func KeyOf(kind event.Kind, store int64) state.AliasKey {
	if Of(kind).Shared {
		store = 0
	}
	return state.AliasKey{Kind: kind, Store: store}
}

// IsAlias reports whether a name is the alias of some store and type.
func IsAlias(env, name string) bool {
	var store int64
	_, _ = fmt.Sscanf(strings.TrimPrefix(name, env), ".%d.", &store) // if the scan fails, the comparison below fails too
	return slices.ContainsFunc(Types, func(t *Type) bool { return (t.Shared || store != 0) && name == KeyOf(t.Kind, store).Alias(env) })
}

//go:embed mappings
var mappingFiles embed.FS

// Definition is what the engine needs to make an index of the type.
func (t *Type) Definition() search.Definition {
	return search.Definition{Kind: t.Kind, Fields: search.ReadMapping[string](mappingFiles, string(t.Kind)), Sharded: t.Size == Large}
}
