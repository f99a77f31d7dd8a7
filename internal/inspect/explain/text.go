package explain

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"tidelta/internal/control/verify"
)

// Print writes the report for a terminal.
func (r Report) Print(out io.Writer) error {
	var p page
	p.line(0, "%s", r.SKU)
	p.reasons(1, r.Reasons)
	for _, entry := range r.Entries {
		p.line(1, "%s %d", entry.Type, entry.ID)
		p.reasons(2, entry.Reasons)
		for _, store := range entry.Stores {
			p.store(store)
		}
	}
	for _, warning := range r.Warnings {
		p.line(0, "warning: %s", warning)
	}
	_, err := io.WriteString(out, p.String())
	return err
}

type page struct{ strings.Builder }

// line keeps a catalog's text from moving the cursor.
func (p *page) line(depth int, format string, args ...any) {
	p.WriteString(strings.Repeat("  ", depth) + strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, fmt.Sprintf(format, args...)) + "\n")
}

func (p *page) reasons(depth int, reasons []Reason) {
	for _, reason := range reasons {
		p.line(depth, "- %s", reason.Text)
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
			p.line(4, "%s %s: %s", price.Amount, price.Currency, source)
		}
		for _, difference := range d.Differences {
			p.line(4, "%s is %.200s in the database and %.200s in the index", difference.Field, difference.Database, difference.Index)
		}
	}
	for _, url := range s.URLs {
		p.line(3, "%s, URL /%s: %s", url.Locale, url.Keyword, url.verdict())
	}
	for _, offer := range s.Offers {
		if !offer.Counts {
			p.line(3, "%s does not count: %s", strings.TrimSpace(fmt.Sprintf("offer %d of %s %s %s", offer.ID, offer.SKU, offer.Amount, offer.Currency)), offer.WhyNot)
		}
	}
}

func (d Document) verdict() string {
	if !d.Compared {
		return "the index was not read"
	}
	verdict := "not searchable"
	if d.Searchable {
		verdict = "searchable"
	}
	return verdict + problemWords[d.Problem]
}

var problemWords = map[verify.Problem]string{
	verify.Missing:   "; the index lacks the document",
	verify.Extra:     "; the index holds a document that should be gone",
	verify.Different: "; the index differs from the database",
}
