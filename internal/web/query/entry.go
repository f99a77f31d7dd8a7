package query

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-json"
	"github.com/shopspring/decimal"

	"tidelta/internal/search"
	"tidelta/transforms"
)

// Entry is a product, an item, a bundle or a kit.
type Entry struct {
	ID               string      `json:"id"`
	UniqueID         string      `json:"uniqueID"`
	PartNumber       string      `json:"partNumber"`
	Name             string      `json:"name"`
	ShortDescription string      `json:"shortDescription,omitempty"`
	Type             string      `json:"type"`
	Buyable          bool        `json:"buyable,string"`
	HasSingleSKU     bool        `json:"hasSingleSKU"`
	Manufacturer     string      `json:"manufacturer,omitempty"`
	StoreID          int64       `json:"storeID,string"`
	Thumbnail        string      `json:"thumbnail,omitempty"`
	SEO              *SEO        `json:"seo,omitempty"`
	Paths            oneOrMany   `json:"parentCatalogGroupID"`
	Product          string      `json:"parentCatalogEntryID,omitempty"`
	Price            []Price     `json:"price"`
	Grouping         Grouping    `json:"groupingProperties"`
	Attributes       []Attribute `json:"attributes"`

	// The fields below are set only if the request asked for entries by id or part number.
	LongDescription string       `json:"longDescription,omitempty"`
	FullImage       string       `json:"fullImage,omitempty"`
	NumberOfSKUs    string       `json:"numberOfSKUs,omitempty"`
	Items           []Entry      `json:"items,omitempty"`
	Components      []Entry      `json:"components,omitempty"`
	Associations    []Entry      `json:"merchandisingAssociations,omitempty"`
	Attachments     []Attachment `json:"attachments,omitempty"`

	Quantity        string `json:"quantity,omitempty"`        // set only within Components
	AssociationType string `json:"associationType,omitempty"` // set only within Associations
}

// Grouping has the number and price range of an entry's visible items. An entry with no items counts as one item.
type Grouping struct {
	Count    int    `json:"groupCount,string"`
	MinPrice string `json:"groupMinPriceValue,omitempty"`
	MaxPrice string `json:"groupMaxPriceValue,omitempty"`
}

// Attribute is a displayable attribute, with the values that one entry has for it.
type Attribute struct {
	ID           string  `json:"id"`
	Identifier   string  `json:"identifier"`
	Name         string  `json:"name"`
	Usage        string  `json:"usage"`
	Sequence     string  `json:"sequence,omitempty"`
	Displayable  bool    `json:"displayable,string"`
	Facetable    bool    `json:"facetable,string"`
	Searchable   bool    `json:"searchable,string"`
	Comparable   bool    `json:"comparable,string"`
	Swatchable   bool    `json:"swatchable,string"`
	StoreDisplay bool    `json:"storeDisplay,string"`
	Values       []Value `json:"values"`
}

// Value is an attribute's value.
type Value struct {
	ID            string `json:"id"`
	Identifier    string `json:"identifier"`
	Value         string `json:"value"`
	Sequence      string `json:"sequence,omitempty"`
	Image         string `json:"image1,omitempty"`
	ImagePath     string `json:"image1path,omitempty"`
	UnitID        string `json:"unitID,omitempty"`
	UnitOfMeasure string `json:"unitOfMeasure,omitempty"`
}

