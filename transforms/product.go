package transforms

import (
	"strings"
	"time"
)

// ProductRows has the rows for a batch of entries and their relatives, such as items and components.
type ProductRows struct {
	Entries      []EntryRow
	Relations    []RelationRow    // sorted by sequence, then by the entries' ids
	Associations []AssociationRow // sorted by rank, then by the associated entry's id
	Descriptions []EntryDescriptionRow
	Overrides    []OverrideRow  // the override with the highest priority comes first
	SEO          []SEORow       // sorted by id
	Placements   []PlacementRow // sorted by sequence, then category
	Assignments  []AssignmentRow
	PriceLists   []PriceListRow
	Offers       []OfferRow // best first: by the list's precedence, then the offer's, then price
	ListPrices   []ListPriceRow
	Rules        RuleRows
	Stock        []StockRow

	Attachments            []AttachmentRow  // sorted by sequence, then by ATCHAST id
	AttachmentDescriptions []DescriptionRow // rows of ATCHTGTDSC
	RelationDescriptions   []DescriptionRow // rows of ATCHRELDSC

	Hierarchy  HierarchyRows
	Dictionary DictionaryRows
	Units      []UnitRow
	// ComparedValues has the entries' attribute values, in every language, if a catalog filter tests their text or number.
	ComparedValues []ComparedValueRow
}

// EntryRow is a row of CATENTRY.
type EntryRow struct {
	ID                           int64
	Member                       *int64
	Bean, SKU, MPN, Manufacturer string
	Buyable, State               *bool
	Start, End                   *time.Time
	Ownership
}

const bundleBean, itemBean, packageBean = "BundleBean", "ItemBean", "PackageBean"

// Type returns the value of the document's "type" field, such as "item" for an ItemBean.
func (r *EntryRow) Type() string {
	if r.Bean == "PredDynaKitBean" {
		return "predefineddynamickit"
	}
	return strings.ToLower(strings.TrimSuffix(r.Bean, "Bean"))
}

// A product document has six parts, whose type names begin with "Product". A part is encoded once, even if documents share it.

// ProductIdentity is the part of a product document that no two documents share.
type ProductIdentity struct {
	ID struct {
		ID
		Catalog string `json:"catalog"`
		Entry   string `json:"catentry"`
		Member  string `json:"member,omitempty"`
	} `json:"id"`
	Identifier struct {
		Identifier
		Catalog string `json:"catalog,omitempty"`
		SKU     Text   `json:"sku,omitzero"`
		MPN     Text   `json:"mpn,omitzero"`
	} `json:"identifier"`
}

// ProductFacts is the part of a product document that is the same in all of a store's languages and catalogs.
type ProductFacts struct {
	Workspace    string        `json:"workspace_name"`
	Type         string        `json:"type,omitempty"`
	Manufacturer Text          `json:"manufacturer,omitzero"`
	Buyable      *bool         `json:"buyable,omitempty"`
	State        *bool         `json:"state,omitempty"`
	Start        string        `json:"start,omitempty"`
	End          string        `json:"end,omitempty"`
	Relationship Relationship  `json:"relationship"`
	Associations []Association `json:"associations,omitempty"`
}

// ProductContent is the part of a product document that depends on the language. That includes prices and stock: they are
// taken from the product's published items, and an item can be published in one language but not in another.
type ProductContent struct {
	Wording
	Displayable   bool                       `json:"displayable"`
	Attributes    map[int64]ProductAttribute `json:"attributes,omitempty"`
	AttributeText []string                   `json:"attribute_text,omitempty"`
	Prices        map[string]Prices          `json:"prices,omitempty"`
	Inventories   map[string]Inventory       `json:"inventories,omitempty"`
	StockedAt     []string                   `json:"stocked_at,omitempty"`
	InStock       bool                       `json:"in_stock"`
	Attachments   []Attachment               `json:"attachments,omitempty"`
	Entitlement   Entitlement                `json:"entitlement"`
}

// Products builds the parts of product documents.
type Products struct {
	*Hierarchy
	dictionary             dictionary
	units                  translations[string, UnitRow]
	entries                map[int64]*Entry
	descriptions           translations[int64, EntryDescriptionRow]
	attachmentDescriptions translations[int64, DescriptionRow]
	relationDescriptions   translations[int64, DescriptionRow]
	priceLists             map[int64][]PriceListRow // keyed by store
	storeLists             perStore[storeLists]
	Rules                  *Rules
	storeRules             perStore[[]*Rule]
	masters                perStore[masterTrees]
	comparedValues         map[int64][]ComparedValueRow // keyed by the attribute value's id
}

// Entry is a catalog entry with the rows that refer to it.
type Entry struct {
	*EntryRow
	children, parents []RelationRow
	associations      []AssociationRow
	overrides         []OverrideRow
	seo               []SEORow
	placements        []PlacementRow
	assignments       []AssignmentRow
	offers            []OfferRow
	listPrices        []ListPriceRow
	stock             []StockRow
	attachments       []AttachmentRow
	byRule            map[*Rule][]Price // caches Rule.ownPrices
	entitlement       perStore[Entitlement]
	listedItems       perStore[map[*Entry]ListedItem]
}

