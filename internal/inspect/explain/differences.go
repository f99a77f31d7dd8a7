package explain

import (
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"tidelta/transforms"
)

// fieldWords maps document fields to everyday names. It omits fields that are only copies of another field.
var fieldWords = map[string]string{
	"name.raw": "name", "description.raw": "short description", "description.long": "long description", "keyword.text": "keywords",
	"identifier.sku.raw": "part number", "identifier.mpn.raw": "manufacturer's part number", "identifier.category.raw": "identifier",
	"manufacturer.raw": "brand", "displayable": "published", "buyable": "buyable", "start": "on sale from", "end": "withdrawn at",
	"url.seo": "URL keyword", "url.thumbnail": "thumbnail", "url.image": "image",
	"in_stock": "in stock", "inventories.total.quantity": "stock", "category_ids": "categories", "attribute_text": "attribute values",
}

var priceWords = map[string]string{"prices": "price", "prices." + transforms.OfferPriceGroup: "price", "prices." + transforms.ListPriceGroup: "list price"}

func newDifference(field string, database, index json.RawMessage) Difference {
	d := Difference{Field: field, Database: database, Index: index}
	d.Words.About, d.Words.Database, d.Words.Index = fieldWords[field], inWords(database), inWords(index)
	// The field may be one currency's price, as prices.offer.usd, or a group of prices, as prices.offer.
	group, currency := field, ""
	if steps := strings.Split(field, "."); len(steps) == 3 {
		group, currency = steps[0]+"."+steps[1], steps[2]
	}
	about := priceWords[group]
	if strings.HasPrefix(group, "prices.rule-") {
		about = "price by a contract's rule"
	}
	if about != "" {
		d.Words.About, d.Words.Database, d.Words.Index = about, asMoney(database, currency), asMoney(index, currency)
	}
	return d
}

var literalWords = map[string]string{"null": "none", "true": "yes", "false": "no"}

func inWords(value json.RawMessage) string {
	text := string(value)
	if word, ok := literalWords[text]; ok {
		return word
	}
	_ = json.Unmarshal(value, &text) // a value that is not a string is shown as JSON
	return text
}

// asMoney formats one amount, or a map of amounts by currency. If given a whole "prices" field, it shows only the offer prices.
func asMoney(value json.RawMessage, currency string) string {
	var members map[string]json.RawMessage
	if json.Unmarshal(value, &members) != nil {
		return transforms.Money(string(value), currency)
	}
	if members[transforms.OfferPriceGroup] != nil || members[transforms.ListPriceGroup] != nil {
		return asMoney(valueAt(value, transforms.OfferPriceGroup), "")
	}
	var amounts []string
	for _, currency := range slices.Sorted(maps.Keys(members)) {
		amounts = append(amounts, asMoney(members[currency], currency))
	}
	if len(amounts) == 0 {
		return "none"
	}
	return strings.Join(amounts, ", ")
}
