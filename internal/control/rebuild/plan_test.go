package rebuild

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5/pgconn"

	"tidelta/internal/control/verify"
	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/sql/state"
	"tidelta/transforms"
)

var (
	supervisor = &Supervisor{Verifier: &verify.Verifier{Builder: index.New(index.Options{})}}
	products   = state.AliasKey{Kind: index.Product, Store: 1}
	categories = state.AliasKey{Kind: index.Category, Store: 1}
)

// The built function returns an overview of stores 1 and 2, with an up-to-date index behind each alias.
func built() *overview {
	v := &overview{Installation: state.Installation{Env: "auth", ID: "us"}, stores: []transforms.Store{{ID: 1}, {ID: 2}}, aliases: map[string][]string{}}
	for _, key := range v.keys(nil) {
		v.aliases[v.alias(key)] = []string{v.add(key, state.Serving).Name}
	}
	return v
}

func (v *overview) add(key state.AliasKey, stage state.TargetState) *state.Target {
	v.targets = append(v.targets, state.Target{
		Name: fmt.Sprintf("tidelta.%s.%s.us", v.alias(key), stage), AliasKey: key, State: stage,
		Format: index.Of(key.Kind).Format, Settings: supervisor.Builder.Settings(key.Kind),
	})
	return &v.targets[len(v.targets)-1]
}

func (v *overview) serving(key state.AliasKey) *state.Target {
	return &v.targets[slices.IndexFunc(v.targets, func(t state.Target) bool { return t.AliasKey == key && t.State == state.Serving })]
}

func TestOnlyWhatIsWrongIsRebuilt(t *testing.T) {
	stale := func(t *state.Target) { t.StaleSince, t.StaleReason = new(time.Now()), "an F row" }
	rebuild := func(phase state.Phase) []state.Run {
		return []state.Run{{Phase: phase, RunRequest: state.RunRequest{Operation: state.Rebuild}}}
	}
	for name, c := range map[string]struct {
		change func(*overview)
		runs   []state.Run
		want   string
	}{
		"nothing": {func(*overview) {}, nil, "[]"},
		"a missing index": {func(v *overview) {
			v.targets = slices.DeleteFunc(v.targets, func(t state.Target) bool { return t.AliasKey == categories })
		}, nil, "[{1 [category] an index is missing}]"},
		"an older format": {func(v *overview) { v.serving(categories).Format-- }, nil, "[{1 [category] this tidelta has a newer document format}]"},
		"a custom column of another type": {func(v *overview) {
			v.serving(products).CustomColumns = "stars:integer"
		}, nil, "[{1 [product] a column of the custom fields has changed its type}]"},
		"a stale index with a run queued": {func(v *overview) { stale(v.serving(products)) }, rebuild(state.Queued), "[]"},
		"a stale index with a new one on its way": {func(v *overview) {
			stale(v.serving(products))
			v.add(products, state.Incoming)
		}, rebuild(state.Replaying), "[]"},
		"a new index that is stale already": {func(v *overview) { stale(v.add(products, state.Incoming)) }, rebuild(state.Replaying), "[{1 [product] an F row}]"},
	} {
		v := built()
		c.change(v)
		if got := fmt.Sprint(supervisor.needs(*v, c.runs, map[event.Kind]string{index.Product: ""})); got != c.want {
			t.Errorf("%s: the needs are %s, want %s", name, got, c.want)
		}
	}
}

func TestRunOfOneTypeLeavesTheOthersAlone(t *testing.T) {
	run := state.Run{RunRequest: state.RunRequest{Operation: state.Rebuild, Stores: []int64{1}, Kinds: []event.Kind{index.Category}}}
	if !rebuilds(run, categories) || rebuilds(run, products) || rebuilds(run, state.AliasKey{Kind: index.Category, Store: 2}) {
		t.Error("want only the categories of store 1")
	}
}

func TestOnlyWhatWaitingCannotMendEndsARun(t *testing.T) {
	for err, want := range map[error]bool{
		refuse("no"): true, &pgconn.PgError{Code: "42P01"}: true, &search.Error{Status: 400}: true,
		&search.Error{Status: 503}: false, &pgconn.PgError{Code: "55P03"}: false, errors.New("reset"): false,
	} {
		if endsRun(err) != want {
			t.Errorf("%v ends a run: %t", err, !want)
		}
	}
}

func TestEveryUnfinishedPhaseHasAStep(t *testing.T) {
	for _, phase := range []state.Phase{state.Queued, state.Preparing, state.Replaying, state.Checking, state.Swapping} {
		if supervisor.phases()[phase] == nil {
			t.Errorf("a run would be stuck in the phase %s", phase)
		}
	}
}

func (p plan) steps() (steps []string) {
	for _, move := range p.moves {
		steps = append(steps, fmt.Sprint("move ", move.From, " to ", move.To))
	}
	for _, t := range p.Forget {
		steps = append(steps, "forget "+t.Name)
	}
	for _, t := range p.SetState {
		steps = append(steps, t.Name+" is "+string(t.State))
	}
	return steps
}

func TestSwapMovesOnlyAliasesThatAreOursOrAskedFor(t *testing.T) {
	const (
		incoming, serving = "tidelta.auth.1.product.incoming.us", "tidelta.auth.1.product.serving.us"
		previous          = "tidelta.auth.1.product.previous.us"
	)
	promoted := []string{"forget " + previous, incoming + " is serving", serving + " is previous"}
	for name, c := range map[string]struct {
		holder   string
		takeOver bool
		want     []string
	}{
		"ours":             {serving, false, append([]string{"move [" + serving + "] to [" + incoming + "]"}, promoted...)},
		"moved already":    {incoming, false, append([]string{"move [" + incoming + "] to [" + incoming + "]"}, promoted...)},
		"another's":        {"theirs", false, []string{"forget " + serving, incoming + " is serving"}},
		"another's, asked": {"theirs", true, append([]string{"move [theirs] to [" + incoming + "]"}, promoted...)},
	} {
		v := built()
		v.add(products, state.Previous)
		v.aliases[v.alias(products)] = []string{c.holder}
		target := *v.add(products, state.Incoming)
		var p plan
		p.promote(*v, state.Run{RunRequest: state.RunRequest{TakeOver: c.takeOver}}, target)
		if diff := cmp.Diff(c.want, p.steps()); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestClosedStoreLosesItsAliasesAndKeepsItsIndexes(t *testing.T) {
	v := built()
	v.stores = v.stores[1:]
	var p plan
	p.retire(*v, state.Run{})
	name := v.serving(products).Name
	if steps := p.steps(); !slices.Contains(steps, "move ["+name+"] to []") || !slices.Contains(steps, name+" is previous") || len(p.Forget) > 0 ||
		slices.ContainsFunc(p.SetState, func(t state.Target) bool { return t.Store != 1 }) {
		t.Errorf("the plan is %q", steps)
	}
}
