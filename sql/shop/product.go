package shop

import (
	"context"
	"slices"
	"time"

	"tidelta/sql"
	"tidelta/transforms"
)

// AnyOffer is an offer's price, or an offer that has none. Each further field is zero unless it
// keeps the offer from counting.
type AnyOffer struct {
	transforms.OfferRow
	Unpublished, Deleted             bool
	Starts, Ended                    string
	MinimumQuantity, MaximumQuantity string
}

// AllOffers reads the offers of some entries, including those that documents leave out.
func AllOffers(ctx context.Context, s *sql.Snapshot, entries []int64) ([]AnyOffer, error) {
	return sql.Rows[AnyOffer](ctx, s, query("product/any_offers"), entries, s.Now)
}

// NamedEntry is an entry and its part number. Several owners may use one part number.
type NamedEntry struct {
	PartNumber string
	ID         int64
}

// EntriesNamed finds entries by part number.
func EntriesNamed(ctx context.Context, db *sql.DB, partNumbers []string) ([]NamedEntry, error) {
	return sql.Rows[NamedEntry](ctx, db, query("product/named"), partNumbers)
}

// ReadProducts reads what the documents of some entries are built from. Each step is a round
// trip, and finds the ids that the next one asks for.
func ReadProducts(ctx context.Context, s *sql.Snapshot, stores []transforms.Store, ids []int64) (*transforms.ProductRows, error) {
	p := productRead{
		ids: ids, now: s.Now, languages: languagesOf(stores), paths: pathsOf(stores),
		stores: idsOf(stores, func(s transforms.Store) int64 { return s.ID }),
	}
	p.stockists = slices.Clone(p.stores)
	for _, store := range stores {
		p.stockists = append(p.stockists, store.Suppliers...)
	}
	if err := s.LookUp(ctx, p.links); err != nil {
		return nil, err
	}
	if err := readNamedRules(ctx, s, stores, &p.rows.Rules); err != nil {
		return nil, err
	}
	for _, step := range []func(*sql.Reads){p.entries, p.references, p.categories} {
		if err := s.LookUp(ctx, step); err != nil {
			return nil, err
		}
	}
	return &p.rows, nil
}

type productRead struct {
	ids, stores, stockists, paths, languages []int64
	compared                                 []int64 // the attributes that filters compare by text or number
	now                                      time.Time
	rows                                     transforms.ProductRows
}

func (p *productRead) links(r *sql.Reads) {
	sql.Collect(r, &p.rows.Relations, query("product/relations"), p.ids)
	sql.Collect(r, &p.rows.Associations, query("product/associations"), p.ids)
	sql.Collect(r, &p.rows.PriceLists, query("product/price_lists"), p.paths)
	r.PlanFreely()
	sql.Collect(r, &p.rows.Rules.Named, query("price_rule/named"))
	sql.CollectValues(r, &p.compared, query("filter/compared_attributes"))
}

// entries reads of each relative only what can show in the batch's documents.
func (p *productRead) entries(r *sql.Reads) {
	var (
		batch     = newIDSet(p.ids)
		named     = newIDSet(p.ids) // appear by id, if they are live
		inherited = newIDSet(p.ids) // give their whole descriptions
		merged    = newIDSet(p.ids) // give their attributes and placements
		parts     = newIDSet(p.ids) // give their offers and stock, some only if they are published
		listed    = newIDSet(p.ids) // give their list prices
		flagged   = idSet{}         // are published or not, which may decide if an item is shown

		listedItems = idSet{}
	)
	for _, relation := range p.rows.Relations {
		named.add(relation.Parent, relation.Child)
		if relation.IsOfProduct() {
			flagged.add(relation.Parent)
		}
		if relation.IsOfProduct() && batch.has(relation.Child) {
			inherited.add(relation.Parent)
			merged.add(relation.Parent)
		}
		if relation.IsItem() && batch.has(relation.Parent) {
			merged.add(relation.Child)
			listedItems.add(relation.Child)
		}
		if relation.IsComponent() && batch.has(relation.Parent) {
			listed.add(relation.Child)
		}
		if relation.IsItem() || relation.IsComponent() {
			parts.add(relation.Child)
		}
	}
	// A listed item is in a contract's range or not by its own product, which may be another than the one that lists it.
	for _, relation := range p.rows.Relations {
		if relation.IsOfProduct() && listedItems.has(relation.Child) {
			merged.add(relation.Parent)
		}
	}
	for _, association := range p.rows.Associations {
		named.add(association.To)
	}
	inheritedIDs, partIDs := inherited.sorted(), parts.sorted()
	flagged.add(partIDs...)
	lists := idsOf(p.rows.PriceLists, func(r transforms.PriceListRow) int64 { return r.List })
	for _, element := range p.rows.Rules.Elements {
		lists = append(lists, element.Lists...)
	}

	sql.Collect(r, &p.rows.Entries, query("product/entries"), named.sorted())
	sql.Collect(r, &p.rows.Descriptions, query("product/descriptions"), inheritedIDs, p.languages)
	sql.Collect(r, &p.rows.Descriptions, query("product/short_descriptions"), slices.DeleteFunc(flagged.sorted(), inherited.has), p.languages)
	sql.Collect(r, &p.rows.Overrides, query("product/overrides"), flagged.sorted(), p.stores)
	sql.Collect(r, &p.rows.SEO, query("shared/seo_keywords"), p.ids, "ProductToken")
	sql.Collect(r, &p.rows.Placements, query("product/placements"), merged.sorted())
	sql.Collect(r, &p.rows.Assignments, query("product/assignments"), merged.sorted())
	sql.Collect(r, &p.rows.Offers, query("product/offers"), partIDs, lists, p.now)
	sql.Collect(r, &p.rows.ListPrices, query("product/list_prices"), listed.sorted())
	sql.Collect(r, &p.rows.Stock, query("product/stock"), partIDs, p.stockists)
	sql.Collect(r, &p.rows.Attachments, query("product/attachments"), p.ids)
}

