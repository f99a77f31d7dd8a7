package query

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strconv"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/transforms"
)

const (
	maxRelated        = 20_000    // the most items, components and associated entries in one reply, to bound its memory
	entriesAtOnce     = 200       // the most ids in one engine request; an entrySet with more ids compresses its documents
	usualFamily       = 128 << 10 // estimated bytes of memory for one entry with its items and associations
	usualItem         = 2 << 10   // estimated bytes of memory for one item's compressed document
	hitsPerPartNumber = 10        // hits to request per part number, since entries with different owners can share one
)

// Attachment is a file or a link that belongs to an entry.
type Attachment struct {
	ID       string `json:"attachmentAssetID"`
	Path     string `json:"attachmentAssetPath"`
	MIMEType string `json:"mimeType,omitempty"`
	Name     string `json:"name,omitempty"`
	Usage    string `json:"usage,omitempty"`
}

type entrySet struct {
	*scope
	byID      map[string]*entryDocument // nil if the id was searched for and not found
	parameter string                    // the request parameter to name in the error if there are too many entries
}

func (sc *scope) newEntrySet(parameter string) *entrySet {
	return &entrySet{scope: sc, byID: map[string]*entryDocument{}, parameter: parameter}
}

func (s *entrySet) find(condition object, size int, grouped bool, use func(search.Result) error) question {
	query := object{"filter": s.families(condition)}
	if grouped {
		query["should"] = s.groupings()
	}
	fields := append(s.rowFields(), "description.long", "relationship.item", "relationship.component", "associations", "attachments")
	if s.catalog == "" {
		size = min(size*s.catalogs, maxWindow)
	}
	return s.question(index.Product, object{"query": object{"bool": query}, "size": size, "_source": fields}, use)
}

// The read method fetches the given ids, and the parent products of the items already in the set. It fetches no id twice.
// For those products and the ids in `others`, the engine also computes a Grouping (the item count and price range).
func (s *entrySet) read(ctx context.Context, items, others []string) error {
	for _, d := range s.byID {
		if d != nil && d.Listing == nil {
			others = append(others, d.Relationship.Product.ID)
		}
	}
	others, items = unasked(s.byID, others), unasked(s.byID, items)
	if len(s.byID) > maxRelated+maxKeys {
		return s.tooMany()
	}
	if err := expect(ctx, s.parameter, usualItem*(len(others)+len(items))); err != nil {
		return err
	}
	questions := slices.Concat(s.inPages(ctx, others, true), s.inPages(ctx, items, false))
	if len(others)+len(items) <= entriesAtOnce {
		return s.ask(ctx, questions...)
	}
	return s.askInTurn(ctx, questions)
}

// readWithProducts reads items and then their products, because an item is hidden if its product is hidden.
func (s *entrySet) readWithProducts(ctx context.Context, items []string) error {
	if err := s.read(ctx, items, nil); err != nil {
		return err
	}
	return s.read(ctx, nil, nil)
}

// unasked returns the ids that are not keys of byID yet, and adds them with a nil value, so that no id is requested twice.
func unasked[T any](byID map[string]*T, ids []string) (fresh []string) {
	for _, id := range ids {
		if _, asked := byID[id]; !asked {
			byID[id] = nil
			fresh = append(fresh, id)
		}
	}
	return fresh
}

func (s *entrySet) inPages(ctx context.Context, ids []string, grouped bool) (questions []question) {
	for page := range slices.Chunk(ids, entriesAtOnce) {
		questions = append(questions, s.find(terms("id.catentry", page), len(page), grouped, func(result search.Result) error {
			var found []entryDocument
			err := s.entriesInto(&found)(result)
			if err == nil && len(s.byID) > entriesAtOnce {
				err = pack(ctx, found, result.Hits.Hits)
			}
			s.add(found)
			return err
		}))
	}
	return questions
}

func (s *entrySet) add(found []entryDocument) {
	for i := range found {
		s.byID[found[i].ID.Entry] = &found[i]
	}
}

func (s *entrySet) tooMany() error {
	return invalid(s.parameter, "names entries that have more than %d items, components and associations in all: ask for fewer", maxRelated)
}

// The shown method returns an entry's document, or nil if the entry or its product is hidden.
// The contract's filter is applied to the entry, but not to its product.
func (s *entrySet) shown(id string) *entryDocument {
	if d := s.byID[id]; d != nil && s.isInRange(d) && (d.Listing != nil || s.byID[d.Relationship.Product.ID] != nil) {
		return d
	}
	return nil
}

