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

// Type is all that sets one index type apart. Its kind also names its mapping, mappings/<kind>.json,
// and the query that lists its ids, "all" in sql/shop/queries/<kind>.sql.
type Type struct {
	Kind event.Kind
	Noun string // what a person calls one of its things, if not by the kind
	// Format is the version of its documents and mapping. An index of an older one is rebuilt.
	Format int

	// Shared is set if one index holds the documents of all stores. Otherwise each store has its own.
	Shared bool
	Size   Size
	// Braking says what the brake does with these documents.
	Braking Braking

	// Dependents says what else is rebuilt when one of its ids is.
	Dependents []dependents.Step
	// Follows adds to the Dependents of other types the steps by which their changes reach this one.
	Follows map[event.Kind][]dependents.Step
	// Needs finds the links and alarms that must be on record before its documents are sent.
	Needs changes.Needs
	// Hierarchy is set if its ids form one, whose cycles are reported.
	Hierarchy bool
	// HasAttachments is set if its documents hold the text of attachments.
	HasAttachments bool
	// Stages are its lines in a run's report.
	Stages []Stage

	scope scope
	// read takes the rows of ids from a snapshot, and returns the transform that builds their
	// documents, one store at a time.
	read func(ctx context.Context, snap *sql.Snapshot, stores []transforms.Store, ids []int64, options Options) (func(*writer) error, error)
	// tally counts its documents without building them: in any one language or, if they differ, in all.
	tally               func(context.Context, *sql.Snapshot, transforms.Store) (shop.Tally, error)
	talliesAllLanguages bool
	// fields lists the fields of its mapping that are named after ids. It is nil if there are none.
	fields func(context.Context, *sql.Snapshot, transforms.Store) ([]search.Field, error)
	// failsClosed is set if a document that cannot be built is deleted, because an outdated one could show too much.
	failsClosed bool
	// hasTimes is set if its documents depend on the zone of the Commerce timestamps.
	hasTimes bool
	// naming is set if people look its things up.
	naming naming
	// customKey is the column that holds its ids. It is empty if it takes no custom fields.
	customKey string
}

// SplitSteps splits Dependents. A near step builds ids of the same type and leads no further, so a live round can
// take its dependents along.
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

// Stage is a step of the Ingest service's pipeline, and the queries that do its work here.
type Stage struct {
	Name, Work string
	Queries    []string // by the start of their names; the first stage that matches has the query
}

// Size is how many ids a type can have.
type Size int

const (
	Small  Size = iota // its topics have one partition, and its indexes one shard
	Medium             // its topics have TIDELTA_KAFKA_PARTITIONS
	Large              // and its indexes have TIDELTA_SHARDS
)

// Braking is what the brake does with the documents of a type.
type Braking int

const (
	Unbraked Braking = iota // they are written even while their store is held
	Withheld                // they wait while their store is held
	Weighed                 // and the harm to them decides whether it is held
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

// Kinds names each of Types.
func Kinds() (kinds []event.Kind) {
	for _, t := range Types {
		kinds = append(kinds, t.Kind)
	}
	return kinds
}

// Streams tells the producer which topics there are.
func Streams() (streams []producer.Stream) {
	for _, t := range Types {
		streams = append(streams, producer.Stream{Kind: t.Kind, OnePartition: t.Size == Small})
	}
	return streams
}

// LoadExtensions reads a folder of custom fields and overrides, or nothing if its name is empty.
func LoadExtensions(folder string, timeLimit time.Duration) (extensions.Set, error) {
	keys := extensions.Keys{}
	for _, t := range Types {
		keys[t.Kind] = t.customKey
	}
	return extensions.Load(folder, keys, timeLimit)
}

// KeyOf says which alias holds a store's documents of a kind.
func KeyOf(kind event.Kind, store int64) state.AliasKey {
	if Of(kind).Shared {
		store = 0
	}
	return state.AliasKey{Kind: kind, Store: store}
}

// IsAlias reports whether a name is the alias of some store and type.
func IsAlias(env, name string) bool {
	var store int64
	_, _ = fmt.Sscanf(strings.TrimPrefix(name, env), ".%d.", &store) // the comparison refuses what does not scan
	return slices.ContainsFunc(Types, func(t *Type) bool { return (t.Shared || store != 0) && name == KeyOf(t.Kind, store).Alias(env) })
}

//go:embed mappings
var mappingFiles embed.FS

// Definition is what the engine needs to make an index of the type.
func (t *Type) Definition() search.Definition {
	return search.Definition{Kind: t.Kind, Fields: search.ReadMapping[string](mappingFiles, string(t.Kind)), Sharded: t.Size == Large}
}
