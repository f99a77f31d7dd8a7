// Package history tells how long recent changes spent in each stage of indexing. Every instance's telemetry.Recorder
// writes to one table, so it does not matter which instance handled a change.
//
//	history.go  stage.go  changes and their stages
//	once.go               merges duplicate reports of the same change
//	pending.go            finds the changes that are still under way
//	waterfall.go          draws a change for `tidelta trace`
package history

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

const (
	// RowsPerLane is the most events that the history table keeps for each lane, so that the table is quick to scan.
	RowsPerLane = 25_000
	// Age is how long a change stays in the history: long enough for somebody to ask about it the next day.
	Age = 48 * time.Hour
	// FlowAge is how long throughput counts are kept. It is short, because every instance keeps adding rows of counts.
	FlowAge = 5 * time.Minute
	// MaxFound is the most matches that a search by name returns, so that the list stays readable.
	MaxFound = 20
)

// Change is one event that has been indexed.
type Change struct {
	// In the results of the function Of, Thing is the requested id. Elsewhere it is the event's first id.
	state.Thing
	Count int `json:"count"` // the number of ids in the event
	// Failed counts the event's ids that became dead letters, Unwritten those that needed no write, and Withheld those that
	// the brake stopped. In the results of the function Of, only the requested id is counted.
	Failed    int          `json:"failed"`
	Unwritten int          `json:"unwritten"`
	Withheld  int          `json:"deferred"`
	Lane      event.Lane   `json:"lane"`
	Action    event.Action `json:"action"`
	Cause     event.Cause  `json:"cause"`
	// Origin is set only for a dependent. It is the first of the ids whose changes caused this event. OriginCount counts those ids.
	Origin      *state.Thing `json:"origin,omitempty"`
	OriginCount int          `json:"origin_count,omitempty"`

	Basis        event.Basis `json:"basis"`
	CountedFrom  string      `json:"counted_from"` // describes Basis in plain words
	BeganAt      time.Time   `json:"began_at"`
	SearchableAt time.Time   `json:"searchable_at"`
	Latency      float64     `json:"latency_ms"`
	Stages       []Bar       `json:"stages"` // the stages' durations add up to Latency
	Slowest      Stage       `json:"slowest"`
	TraceID      string      `json:"trace_id,omitempty"` // set if the change's spans were exported
	Instance     string      `json:"instance"`
}

// Bar is the time that one change spent in one stage.
type Bar struct {
	Stage    Stage   `json:"stage"`
	About    string  `json:"about"`
	Start    float64 `json:"start_ms"` // the time from the change's BeganAt to the start of this stage
	Duration float64 `json:"duration_ms"`
}

var bases = map[event.Basis]string{
	event.FromLastUpdate: "the delta row's LASTUPDATE",
	event.FromLastPoll:   "the last poll before the commit, so it is an upper bound",
	event.FromLastScan:   "the sweep's last scan that did not see it, so it is an upper bound",
	event.FromReport:     "when it was reported",
	event.FromCommit:     "the commit in the mirror's source",
	event.FromTaking:     "the claim; the wait before that is unknown",
}

// Recent returns the latest reported changes, newest first. It omits the events that only reindex dependents.
func Recent(ctx context.Context, db *sql.DB, limit int) ([]Change, error) {
	rows, err := state.RecentHistory(ctx, db, limit*reportsPerChange)
	if err != nil {
		return nil, err
	}
	changes := []Change{}
	for _, row := range mergeReports(rows, limit, func(int64) bool { return true }) {
		changes = append(changes, newChange(row))
	}
	return changes, addNames(ctx, db, changes)
}

