package report

import (
	"cmp"
	"slices"
	"strings"

	"tidelta/internal/index"
	"tidelta/sql/state"
)

// stages lists the stages of every index type.
func stages() (all []index.Stage) {
	for _, t := range index.Types {
		all = append(all, t.Stages...)
	}
	return all
}

// stageOf names a query's stage as the sections sql and counter do.
func stageOf(query string) string {
	for _, s := range stages() {
		if slices.ContainsFunc(s.Queries, func(start string) bool { return strings.HasPrefix(query, start) }) {
			return s.Name + " (Database)"
		}
	}
	return "Others (Database)"
}

// forEachStage gives a setting to every stage, since they all run in the same batches.
func forEachStage(setting int) map[string]int {
	settings := map[string]int{}
	for _, s := range stages() {
		if setting > 0 {
			settings[s.Name+" ("+s.Work+")"] = setting
		}
	}
	return settings
}

// stageTiming adds up a stage's queries.
type stageTiming struct {
	name    string
	total   state.RunTiming
	slowest string // of its queries
}

// timeStages lists the stages that have run, the slowest first.
func timeStages(timings []state.RunTiming) []stageTiming {
	slower := func(a, b state.RunTiming) int { return cmp.Compare(b.Execution+b.Fetch, a.Execution+a.Fetch) }
	var timed []stageTiming
	for _, t := range slices.SortedStableFunc(slices.Values(timings), slower) {
		name := stageOf(t.Query)
		at := slices.IndexFunc(timed, func(s stageTiming) bool { return s.name == name })
		if at < 0 {
			at, timed = len(timed), append(timed, stageTiming{name: name, slowest: t.Query})
		}
		total := &timed[at].total
		total.Batches = max(total.Batches, t.Batches)
		total.Execution += t.Execution
		total.Fetch += t.Fetch
	}
	slices.SortStableFunc(timed, func(a, b stageTiming) int { return slower(a.total, b.total) })
	return timed
}
