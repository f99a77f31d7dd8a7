package sql

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"tidelta/transforms"
)

// ReadProducts reads what the documents of some entries are built from. Each step is a round
// trip, and finds the ids that the next one asks for.
func (s *Snapshot) ReadProducts(ctx context.Context, stores []transforms.Store, ids []int64) (*transforms.ProductRows, error) {
	p := productRead{
		ids: ids, now: s.Now, languages: languagesOf(stores), paths: pathsOf(stores),
		stores: idsOf(stores, func(s transforms.Store) int64 { return s.ID }),
	}
	for _, step := range []func(*reads){p.links, p.entries, p.references, p.categories} {
		if err := s.lookUp(ctx, step); err != nil {
			return nil, err
		}
	}
	return &p.rows, nil
}

type productRead struct {
	ids, stores, paths, languages []int64
	now                           time.Time
	rows                          transforms.ProductRows
}

func (p *productRead) links(r *reads) {
	collect(r, &p.rows.Relations, "product/relations", p.ids)
	collect(r, &p.rows.Associations, "product/associations", p.ids)
	collect(r, &p.rows.PriceLists, "product/price_lists", p.paths)
}

// entries reads of each relative only what can show in the batch's documents.
func (p *productRead) entries(r *reads) {
	var (
		batch   = newIDSet(p.ids)
		named   = newIDSet(p.ids) // appear by id, if they are live
		placing = newIDSet(p.ids) // give their placements
		merged  = newIDSet(p.ids) // give their attributes and stock
		priced  = newIDSet(p.ids) // give their offers, some only if they are published
	)
	for _, relation := range p.rows.Relations {
		named.add(relation.Parent, relation.Child)
		if relation.IsOfProduct() && batch.has(relation.Child) {
			placing.add(relation.Parent)
		}
		if relation.IsItem() && batch.has(relation.Parent) {
			merged.add(relation.Child)
		}
		if relation.IsItem() || relation.IsComponent() {
			priced.add(relation.Child)
		}
	}
	for _, association := range p.rows.Associations {
		named.add(association.To)
	}
	mergedIDs, pricedIDs := merged.sorted(), priced.sorted()
	lists := idsOf(p.rows.PriceLists, func(r transforms.PriceListRow) int64 { return r.List })

	collect(r, &p.rows.Entries, "product/entries", named.sorted())
	collect(r, &p.rows.Descriptions, "product/descriptions", p.ids, p.languages)
	collect(r, &p.rows.Descriptions, "product/published", slices.DeleteFunc(slices.Clone(pricedIDs), batch.has), p.languages)
	collect(r, &p.rows.Overrides, "product/overrides", pricedIDs, p.stores)
	collect(r, &p.rows.SEO, "shared/seo_keywords", p.ids, "ProductToken")
	collect(r, &p.rows.Placements, "product/placements", placing.sorted())
	collect(r, &p.rows.Assignments, "product/assignments", mergedIDs)
	collect(r, &p.rows.Offers, "product/offers", pricedIDs, lists, p.now)
	collect(r, &p.rows.ListPrices, "product/list_prices", p.ids)
	collect(r, &p.rows.Stock, "product/stock", mergedIDs, p.paths)
	collect(r, &p.rows.Attachments, "product/attachments", p.ids)
}

func (p *productRead) references(r *reads) {
	var (
		attributes = idsOf(p.rows.Assignments, func(r transforms.AssignmentRow) int64 { return r.Attribute })
		values     = idsOf(p.rows.Assignments, func(r transforms.AssignmentRow) int64 { return r.Value })
		targets    = idsOf(p.rows.Attachments, func(r transforms.AttachmentRow) int64 { return r.Target })
		categories = idsOf(p.rows.Placements, func(r transforms.PlacementRow) int64 { return r.Category })
	)
	collectAttributes(r, &p.rows.Dictionary, attributes, p.languages)
	collect(r, &p.rows.Dictionary.Values, "attribute/values", values)
	collect(r, &p.rows.Dictionary.ValueDescriptions, "attribute/value_descriptions", values, p.languages)
	collect(r, &p.rows.AttachmentDescriptions, "product/attachment_descriptions", targets, p.languages)
	collect(r, &p.rows.Hierarchy.Links, "category/links_above", categories)
}

func (p *productRead) categories(r *reads) {
	collectLinked(r, &p.rows.Hierarchy, nil, p.languages)
}

// TallyProducts counts the entries placed in a store's catalogs.
func (s *Snapshot) TallyProducts(ctx context.Context, store transforms.Store) (Tally, error) {
	return s.tally(ctx, "product/count", store.Path, catalogsOf(store))
}

// ProductKeys lists what the fields of a store's product documents can be named after.
type ProductKeys struct {
	Currencies []UsedCurrency
	Attributes []int64
	Categories []UsedCategory
}

// UsedCurrency is the currency of some list price or, if not List, of some offer.
type UsedCurrency struct {
	Code string
	List bool
}

// UsedCategory is a reachable category in which some entry is placed.
type UsedCategory struct{ Catalog, ID int64 }

// ReadProductKeys goes through the whole catalog.
func (s *Snapshot) ReadProductKeys(ctx context.Context, store transforms.Store) (keys ProductKeys, err error) {
	err = s.survey(ctx, func(r *reads) {
		collect(r, &keys.Currencies, "product/used_currencies")
		collectWith(r, &keys.Attributes, pgx.RowTo[int64], "product/used_attributes", store.Path)
		collect(r, &keys.Categories, "product/used_categories", store.Path, catalogsOf(store))
	})
	return keys, err
}