// Of returns the latest changes to one id, newest first, including those in which it was a dependent or part of a feed.
func Of(ctx context.Context, db *sql.DB, kind event.Kind, id int64, limit int) ([]Change, error) {
	rows, err := state.HistoryOf(ctx, db, kind, id, limit*reportsPerChange)
	if err != nil {
		return nil, err
	}
	changes := []Change{}
	for _, row := range mergeReports(rows, limit, func(other int64) bool { return other == id }) {
		for _, ids := range []*[]int64{&row.Failed, &row.Unwritten, &row.Withheld} {
			*ids = slices.DeleteFunc(*ids, func(other int64) bool { return other != id })
		}
		change := newChange(row)
		change.ID = id
		changes = append(changes, change)
	}
	return changes, addNames(ctx, db, changes)
}

// Find returns the entries and categories whose part number, identifier or id equals text. If there are none, it scans the
// tables for a matching name or identifier, ignoring case.
func Find(ctx context.Context, db *sql.DB, text string) ([]state.Thing, error) {
	things, err := FindExactly(ctx, db, text)
	text = strings.TrimSpace(text)
	if err != nil || len(things) > 0 || !CanBeName(text) {
		return things, err
	}
	return state.ThingsCalled(ctx, db, text, MaxFound)
}

// FindExactly is Find without the table scan, so it is quick in a shop of any size.
func FindExactly(ctx context.Context, db *sql.DB, text string) ([]state.Thing, error) {
	if !CanBeName(text) {
		return nil, nil
	}
	var id *int64
	if number, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64); err == nil {
		id = &number
	}
	return state.Things(ctx, db, strings.TrimRight(text, " "), id)
}

// CanBeName reports whether text is worth looking up as a name: it is not empty, and PostgreSQL would accept it.
func CanBeName(text string) bool {
	return text != "" && utf8.ValidString(text) && !strings.ContainsRune(text, 0)
}

func newChange(row state.HistoryRow) Change {
	c := Change{
		Thing: state.Thing{Kind: row.Kind, ID: row.IDs[0]}, Count: len(row.IDs), Failed: len(row.Failed),
		Unwritten: len(row.Unwritten), Withheld: len(row.Withheld),
		Lane: row.Lane, Action: row.Action, Cause: row.Cause,
		Basis: row.Basis, CountedFrom: bases[row.Basis], BeganAt: row.BeganAt.UTC(), SearchableAt: row.EndedAt.UTC(),
		Stages: []Bar{}, TraceID: row.TraceID, Instance: row.Instance,
	}
	if row.Dependent {
		c.Origin, c.OriginCount = &state.Thing{Kind: row.OriginKind, ID: row.OriginID}, row.OriginCount
	}
	var elapsed, longest int64
	for i, micros := range row.Stages[:min(len(row.Stages), len(Stages))] {
		if micros == 0 {
			continue
		}
		c.Stages = append(c.Stages, Bar{Stages[i], Stages[i].about(row.Basis), float64(elapsed) / 1000, float64(micros) / 1000})
		elapsed += micros
		if micros > longest {
			longest, c.Slowest = micros, Stages[i]
		}
	}
	c.Latency = float64(elapsed) / 1000
	return c
}

// addNames fills in part numbers and identifiers, which the history does not store.
func addNames(ctx context.Context, db *sql.DB, changes []Change) error {
	unnamed := map[state.Thing][]*state.Thing{}
	ids := map[event.Kind][]int64{}
	for i := range changes {
		for _, thing := range []*state.Thing{&changes[i].Thing, changes[i].Origin} {
			if thing != nil {
				unnamed[*thing] = append(unnamed[*thing], thing)
				ids[thing.Kind] = append(ids[thing.Kind], thing.ID)
			}
		}
	}
	for kind := range ids {
		if index.Of(kind) == nil {
			continue
		}
		found, foundErr := shop.Names(ctx, db, kind, ids[kind])
		former, formerErr := state.FormerNames(ctx, db, kind, ids[kind])
		if err := cmp.Or(foundErr, formerErr); err != nil {
			return err
		}
		for _, named := range slices.Concat(found, former) {
			for _, thing := range unnamed[state.Thing{Kind: kind, ID: named.ID}] {
				thing.Name = cmp.Or(thing.Name, named.Name)
			}
		}
	}
	return nil
}
