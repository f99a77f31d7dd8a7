package explain

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"tidelta/internal/control/verify"
	"tidelta/transforms"
)

// Text formats the report for a terminal.
func (r Report) Text() string {
	var p page
	p.line(0, "%s", r.SKU)
	p.reasons(1, r.Reasons)
	for _, entry := range slices.Concat(r.Entries, r.Categories) {
		p.entry(entry)
	}
	for _, other := range r.Others {
		p.line(1, "also %s %d, %s", other.Kind, other.ID, other.Identifier)
	}
	for _, warning := range r.Warnings {
		p.line(0, "warning: %s", warning)
	}
	return p.String()
}

type page struct{ strings.Builder }

// The line method writes one indented line. It replaces control characters, so that database text cannot control the terminal.
func (p *page) line(depth int, format string, args ...any) {
	p.WriteString(strings.Repeat("  ", depth) + strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, fmt.Sprintf(format, args...)) + "\n")
}

func (p *page) reasons(depth int, reasons Reasons) {
	for _, reason := range reasons {
		if reason.Detail != "" {
			reason.Text += " (" + reason.Detail + ")"
		}
		p.line(depth, "- %s", reason.Text)
	}
}

var (
	stateWords   = map[State]string{Live: "LIVE", PartlyLive: "PARTLY LIVE", Hidden: "HIDDEN", NotYet: "NOT YET", Stuck: "STUCK", Unreported: "NOT REPORTED", Unknown: "UNKNOWN"}
	outcomeWords = map[Outcome]string{Shown: "live", Unpriced: "shown without a price", NotShown: "not shown"}
)

func (p *page) entry(e CatalogEntry) {
	p.line(1, "%s", strings.TrimSpace(fmt.Sprintf("%s %d, %s  %s", e.Type, e.ID, e.Identifier, e.Name)))
	p.line(2, "%s: %s", stateWords[e.Verdict.State], e.Verdict.Headline)
	p.reasons(3, e.Verdict.Because)
	for _, place := range e.Verdict.Places {
		p.line(3, "%s: %s", place.Where, outcomeWords[place.Outcome])
		p.reasons(4, place.Why)
	}
	p.reasons(2, slices.DeleteFunc(slices.Clone(e.Reasons), func(r Reason) bool { return slices.Contains(e.Verdict.Because, r) }))
	for _, store := range e.Stores {
		p.store(store)
	}
}

func (p *page) store(s Store) {
	p.line(2, "store %d %s (%s)", s.ID, s.Identifier, s.Alias)
	p.reasons(3, s.Reasons)
	for _, d := range s.Documents {
		p.line(3, "%s, catalog %d %s: %s", d.Locale, d.Catalog, d.CatalogIdentifier, d.verdict())
		p.reasons(4, d.Reasons)
		for _, price := range d.Prices {
			source := price.Rule
			if price.SKU != "" {
				source += fmt.Sprintf(", offer %d of %s", price.Offer, price.SKU)
			}
			p.line(4, "%s: %s", transforms.Money(price.Amount, price.Currency), source)
		}
		for _, difference := range d.Differences {
			if words := difference.Words; words.About != "" {
				p.line(4, "%s: %.200q in the database and %.200q in the index (%s)", words.About, words.Database, words.Index, difference.Field)
				continue
			}
			p.line(4, "%s is %.200s in the database and %.200s in the index", difference.Field, difference.Database, difference.Index)
		}
	}
	p.contract(s.Contract)
	for _, url := range s.URLs {
		p.line(3, "%s, URL /%s: %s", url.Locale, url.Keyword, url.Verdict)
	}
	for _, offer := range s.Offers {
		if !offer.Counts {
			p.line(3, "%s does not count: %s", strings.TrimSpace(fmt.Sprintf("offer %d of %s %s", offer.ID, offer.SKU, transforms.Money(offer.Amount, offer.Currency))), offer.WhyNot)
		}
	}
}

func (d Document) verdict() string {
	if !d.Compared {
		return "the index was not read"
	}
	if d.Searchable {
		return "searchable" + problemWords[d.Problem]
	}
	return "not searchable" + problemWords[d.Problem]
}

var problemWords = map[verify.Problem]string{
	verify.Missing:   "; the index lacks the document",
	verify.Extra:     "; the index holds a document that should be gone",
	verify.Different: "; the index differs from the database",
}