// perStore caches a value for the most recent store only, since a batch builds one store at a time.
type perStore[T any] struct {
	store *Store
	value T
}

func (p *perStore[T]) get(store *Store, compute func() T) T {
	if p.store != store {
		p.store, p.value = store, compute()
	}
	return p.value
}

// NewProducts groups the rows for look-up by id, and attaches each row to its entry.
func NewProducts(rows *ProductRows) *Products {
	for i, row := range rows.Offers {
		rows.Offers[i].Currency = CurrencyKey(row.Currency)
	}
	for i, row := range rows.ListPrices {
		rows.ListPrices[i].Currency = CurrencyKey(row.Currency)
	}
	p := &Products{
		Hierarchy:              newHierarchy(rows.Hierarchy),
		dictionary:             newDictionary(rows.Dictionary),
		units:                  translate(rows.Units),
		entries:                make(map[int64]*Entry, len(rows.Entries)),
		descriptions:           translate(rows.Descriptions),
		attachmentDescriptions: translate(rows.AttachmentDescriptions),
		relationDescriptions:   translate(rows.RelationDescriptions),
		priceLists:             groupBy(rows.PriceLists, func(r PriceListRow) int64 { return r.Store }),
		Rules:                  NewRules(rows.Rules),
		comparedValues:         groupBy(rows.ComparedValues, func(r ComparedValueRow) int64 { return r.ID }),
	}
	var (
		children     = groupBy(rows.Relations, func(r RelationRow) int64 { return r.Parent })
		parents      = groupBy(rows.Relations, func(r RelationRow) int64 { return r.Child })
		associations = groupBy(rows.Associations, func(r AssociationRow) int64 { return r.From })
		overrides    = groupBy(rows.Overrides, func(r OverrideRow) int64 { return r.Of })
		seo          = groupBy(rows.SEO, func(r SEORow) int64 { return r.Of })
		placements   = groupBy(rows.Placements, func(r PlacementRow) int64 { return r.Entry })
		assignments  = groupBy(rows.Assignments, func(r AssignmentRow) int64 { return r.Entry })
		offers       = groupBy(rows.Offers, func(r OfferRow) int64 { return r.Entry })
		listPrices   = groupBy(rows.ListPrices, func(r ListPriceRow) int64 { return r.Entry })
		stock        = groupBy(rows.Stock, func(r StockRow) int64 { return r.Entry })
		attachments  = groupBy(rows.Attachments, func(r AttachmentRow) int64 { return r.Entry })
	)
	for i := range rows.Entries {
		id := rows.Entries[i].ID
		p.entries[id] = &Entry{
			EntryRow: &rows.Entries[i], children: children[id], parents: parents[id], associations: associations[id],
			overrides: overrides[id], seo: seo[id], placements: placements[id], assignments: assignments[id],
			offers: offers[id], listPrices: listPrices[id], stock: stock[id], attachments: attachments[id],
		}
	}
	return p
}

// Live returns the entry, or nil if it does not exist, is deleted, or has no owner on the store path.
func (p *Products) Live(store *Store, id int64) *Entry {
	if e := p.entries[id]; e != nil && e.LiveIn(store) {
		return e
	}
	return nil
}

// Identity builds an entry's ProductIdentity.
func (e *Entry) Identity(v View, catalog Catalog) *ProductIdentity {
	d := &ProductIdentity{}
	d.ID.ID, d.ID.Catalog, d.ID.Entry, d.ID.Member = v.id, formatID(catalog.ID), formatID(e.ID), formatOptionalID(e.Member)
	d.Identifier.Identifier, d.Identifier.Catalog = v.identifier("product"), catalog.Identifier
	d.Identifier.SKU, d.Identifier.MPN = sortable(e.SKU), exact(e.MPN)
	return d
}

// Facts builds an entry's ProductFacts.
func (p *Products) Facts(store *Store, e *Entry) *ProductFacts {
	return &ProductFacts{
		Workspace:    baseWorkspace,
		Type:         e.Type(),
		Manufacturer: searchable(e.Manufacturer),
		Buyable:      e.Buyable,
		State:        e.State,
		Start:        formatTime(e.Start),
		End:          formatTime(e.End),
		Relationship: p.relationship(store, e),
		Associations: p.associations(store, e),
	}
}

// Content builds an entry's ProductContent.
func (p *Products) Content(v View, e *Entry) *ProductContent {
	description, shown := p.description(v, e), p.ShownItems(v, e)
	family, centres := withItems(e, shown), p.stockedAt(v, e, shown)
	content := &ProductContent{
		Wording:     description.wording(seoKeyword(v, e.seo)),
		Displayable: description.Published && p.HiddenByProduct(v, e) == nil,
		Prices:      p.prices(v, e, shown),
		Inventories: inventories(v.Store, family),
		StockedAt:   FormatIDs(centres),
		InStock:     len(centres) > 0,
		Attachments: p.attachments(v, e),
		Entitlement: p.Entitlement(v, e, shown),
	}
	content.Attributes, content.AttributeText = p.attributes(v, family, p.ParentProduct(v.Store, e))
	return content
}

// formatTime formats t as RFC 3339, which allows only the years 1 to 9999. The SQL queries return no time outside that range.
func formatTime(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}