func (p *productRead) references(r *sql.Reads) {
	var (
		attributes = idsOf(p.rows.Assignments, func(r transforms.AssignmentRow) int64 { return r.Attribute })
		values     = idsOf(p.rows.Assignments, func(r transforms.AssignmentRow) int64 { return r.Value })
		targets    = idsOf(p.rows.Attachments, func(r transforms.AttachmentRow) int64 { return r.Target })
		relations  = idsOf(p.rows.Attachments, func(r transforms.AttachmentRow) int64 { return r.Relation })
		categories = idsOf(p.rows.Placements, func(r transforms.PlacementRow) int64 { return r.Category })
	)
	collectAttributes(r, &p.rows.Dictionary, attributes, p.languages)
	sql.Collect(r, &p.rows.Dictionary.Facets, query("attribute/facets"), attributes)
	sql.Collect(r, &p.rows.Units, query("attribute/units"), p.languages)
	sql.Collect(r, &p.rows.Dictionary.Values, query("attribute/values"), values)
	sql.Collect(r, &p.rows.Dictionary.ValueDescriptions, query("attribute/value_descriptions"), values, p.languages)
	if len(p.compared) > 0 {
		sql.Collect(r, &p.rows.ComparedValues, query("filter/assigned_values"), values, p.compared)
	}
	if len(targets) > 0 {
		sql.Collect(r, &p.rows.AttachmentDescriptions, query("product/attachment_descriptions"), targets, p.languages)
		sql.Collect(r, &p.rows.RelationDescriptions, query("product/relation_descriptions"), relations, p.languages)
	}
	sql.Collect(r, &p.rows.Hierarchy.Links, query("category/links_above"), categories)
}

func (p *productRead) categories(r *sql.Reads) {
	collectLinked(r, &p.rows.Hierarchy, nil, p.languages)
}

// TallyProducts counts the entries placed in a store's catalogs.
func TallyProducts(ctx context.Context, s *sql.Snapshot, store transforms.Store) (Tally, error) {
	return tally(ctx, s, "product/count", store.Path, catalogsOf(store))
}

// ProductKeys lists what the fields of a store's product documents can be named after.
type ProductKeys struct {
	Currencies []UsedCurrency
	Attributes []int64
	Categories []UsedCategory
	Rules      transforms.RuleRows
}

// UsedCurrency is the currency of some list price or, if not List, of some offer.
type UsedCurrency struct {
	Code string
	List bool
}

// UsedCategory is a reachable category in which some entry is placed.
type UsedCategory struct{ Catalog, ID int64 }

// ReadProductKeys goes through the whole catalog.
func ReadProductKeys(ctx context.Context, s *sql.Snapshot, store transforms.Store) (keys ProductKeys, err error) {
	err = s.Scan(ctx, func(r *sql.Reads) {
		sql.Collect(r, &keys.Currencies, query("product/used_currencies"))
		sql.CollectValues(r, &keys.Attributes, query("product/used_attributes"), store.Path)
		sql.Collect(r, &keys.Categories, query("product/used_categories"), store.Path, catalogsOf(store))
		sql.Collect(r, &keys.Rules.Named, query("price_rule/named"))
	})
	if err == nil {
		err = readNamedRules(ctx, s, []transforms.Store{store}, &keys.Rules)
	}
	return keys, err
}
