package explain

import (
	"context"
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"tidelta/internal/control/verify"
	"tidelta/internal/index"
	"tidelta/sql/state"
)

// compare adds what our serving index holds.
func (e *explainer) compare(ctx context.Context, f *facts, s *Store) {
	at := slices.IndexFunc(f.targets, func(t state.Target) bool {
		return t.State == state.Serving && t.AliasKey == index.KeyOf(index.Product, s.ID)
	})
	if at < 0 {
		s.Reasons = append(s.Reasons, reason(NoIndex, "the store has no index yet: see `tidelta status`"))
		return
	}
	s.Index = f.targets[at].Name
	if why := e.Builder.Outdated(f.targets[at]); why != "" {
		s.Reasons = append(s.Reasons, reason(RebuildOwed, "the index awaits a rebuild: %s", why))
	}

	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	holders, err := e.Engine.Aliases(ctx, e.Env)
	if err != nil {
		e.warn(err)
		return
	}
	served := slices.Contains(holders[s.Alias], s.Index)
	if !served {
		s.Reasons = append(s.Reasons, reason(AliasElsewhere, "the alias leads to %q, not to our index: see `tidelta status`", holders[s.Alias]))
	}
	var ids []string
	for _, d := range s.Documents {
		ids = append(ids, d.ID)
	}
	stored, err := e.Engine.Get(ctx, s.Index, ids)
	if err != nil {
		e.warn(err)
		return
	}
	for i, built := range f.built[s.ID] {
		d, source := &s.Documents[i], stored[i].Source
		finding := verify.Compare(built, source)
		d.Compared, d.Searchable, d.Problem = true, served && displayable(source), finding.Problem
		for _, field := range finding.Fields {
			d.Differences = append(d.Differences, Difference{field, valueAt(built.Body, field), valueAt(source, field)})
		}
	}
}

func displayable(document []byte) bool { return string(valueAt(document, "displayable")) == "true" }

func valueAt(value json.RawMessage, path string) json.RawMessage {
	for name := range strings.SplitSeq(path, ".") {
		var members map[string]json.RawMessage
		if json.Unmarshal(value, &members) != nil || members[name] == nil {
			return json.RawMessage("null")
		}
		value = members[name]
	}
	return value
}
