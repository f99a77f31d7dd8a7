package report

import (
	"cmp"
	"slices"
	"strings"

	"tidelta/internal/index"
	"tidelta/sql/state"
)

func allStages() (all []index.Stage) {
	for _, t := range index.Types {
		all = append(all, t.Stages...)
	}
	return all
}

func stageOf(query string) string {
	for _, s := range allStages() {
		if slices.ContainsFunc(s.Queries, func(start string) bool { return strings.HasPrefix(query, start) }) {
			return s.Name + " (Database)"
		}
	}
	return "Others (Database)"
}

// forEachStage maps the name of every stage in a rebuild's report to one value, such as the number of workers or the batch size.
// The value is the same for all stages, because each batch goes through all of them.
func forEachStage(setting int) map[string]int {
	settings := map[string]int{}
	for _, s := range allStages() {
		if setting > 0 {
			settings[s.Name+" ("+s.Work+")"] = setting
		}
	}
	return settings
}

type stageTiming struct {
	name    string
	total   state.RunTiming
	slowest string // the name of the slowest SQL query in this stage
}

func timeStages(timings []state.RunTiming) []stageTiming {
	slower := func(a, b state.RunTiming) int { return cmp.Compare(b.Execution+b.Fetch, a.Execution+a.Fetch) }
	var timed []stageTiming
	for _, t := range slices.SortedStableFunc(slices.Values(timings), slower) {
		name := stageOf(t.Query)
		at := slices.IndexFunc(timed, func(s stageTiming) bool { return s.name == name })
		if at < 0 {
			at = len(timed)
			timed = append(timed, stageTiming{name: name, slowest: t.Query})
		}
		total := &timed[at].total
		total.Batches = max(total.Batches, t.Batches)
		total.Execution += t.Execution
		total.Fetch += t.Fetch
	}
	slices.SortStableFunc(timed, func(a, b stageTiming) int { return slower(a.total, b.total) })
	return timed
}