type entryDocument struct {
	ID struct {
		Entry string `json:"catentry"`
	} `json:"id"`
	Identifier struct {
		SKU text `json:"sku"`
	} `json:"identifier"`
	Type         string                            `json:"type"`
	Buyable      bool                              `json:"buyable"`
	Name         text                              `json:"name"`
	Description  text                              `json:"description"`
	Manufacturer text                              `json:"manufacturer"`
	URL          addresses                         `json:"url"`
	Path         map[string][]string               `json:"path"`
	Prices       map[string]map[string]json.Number `json:"prices"`
	Relationship transforms.Relationship           `json:"relationship"`
	Associations []transforms.Association          `json:"associations"`
	Attachments  []transforms.Attachment           `json:"attachments"`
	Attributes   map[string]struct {
		Identifier string `json:"identifier"`
		Name       string `json:"name"`
		Usage      string `json:"usage"`
		Value      []struct {
			ID         string `json:"id"`
			Identifier string `json:"identifier"`
			Raw        string `json:"raw"`
		} `json:"value"`
	} `json:"attributes"`
	AttributeDetails []transforms.AttributeDetails `json:"attribute_details"`
	// Listing is set only in the document that represents a whole family.
	Listing *struct {
		HasItems  bool                         `json:"has_items"`
		OwnPrices map[string]transforms.Prices `json:"own_prices"`
		Items     []struct {
			transforms.Period
			Entitlement transforms.Entitlement       `json:"entitlement"`
			Prices      map[string]transforms.Prices `json:"prices"`
		} `json:"items"` // fetched only if the contract has a catalog filter
	} `json:"listing"`

	// The fields below are set only if the contract has a catalog filter.
	Entitlement     transforms.Entitlement       `json:"entitlement"`
	OwnPrices       map[string]transforms.Prices `json:"own_prices"`
	itemsInRange    []*transforms.Entitlement    // for a variant: the Entitlement of each item that the contract allows
	cheapestInRange string                       // the lowest price among itemsInRange
	standsIn        bool                         // this item is shown in place of its product, which the contract excludes

	grouping     Grouping     // zero unless the search included the clauses from scope.groupings
	indexedPrice string       // the document's price for the shopper's price group and currency
	packed       packedSource // if set, the document is compressed and most other fields are empty
}

func (sc *scope) rowFields() []string {
	group := sc.priceGroup()
	fields := []string{
		"id.catentry", "identifier.sku.raw", "type", "buyable", "name.raw", "description.raw", "manufacturer.raw", "url", "path",
		"prices." + transforms.ListPriceGroup, "prices." + group,
		"relationship.product", "attributes", "attribute_details", "listing.has_items", "listing.own_prices." + group,
	}
	if sc.isFiltered() {
		return append(fields, "entitlement", "own_prices."+group, items+".entitlement", items+".start", items+".end", items+".prices."+group)
	}
	return fields
}

// groupings returns "should" clauses that make each hit report its Grouping. Under a catalog filter, see groupingInRange instead.
func (sc *scope) groupings() (clauses []object) {
	if sc.isFiltered() {
		return []object{}
	}
	for _, order := range []string{"asc", "desc"} {
		clauses = append(clauses, object{"nested": object{
			"path": items, "score_mode": "none", "boost": 0, "query": sc.shownItems(),
			"inner_hits": object{
				"name": order, "size": 1, "_source": false,
				"sort": []object{{sc.priceField(): object{"order": order, "unmapped_type": "double"}}},
			},
		}})
	}
	return clauses
}

func (sc *scope) entriesInto(list *[]entryDocument) func(search.Result) error {
	return func(result search.Result) error {
		documents := make([]entryDocument, len(result.Hits.Hits))
		for i, hit := range result.Hits.Hits {
			if err := sc.decodeEntry(hit.Source, &documents[i]); err != nil {
				return err
			}
			if sc.isFiltered() {
				documents[i].grouping = sc.groupingInRange(&documents[i])
			} else {
				cheapest, dearest := hit.Inner["asc"].Hits, hit.Inner["desc"].Hits
				documents[i].grouping = Grouping{cheapest.Total.Value, firstPrice(cheapest), firstPrice(dearest)}
			}
		}
		*list = append(*list, documents...)
		return nil
	}
}

func (sc *scope) decodeEntry(source []byte, d *entryDocument) error {
	err := json.Unmarshal(source, d)
	// Rewrite prices as plain decimals. When the engine filters _source, it writes 12500000 as 1.25E7.
	for _, prices := range d.Prices {
		for currency, written := range prices {
			if price, err := decimal.NewFromString(written.String()); err == nil {
				prices[currency] = json.Number(price.String())
			}
		}
	}
	d.indexedPrice = d.Prices[sc.priceGroup()][sc.currency].String()
	return err
}

