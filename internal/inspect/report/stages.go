package report

import (
	"cmp"
	"slices"
	"strings"

	"tidelta/sql/state"
)

// stage is a step of the Ingest service's pipeline, and the queries that do its work here.
type stage struct {
	name, work string
	queries    []string // by the start of their names; the first stage that matches has the query
}

var stages = []stage{
	{"Store Stage 1", "Store Document", []string{"store/"}},
	{"Catalog Stage 1a", "Catalog Document", []string{"catalog/"}},
	{"Attribute Stage 1b", "Attribute Values", []string{"attribute/value", "attribute/all_values", "attribute/units"}},
	{"Attribute Stage 1a", "Attribute Document", []string{"attribute/"}},
	{"Category Stage 1b", "Facets", []string{"category/facet"}},
	{"Category Stage 1d", "Hierarchy", []string{"category/links"}},
	{"Category Stage 1a", "Category Document", []string{"category/"}},
	{"Product Stage 1b", "Enrich Document - Overrides", []string{"product/overrides"}},
	{"Product Stage 1b", "Enrich Document - Associations", []string{"product/associations"}},
	{"Product Stage 1b", "Enrich Document - Attachments", []string{"product/attachment"}},
	{"Product Stage 1e", "Find Attributes", []string{"product/assignments"}},
	{"Product Stage 1h", "Child Items", []string{"product/relations", "product/published"}},
	{"Product Stage 1i", "Parent Category", []string{"product/placements"}},
	{"Price Stage 1a", "Product Prices", []string{"product/offers", "product/list_prices", "product/price_lists"}},
	{"Inventory Stage 1", "Product Inventory", []string{"product/stock"}},
	{"Product Stage 1a", "Product Document", []string{"product/"}},
	{"URL Stage 1a", "URL Keywords", []string{"shared/seo_keywords"}},
}

// stageOf names a query's stage as the sections sql and counter do.
func stageOf(query string) string {
	for _, s := range stages {
		if slices.ContainsFunc(s.queries, func(start string) bool { return strings.HasPrefix(query, start) }) {
			return s.name + " (Database)"
		}
	}
	return "Others (Database)"
}

// forEachStage gives a setting to every stage, since they all run in the same batches.
func forEachStage(setting int) map[string]int {
	settings := map[string]int{}
	for _, s := range stages {
		if setting > 0 {
			settings[s.name+" ("+s.work+")"] = setting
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
