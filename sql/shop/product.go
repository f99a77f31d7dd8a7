package shop

import (
	"context"
	"slices"
	"time"

	"tidelta/sql"
	"tidelta/transforms"
)

// AnyOffer is an offer, whether or not documents use it. Each field after OfferRow is a reason for documents to leave the offer
// out, and is set only if that reason applies.
type AnyOffer struct {
	transforms.OfferRow
	Unpublished, Deleted             bool
	Starts, Ended                    string
	MinimumQuantity, MaximumQuantity string
}

// AllOffers reads every offer of the entries, even the offers that documents leave out.
func AllOffers(ctx context.Context, s *sql.Snapshot, entries []int64) ([]AnyOffer, error) {
	return sql.Rows[AnyOffer](ctx, s, query("product/any_offers"), entries, s.Now)
}

// NamedEntry is an entry and its part number. A part number is unique only per owner, so several entries may share one.
type NamedEntry struct {
	PartNumber string
	ID         int64
}

// EntriesNamed finds entries by part number.
func EntriesNamed(ctx context.Context, db *sql.DB, partNumbers []string) ([]NamedEntry, error) {
	return sql.Rows[NamedEntry](ctx, db, query("product/named"), partNumbers)
}

// ReadProducts reads the rows for product documents.
func ReadProducts(ctx context.Context, s *sql.Snapshot, stores []transforms.Store, ids []int64) (*transforms.ProductRows, error) {
	p := productRead{ids: ids, now: s.Now, languages: languagesOf(stores...), paths: pathsOf(stores), stores: storeIDs(stores)}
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
	return &p.rows, lookUpInTurn(ctx, s, p.entries, p.references, p.categories)
}

type productRead struct {
	ids, stores, stockists, paths, languages []int64
	compared                                 []int64 // the attributes whose values a catalog filter compares with a text or a number
	now                                      time.Time
	rows                                     transforms.ProductRows
}

func (p *productRead) links(r *sql.Reads) {
	collect(r, &p.rows.Relations, "product/relations", p.ids)
	collect(r, &p.rows.Associations, "product/associations", p.ids)
	collect(r, &p.rows.PriceLists, "product/price_lists", p.paths)
	r.PlanFreely()
	collect(r, &p.rows.Rules.Named, "price_rule/named")
	sql.CollectValues(r, &p.compared, query("filter/compared_attributes"))
}