func firstPrice(sorted search.Hits) string {
	if len(sorted.Hits) == 0 || len(sorted.Hits[0].Sort) == 0 {
		return ""
	}
	price, err := strconv.ParseFloat(string(sorted.Hits[0].Sort[0]), 64)
	if err != nil { // an item without a price sorts as the string "Infinity"
		return ""
	}
	return formatNumber(&price)
}

func formatNumber(number *float64) string {
	if number == nil {
		return ""
	}
	return strconv.FormatFloat(*number, 'f', -1, 64)
}

// row converts a document to a search result. For an item, pass its product's attribute details.
func (sc *scope) row(d *entryDocument, details []transforms.AttributeDetails) Entry {
	e := Entry{
		ID: d.ID.Entry, UniqueID: d.ID.Entry, PartNumber: d.Identifier.SKU.Raw, Name: d.Name.Raw, ShortDescription: d.Description.Raw,
		Type: d.Type, Buyable: d.Buyable, Manufacturer: d.Manufacturer.Raw, StoreID: sc.store, Thumbnail: d.URL.Thumbnail,
		SEO: d.URL.seo(), Paths: d.Path[sc.catalog], Product: d.Relationship.Product.ID,
		Price: sc.prices(d.Prices, sc.offerPrice(d)), Grouping: d.grouping, Attributes: d.attributes(details, sc.now),
	}
	if d.Listing == nil {
		e.Grouping = Grouping{1, sc.offerPrice(d), sc.offerPrice(d)}
	} else {
		e.HasSingleSKU = d.Listing.HasItems && d.grouping.Count == 1
	}
	return sc.withinRange(e, d)
}

// offerPrice returns the price for this shopper, or "". An entry with no price of its own gets the price of its cheapest visible
// item. Such an entry's indexed price is not used, because it may come from an item hidden from this shopper.
func (sc *scope) offerPrice(d *entryDocument) string {
	byRange := sc.isFiltered() && d.Type != "package" && d.Type != "bundle" // a kit or bundle never takes its price from its items
	lacksOwn := func(own map[string]transforms.Prices) bool { return own[sc.priceGroup()][sc.currency] == "" }
	switch {
	case d.Listing != nil && d.Listing.HasItems && lacksOwn(d.Listing.OwnPrices) && (byRange || d.Type == "product"):
		return d.grouping.MinPrice
	case d.Listing == nil && len(d.Relationship.Item) > 0 && lacksOwn(d.OwnPrices) && byRange:
		return d.cheapestInRange
	}
	return d.indexedPrice
}

func isWithin(period transforms.Period, now time.Time) bool {
	start, noStart := time.Parse(time.RFC3339Nano, period.Start)
	end, noEnd := time.Parse(time.RFC3339Nano, period.End)
	return (noStart != nil || !now.Before(start)) && (noEnd != nil || now.Before(end))
}

func (d *entryDocument) attributes(details []transforms.AttributeDetails, now time.Time) []Attribute {
	const defining = "1"
	attributes := make([]Attribute, 0, len(details))
	for _, detail := range details {
		assigned, ok := d.Attributes[detail.ID]
		if !ok {
			continue
		}
		flags := strings.Fields(detail.Flags)
		a := Attribute{
			ID: detail.ID, Identifier: assigned.Identifier, Name: assigned.Name, Usage: "Descriptive", Sequence: formatNumber(detail.Sequence),
			Displayable: true, Facetable: slices.Contains(flags, "facetable"), Searchable: slices.Contains(flags, "searchable"),
			Comparable: slices.Contains(flags, "comparable"), Swatchable: slices.Contains(flags, "swatchable"),
			StoreDisplay: slices.Contains(flags, "ribbon"), Values: make([]Value, 0, len(assigned.Value)),
		}
		if assigned.Usage == defining {
			a.Usage = "Defining"
		}
		for _, value := range assigned.Value {
			more := detail.Values[value.ID]
			if more.Periods == nil || slices.ContainsFunc(more.Periods, func(p transforms.Period) bool { return isWithin(p, now) }) {
				a.Values = append(a.Values, Value{value.ID, value.Identifier, value.Raw, formatNumber(more.Sequence), more.Image, more.Image, more.Unit, more.UnitName})
			}
		}
		attributes = append(attributes, a)
	}
	return attributes
}
