package console

import (
	"net/http"
	"slices"

	"tidelta/internal/event"
	"tidelta/internal/inspect/explain"
	"tidelta/internal/telemetry/history"
	"tidelta/internal/web/api"
	"tidelta/sql/shop"
)

const trailChanges = 8 // how many recent changes are shown beside an entry

type lookup struct {
	Findings []finding `json:"findings"`
	// Others lists further entries and categories with the same name. If the look-up found nothing, it lists similar names.
	Others   []shop.Match `json:"others"`
	Warnings []string     `json:"warnings"`
	// Hint tells the user another way to search. It is set if not all names could be searched.
	Hint string `json:"hint,omitempty"`
}

type finding struct {
	explain.CatalogEntry
	Changes []history.Change `json:"changes"`
}

func (c *console) lookUp(r *http.Request) (any, error) {
	report, err := c.Explain(r, "q")
	if err != nil {
		return nil, err
	}
	l := lookup{Findings: []finding{}, Others: report.Others, Warnings: report.Warnings}
	for _, entry := range slices.Concat(report.Entries, report.Categories) {
		changes, err := history.Of(r.Context(), c.DB, entry.Kind, entry.ID, trailChanges)
		if err != nil {
			return nil, err
		}
		for i := range changes { // the change history may lack the name of a deleted entry, so fill it in
			changes[i].Name = entry.Identifier
		}
		l.Findings = append(l.Findings, finding{entry, changes})
	}
	for _, reason := range report.Reasons {
		if reason.Code == explain.NamesNotRead {
			l.Hint = reason.Text
		}
	}
	if len(l.Findings) == 0 {
		l.Others, err = explain.Suggest(r.Context(), c.Sources(), report.SKU, "")
	}
	return l, err
}

func (c *console) suggest(r *http.Request) (any, error) {
	text, err := api.SearchText(r, "q")
	if err != nil {
		return nil, err
	}
	return explain.Suggest(r.Context(), c.Sources(), text, event.Kind(r.URL.Query().Get("kind")))
}