// The entries method reads the rows of the batch's entries. For related entries, such as parents, it reads only the rows needed.
func (p *productRead) entries(r *sql.Reads) {
	var (
		batch     = newIDSet(p.ids)
		named     = newIDSet(p.ids) // entries whose CATENTRY row is needed
		inherited = newIDSet(p.ids) // entries whose full description is needed
		merged    = newIDSet(p.ids) // entries whose attributes and categories are needed
		parts     = newIDSet(p.ids) // entries whose offers and stock are needed
		listed    = newIDSet(p.ids) // entries whose list prices are needed
		flagged   = idSet{}         // entries whose published flag is needed

		listedItems = idSet{}
	)
	for _, relation := range p.rows.Relations {
		named.add(relation.Parent, relation.Child)
		if relation.IsOfProduct() {
			flagged.add(relation.Parent)
		}
		if relation.IsOfProduct() && batch[relation.Child] {
			inherited.add(relation.Parent)
			merged.add(relation.Parent)
		}
		if relation.IsItem() && batch[relation.Parent] {
			merged.add(relation.Child)
			listedItems.add(relation.Child)
		}
		if relation.IsComponent() && batch[relation.Parent] {
			listed.add(relation.Child)
		}
		if relation.IsItem() || relation.IsComponent() {
			parts.add(relation.Child)
		}
	}
	// A catalog filter tests an item against the data of one of its parent products. That parent is chosen later, so read all parents.
	for _, relation := range p.rows.Relations {
		if relation.IsOfProduct() && listedItems[relation.Child] {
			merged.add(relation.Parent)
		}
	}
	for _, association := range p.rows.Associations {
		named.add(association.To)
	}
	inheritedIDs, partIDs := inherited.sorted(), parts.sorted()
	flagged.add(partIDs...)
	flaggedOnly := slices.DeleteFunc(flagged.sorted(), func(id int64) bool { return inherited[id] })
	lists := idsOf(p.rows.PriceLists, func(r transforms.PriceListRow) int64 { return r.List })
	for _, element := range p.rows.Rules.Elements {
		lists = append(lists, element.Lists...)
	}

	collect(r, &p.rows.Entries, "product/entries", named.sorted())
	collect(r, &p.rows.Descriptions, "product/descriptions", inheritedIDs, p.languages)
	collect(r, &p.rows.Descriptions, "product/short_descriptions", flaggedOnly, p.languages)
	collect(r, &p.rows.Overrides, "product/overrides", flagged.sorted(), p.stores)
	collect(r, &p.rows.SEO, "shared/seo_keywords", p.ids, transforms.ProductToken)
	collect(r, &p.rows.Placements, "product/placements", merged.sorted())
	collect(r, &p.rows.Assignments, "product/assignments", merged.sorted())
	collect(r, &p.rows.Offers, "product/offers", partIDs, lists, p.now)
	collect(r, &p.rows.ListPrices, "product/list_prices", listed.sorted())
	collect(r, &p.rows.Stock, "product/stock", partIDs, p.stockists)
	collect(r, &p.rows.Attachments, "product/attachments", p.ids)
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
	collect(r, &p.rows.Units, "attribute/units", p.languages)
	collect(r, &p.rows.Dictionary.Values, "attribute/values", values)
	collect(r, &p.rows.Dictionary.ValueDescriptions, "attribute/value_descriptions", values, p.languages)
	if len(p.compared) > 0 {
		collect(r, &p.rows.ComparedValues, "filter/assigned_values", values, p.compared)
	}
	if len(targets) > 0 {
		collect(r, &p.rows.AttachmentDescriptions, "product/attachment_descriptions", targets, p.languages)
		collect(r, &p.rows.RelationDescriptions, "product/relation_descriptions", relations, p.languages)
	}
	collect(r, &p.rows.Hierarchy.Links, "category/links_above", categories)
}

func (p *productRead) categories(r *sql.Reads) {
	collectLinked(r, &p.rows.Hierarchy, nil, p.languages)
}

// TallyProducts counts the entries that are in a store's catalogs.
func TallyProducts(ctx context.Context, s *sql.Snapshot, store transforms.Store) (Tally, error) {
	return tally(ctx, s, "product/count", store.Path, catalogsOf(store))
}

// ProductKeys lists the currencies, attributes, categories and price rules that get their own fields in the product mapping.
type ProductKeys struct {
	Currencies []UsedCurrency
	Attributes []int64
	Categories []UsedCategory
	Rules      transforms.RuleRows
}

// UsedCurrency is a currency that occurs in the table LISTPRICE (if List is true) or OFFERPRICE (if not).
type UsedCurrency struct {
	Code string
	List bool
}

// UsedCategory is a category that contains an entry and can be reached from the top of its catalog.
type UsedCategory struct{ Catalog, ID int64 }

// ReadProductKeys scans the whole catalog for a store's ProductKeys.
func ReadProductKeys(ctx context.Context, s *sql.Snapshot, store transforms.Store) (keys ProductKeys, err error) {
	err = s.Scan(ctx, func(r *sql.Reads) {
		collect(r, &keys.Currencies, "product/used_currencies")
		sql.CollectValues(r, &keys.Attributes, query("product/used_attributes"), store.Path)
		collect(r, &keys.Categories, "product/used_categories", store.Path, catalogsOf(store))
		collect(r, &keys.Rules.Named, "price_rule/named")
	})
	if err == nil {
		err = readNamedRules(ctx, s, []transforms.Store{store}, &keys.Rules)
	}
	return keys, err
}
