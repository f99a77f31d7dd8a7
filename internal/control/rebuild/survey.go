package rebuild

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tidelta/internal/event"
	"tidelta/internal/retry"
	"tidelta/internal/search"
	"tidelta/sql"
	"tidelta/transforms"
)

// survey is the engine and the database as they were at about one time.
type survey struct {
	sql.Installation
	uuids   map[string]string   // by index
	holders map[string][]string // indexes, by alias
	targets []sql.Target
	stores  []transforms.Store

	stamped string // the index that has a copy of the stamp, once checkRestore has found it
	meta    search.Meta
}

// survey reads the engine first. An index is registered before it is made, so one that the engine
// listed and the database does not know is truly a stray.
func (s *Supervisor) survey(ctx context.Context) (v survey, err error) {
	if v.uuids, err = s.Engine.UUIDs(ctx, IndexPrefix(s.Env)+"*", s.Env+".*"); err != nil {
		return v, err
	}
	if v.holders, err = s.Engine.Aliases(ctx, s.Env); err != nil {
		return v, err
	}
	if v.Installation, err = s.DB.Installation(ctx, s.Env); err != nil {
		return v, err
	}
	err = s.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) (err error) {
		if v.targets, err = snap.Targets(ctx); err != nil {
			return err
		}
		v.stores, err = s.Builder.Stores(ctx, snap)
		return err
	})
	return v, err
}

// IndexPrefix starts the name of every index that tidelta makes for an env.
func IndexPrefix(env string) string { return "tidelta." + env + "." }

func (v survey) alias(slot sql.Slot) string { return search.Alias(v.Env, slot.Store, slot.Kind) }

// indexName never repeats, and ends in the installation's id, which is how we know our own.
func (v survey) indexName(slot sql.Slot, run sql.Run) string {
	moment := strings.Replace(run.RequestedAt.UTC().Format("20060102-150405.000000"), ".", "-", 1)
	return fmt.Sprintf("tidelta.%s.%s.%s", v.alias(slot), moment, v.ID)
}

func (v survey) isOurs(index string) bool {
	return strings.HasPrefix(index, IndexPrefix(v.Env)) && strings.HasSuffix(index, "."+v.ID)
}

// in returns the indexes of a slot that are in a state. Only foreign ones can be several.
func (v survey) in(slot sql.Slot, state sql.TargetState) []sql.Target {
	return slices.DeleteFunc(slices.Clone(v.targets), func(t sql.Target) bool { return t.Slot != slot || t.State != state })
}

func (v survey) find(slot sql.Slot, state sql.TargetState) (sql.Target, bool) {
	if found := v.in(slot, state); len(found) > 0 {
		return found[0], true
	}
	return sql.Target{}, false
}

func (v survey) indexes(store int64) bool {
	return slices.ContainsFunc(v.stores, func(s transforms.Store) bool { return s.ID == store })
}

// slots lists the slots of the indexed stores among some, or of all for nil, after the shared one.
func (v survey) slots(stores []int64) []sql.Slot {
	slots := []sql.Slot{{Kind: event.Store}}
	for _, store := range v.stores {
		for _, kind := range event.Kinds {
			if kind != event.Store && covers(stores, store.ID) {
				slots = append(slots, sql.SlotOf(kind, store.ID))
			}
		}
	}
	return slots
}

func covers(stores []int64, store int64) bool { return stores == nil || slices.Contains(stores, store) }

// retired lists the serving indexes of stores that are no longer indexed.
func (v survey) retired(stores []int64) []sql.Target {
	return slices.DeleteFunc(slices.Clone(v.targets), func(t sql.Target) bool {
		return t.State != sql.Serving || t.Kind == event.Store || v.indexes(t.Store) || !covers(stores, t.Store)
	})
}

// occupant names the index that someone else has put behind a slot's alias, or returns "".
func (v survey) occupant(slot sql.Slot) string {
	alias := v.alias(slot)
	if _, isIndex := v.uuids[alias]; isIndex {
		return alias
	}
	_, serving := v.find(slot, sql.Serving)
	previous, _ := v.find(slot, sql.Previous)
	for _, index := range v.holders[alias] {
		if !v.isOurs(index) || serving && index == previous.Name && len(v.holders[alias]) == 1 {
			return index
		}
	}
	return ""
}

// occupied explains an occupant.
func (v survey) occupied(slot sql.Slot) string {
	alias, occupant := v.alias(slot), v.occupant(slot)
	if occupant == alias {
		return fmt.Sprintf("%s is the name of an index, so it cannot be our alias: delete that index, or choose another TIDELTA_ENV", alias)
	}
	return fmt.Sprintf("the alias %s points at %s, where tidelta did not put it: `tidelta rebuild --take-over` takes it", alias, occupant)
}

// CheckOwner refuses an engine whose aliases are kept by tidelta for another database.
// installation is empty if this database has none yet.
func CheckOwner(ctx context.Context, engine *search.Client, env, installation string) error {
	holders, err := engine.Aliases(ctx, env)
	for alias, indexes := range holders {
		for _, index := range indexes {
			if strings.HasPrefix(index, IndexPrefix(env)) && !strings.HasSuffix(index, "."+installation) {
				return retry.Fatal(fmt.Errorf("the alias %s is kept by tidelta for another database: check TIDELTA_DATABASE_URL and TIDELTA_ENV, or take the aliases with `tidelta run --take-over`", alias))
			}
		}
	}
	return err
}
