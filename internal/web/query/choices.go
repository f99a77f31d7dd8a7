package query

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tidelta/transforms"
)

const (
	maxChoices      = 100    // the most facet values that one request may select; each adds clauses to the query
	maxChoiceLength = 20_000 // fits a long facet value that has been URL-encoded twice

	brandField = "manufacturer.raw"
	priceKey   = "price"
)

type choice struct {
	field string // the facet's name in the Query API's requests and replies
	key   string // the facet's name in documents: an attribute's id, transforms.BrandFacet or priceKey
	value string

	currency string
	prices   priceRange
}

// In a priceRange, an empty `from` or `to` means no bound. withFrom and withTo make the bounds inclusive.
type priceRange struct {
	from, to         string
	withFrom, withTo bool
}

var (
	valueChoice = regexp.MustCompile(`(?s)^(manufacturer\.raw|facets\.(-?\d{1,19})\.value\.raw):"((?:[^"\\]|\\.)*)"$`)
	priceChoice = regexp.MustCompile(`^(price_([A-Za-z]{3})):\(?([\[{])(\*|` + amountPattern + `)[ +]TO[ +](\*|` + amountPattern + `)([\]}])\)?$`)
	escaped     = regexp.MustCompile(`(?s)\\(.)`)
	escaper     = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
)

func attributeField(id string) string { return "facets." + id + ".value.raw" }

// valueFilter returns the text that a client sends as the "facet" parameter to select a facet value.
func valueFilter(field, value string) string {
	return url.QueryEscape(field + `:"` + escaper.Replace(value) + `"`)
}

func (r priceRange) String() string {
	return "({" + cmp.Or(r.from, "*") + " TO " + cmp.Or(r.to, "*") + "])"
}

func readChoices(p *params) (choices []choice) {
	for _, filter := range p.list("facet", maxChoices, maxChoiceLength) {
		if c, ok := parseChoice(filter); ok {
			choices = append(choices, c)
		} else {
			p.refuse("facet", "must be the value of a facet's entry, as a reply gave it, and not %.200q", filter)
		}
	}
	return choices
}

func parseChoice(filter string) (choice, bool) {
	// A decoded filter always contains a colon. If there is no colon, the filter is still URL-encoded.
	for tries := 0; tries < 2 && !strings.Contains(filter, ":"); tries++ {
		filter, _ = url.QueryUnescape(filter) // an error sets filter to "", which both regexps below reject
	}
	if m := valueChoice.FindStringSubmatch(filter); m != nil {
		return choice{field: m[1], key: cmp.Or(m[2], transforms.BrandFacet), value: escaped.ReplaceAllString(m[3], "$1")}, true
	}
	m := priceChoice.FindStringSubmatch(filter)
	if m == nil {
		return choice{}, false
	}
	prices := priceRange{strings.Trim(m[4], "*"), strings.Trim(m[5], "*"), m[3] == "[", m[6] == "]"}
	return choice{field: m[1], key: priceKey, value: prices.String(), currency: strings.ToLower(m[2]), prices: prices}, true
}

// readFacetLimits maps each facet's field name to the most values that it may show. The key "" has the limit for other facets.
func readFacetLimits(p *params) map[string]int {
	limits := map[string]int{}
	for _, value := range p.list("facetLimit", maxChoices, maxChoiceLength) {
		for pair := range strings.SplitSeq(value, ",") {
			colon := strings.LastIndexByte(pair, ':')
			limit, err := strconv.Atoi(pair[colon+1:])
			if err != nil || limit < noLimit || limit > maxFacetValues {
				p.refuse("facetLimit", "must be a number from -1 to %d, alone or after a facet's value and a colon, and not %.200q", maxFacetValues, pair)
			}
			limits[pair[:max(colon, 0)]] = limit
		}
	}
	return limits
}

func (r searchRequest) chosenKeys() (keys []string) {
	for _, c := range r.choices {
		keys = transforms.AppendNew(keys, c.key)
	}
	return keys
}

func (ps *productSearch) isChosen(key, value string) bool {
	return slices.ContainsFunc(ps.choices, func(c choice) bool { return c.key == key && c.value == value })
}

// chosenExcept returns all the filters that an item must pass, except the shopper's choices in the ignored facet.
func (ps *productSearch) chosenExcept(ignored string) []object {
	conditions := ps.itemConditions()
	for _, key := range ps.chosenKeys() {
		var alternatives []object
		for _, c := range ps.choices {
			switch {
			case c.key != key:
			case key == priceKey:
				alternatives = append(alternatives, ps.priced(c.prices))
			default:
				alternatives = append(alternatives, term(items+".facets", key+":"+c.value))
			}
		}
		if key != ignored {
			conditions = append(conditions, anyOf(alternatives...))
		}
	}
	return conditions
}

func (sc *scope) priced(r priceRange) object {
	bounds := object{}
	if r.from != "" {
		bounds[map[bool]string{true: "gte", false: "gt"}[r.withFrom]] = r.from
	}
	if r.to != "" {
		bounds[map[bool]string{true: "lte", false: "lt"}[r.withTo]] = r.to
	}
	if len(bounds) == 0 {
		return object{"exists": object{"field": sc.priceField()}}
	}
	return object{"range": object{sc.priceField(): bounds}}
}
