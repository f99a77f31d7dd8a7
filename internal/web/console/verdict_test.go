package console

import (
	"slices"
	"testing"

	"tidelta/internal/control/verify"
	"tidelta/internal/inspect/explain"
)

func TestVerdictIsLiveOnlyIfTheIndexWasReadAndAgrees(t *testing.T) {
	agrees := explain.Document{Compared: true, Searchable: true}
	differs := explain.Document{Compared: true, Searchable: true, Problem: verify.Different}
	for _, c := range []struct {
		name     string
		document explain.Document
		code     explain.Code
		indirect bool
		warning  string
		want     answer
		because  string
	}{
		{name: "agrees", document: agrees, want: live},
		{name: "paused with nothing to do", document: agrees, code: explain.Paused, want: live},
		{name: "paused with a difference", document: differs, code: explain.Paused, want: stuck, because: "paused"},
		{name: "written but perhaps not refreshed", document: agrees, code: explain.Waiting, want: waiting, because: "waiting"},
		{name: "agrees while its category waits", document: agrees, code: explain.Waiting, indirect: true, want: live},
		{name: "differs while its item waits", document: differs, code: explain.Waiting, indirect: true, want: waiting, because: "waiting"},
		{name: "dead letter", document: differs, code: explain.DeadLettered, want: stuck, because: "dead_lettered"},
		{name: "unreported", document: differs, want: stuck},
		{name: "perhaps in Kafka", document: differs, warning: "Kafka is down", want: unknown, because: "Kafka is down"},
		{name: "engine down", warning: "the engine is down", want: unknown, because: "the engine is down"},
		{name: "first build", code: explain.NoIndex, want: waiting, because: "no_index"},
		{name: "alias moved", document: explain.Document{Compared: true}, code: explain.AliasElsewhere, want: stuck, because: "alias_elsewhere"},
		{name: "unpublished", document: explain.Document{Compared: true}, code: explain.Unpublished, want: hidden, because: "unpublished"},
	} {
		report := explain.Report{Reasons: []explain.Reason{{Code: c.code, Text: string(c.code), Indirect: c.indirect}}}
		if c.warning != "" {
			report.Warnings = []string{c.warning}
		}
		got := judgeEntry(report, explain.CatalogEntry{Stores: []explain.Store{{Documents: []explain.Document{c.document}}}})
		if got.State != c.want || c.because != "" && !slices.Contains(got.Because, c.because) {
			t.Errorf("%s: got %+v, want %s because %q", c.name, got, c.want, c.because)
		}
	}
}
