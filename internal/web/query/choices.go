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
	maxChoices = 100
	// maxChoiceLength has room for a long value that is encoded twice.
	maxChoiceLength = 20_000

	brandField = "manufacturer.raw"
	priceKey   = "price"
)

// choice is a facet's value that the shopper has chosen.
type choice struct {
	field string // as calls and replies name the facet
	key   string // as documents do: an attribute's id, transforms.BrandFacet or priceKey
	value string

	currency string
	prices   priceRange
}

// priceRange has "" for an end that is open.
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

// valueFilter is what a client sends back to choose a value.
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
	// A filter has a colon, so one without it is still encoded.
	for tries := 0; tries < 2 && !strings.Contains(filter, ":"); tries++ {
		filter, _ = url.QueryUnescape(filter) // what cannot be decoded matches neither pattern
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

// readFacetLimits returns the most values to give of a facet, by its field, and under "" of any other.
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

// chosenKeys lists the facets that have a choice.
func (r listingRequest) chosenKeys() (keys []string) {
	for _, c := range r.choices {
		if !slices.Contains(keys, c.key) {
			keys = append(keys, c.key)
		}
	}
	return keys
}

func (l *listing) isChosen(key, value string) bool {
	return slices.ContainsFunc(l.choices, func(c choice) bool { return c.key == key && c.value == value })
}

// chosenBut adds to itemConditions that the item has a chosen value of each facet, except the ignored one.
func (l *listing) chosenBut(ignored string) []object {
	conditions := l.itemConditions()
	for _, key := range l.chosenKeys() {
		var alternatives []object
		for _, c := range l.choices {
			switch {
			case c.key != key:
			case key == priceKey:
				alternatives = append(alternatives, l.priced(c.prices))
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

// priced finds the items whose price is in a range.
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