func (sc *scope) details(ctx context.Context, ids, partNumbers []string) (ProductsReply, error) {
	s := sc.newEntrySet("id")
	if len(ids) == 0 {
		s.parameter = "partNumber"
	}
	if err := expect(ctx, s.parameter, usualFamily*(len(ids)+len(partNumbers))); err != nil {
		return ProductsReply{}, err
	}
	var found []entryDocument
	named := anyOf(terms("id.catentry", ids), terms("identifier.sku.raw", partNumbers))
	if err := sc.ask(ctx, s.find(named, len(ids)+hitsPerPartNumber*len(partNumbers), true, sc.entriesInto(&found))); err != nil {
		return ProductsReply{}, err
	}
	s.add(found)
	if err := s.readRelated(ctx, found); err != nil {
		return ProductsReply{}, err
	}

	for _, partNumber := range partNumbers {
		for _, d := range found {
			if d.Identifier.SKU.Raw == partNumber {
				ids = transforms.AppendNew(slices.Clip(ids), d.ID.Entry)
			}
		}
	}
	total, related := 0, 0
	for _, id := range ids {
		if d := s.shown(id); d != nil {
			total++
			related += s.countRelated(d)
		}
	}
	if related > maxRelated {
		return ProductsReply{}, s.tooMany()
	}
	reply := ProductsReply{newProducts(), eachShown(s, ids, func(id string) string { return id }, s.inDetail)}
	reply.products.Total = total
	return reply, nil
}

func (s *entrySet) countRelated(d *entryDocument) int {
	count := len(s.itemsOf(d)) + len(d.Relationship.Component) + len(d.Associations)
	for _, relative := range d.Relationship.Component {
		if component := s.shown(relative.ID); component != nil {
			count += len(s.itemsOf(component))
		}
	}
	return count
}

func (s *entrySet) readRelated(ctx context.Context, entries []entryDocument) error {
	var items, components, associated []string
	for _, d := range entries {
		items, components = appendIDs(items, d.Relationship.Item), appendIDs(components, d.Relationship.Component)
		for _, association := range d.Associations {
			associated = append(associated, association.ID)
		}
	}
	if err := s.read(ctx, items, slices.Concat(components, associated)); err != nil {
		return err
	}
	items = nil
	for _, id := range slices.Compact(slices.Sorted(slices.Values(components))) {
		if d := s.byID[id]; d != nil {
			items = appendIDs(items, d.Relationship.Item)
		}
	}
	if err := s.readWithProducts(ctx, items); err != nil {
		return err
	}
	return s.readItemsInRange(ctx)
}

func appendIDs(ids []string, relatives []transforms.Relative) []string {
	for _, relative := range relatives {
		ids = append(ids, relative.ID)
	}
	return ids
}

func (s *entrySet) entry(d *entryDocument) Entry {
	d = s.unpacked(d)
	details := d.AttributeDetails
	if product := s.byID[d.Relationship.Product.ID]; details == nil && product != nil {
		details = product.AttributeDetails
	}
	s.sumUpItems(d)
	e := s.row(d, details)
	if s.shown(d.Relationship.Product.ID) != nil {
		e.Product = d.Relationship.Product.ID
	}
	e.LongDescription, e.FullImage = d.Description.Long, d.URL.Image
	for _, a := range d.Attachments {
		e.Attachments = append(e.Attachments, Attachment{a.ID, a.URL, a.MIME, a.Name.Raw, a.Rule})
	}
	return e
}

func eachShown[T any](s *entrySet, references []T, idOf func(T) string, describe func(T, *entryDocument) detail) iter.Seq[detail] {
	return func(yield func(detail) bool) {
		for _, reference := range references {
			if d := s.shown(idOf(reference)); d != nil && !yield(describe(reference, d)) {
				return
			}
		}
	}
}

func relativeID(r transforms.Relative) string { return r.ID }

func (s *entrySet) withItems(d *entryDocument) detail {
	e, count, prices := s.entry(d), 0, map[float64]string{}
	for _, relative := range s.itemsOf(d) {
		if item := s.shown(relative.ID); item != nil {
			count++
			if price, err := strconv.ParseFloat(item.indexedPrice, 64); err == nil {
				prices[price] = item.indexedPrice
			}
		}
	}
	e.NumberOfSKUs, e.HasSingleSKU = strconv.Itoa(count), count == 1
	if d.Listing == nil && count > 0 { // d is a variant, so the engine has not computed its item count and price range
		e.Grouping = Grouping{Count: count}
		if sorted := slices.Sorted(maps.Keys(prices)); len(sorted) > 0 {
			e.Grouping.MinPrice, e.Grouping.MaxPrice = prices[sorted[0]], prices[sorted[len(sorted)-1]]
		}
	}
	return detail{Entry: e, items: eachShown(s, s.itemsOf(d), relativeID, s.asItem)}
}

func (s *entrySet) inDetail(_ string, d *entryDocument) detail {
	e := s.withItems(d)
	e.components = eachShown(s, d.Relationship.Component, relativeID, s.asComponent)
	e.associations = eachShown(s, d.Associations, func(a transforms.Association) string { return a.ID }, s.asAssociated)
	return e
}

func (s *entrySet) asItem(_ transforms.Relative, d *entryDocument) detail {
	return detail{Entry: s.entry(d)}
}

func (s *entrySet) asComponent(relative transforms.Relative, d *entryDocument) detail {
	component := s.withItems(d)
	component.Quantity = formatNumber(relative.Quantity)
	if component.Quantity == "" || component.Quantity == "0" {
		component.Quantity = "1"
	}
	return component
}

func (s *entrySet) asAssociated(association transforms.Association, d *entryDocument) detail {
	associated := detail{Entry: s.entry(d)}
	associated.AssociationType = association.Type
	return associated
}
