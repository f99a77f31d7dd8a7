package query

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"tidelta/internal/index"
	"tidelta/transforms"
)

// maxRelated is the most items, components and associated entries in one reply.
const maxRelated = 20_000

// Attachment is a file or a link that belongs to an entry.
type Attachment struct {
	ID       string `json:"attachmentAssetID"`
	Path     string `json:"attachmentAssetPath"`
	MIMEType string `json:"mimeType,omitempty"`
	Name     string `json:"name,omitempty"`
	Usage    string `json:"usage,omitempty"`
}

// entrySet is the entries that a call has read. An id that was asked for and is not shown has nil.
type entrySet struct {
	*scope
	byID map[string]*entryDocument
	// parameter is the one to blame if the entries are too many.
	parameter string
	room      int // for how many more related entries in the reply
}

func (sc *scope) newEntrySet(parameter string) *entrySet {
	return &entrySet{scope: sc, byID: map[string]*entryDocument{}, parameter: parameter, room: maxRelated}
}

func (s *entrySet) find(condition object, size int, grouped bool, found *[]entryDocument) question {
	query := object{"filter": s.families(condition)}
	if grouped {
		query["should"] = s.groupings()
	}
	fields := append(s.rowFields(), "description.long", "relationship.item", "relationship.component", "associations", "attachments")
	if s.catalog == "" {
		size = min(size*s.catalogs, maxWindow)
	}
	return s.question(index.Product, object{"query": object{"bool": query}, "size": size, "_source": fields}, s.entriesInto(found))
}

// read adds to the set, in one round trip, some items, some other entries, and the products of the entries that it
// already has. Only the others and the products are read with their groupings. No id is asked for twice.
func (s *entrySet) read(ctx context.Context, items, others []string) error {
	for _, d := range s.byID {
		if d != nil && d.Listing == nil {
			others = append(others, d.Relationship.Product.ID)
		}
	}
	var found []entryDocument
	var questions []question
	add := func(ids []string, grouped bool) {
		ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
			_, asked := s.byID[id]
			if !asked {
				s.byID[id] = nil
			}
			return asked
		})
		for page := range slices.Chunk(ids, maxWindow) {
			questions = append(questions, s.find(terms("id.catentry", page), len(page), grouped, &found))
		}
	}
	add(others, true)
	add(items, false)
	if len(s.byID) > maxRelated+maxKeys {
		return s.tooMany()
	}
	err := s.ask(ctx, questions...)
	s.add(found)
	return err
}

func (s *entrySet) add(found []entryDocument) {
	for i := range found {
		s.byID[found[i].ID.Entry] = &found[i]
	}
}

func (s *entrySet) tooMany() error {
	return wrong(s.parameter, "names entries that have more than %d items, components and associations in all: ask for fewer", maxRelated)
}

// shown returns nil for an entry that is not shown, or whose product is not. An item can be in a
// contract's range without its product.
func (s *entrySet) shown(id string) *entryDocument {
	if d := s.byID[id]; d != nil && s.isInRange(d) && (d.Listing != nil || s.byID[d.Relationship.Product.ID] != nil) {
		return d
	}
	return nil
}

// details answers a call for entries by id or by part number.
func (sc *scope) details(ctx context.Context, ids, partNumbers []string) (Products, error) {
	s := sc.newEntrySet("id")
	if len(ids) == 0 {
		s.parameter = "partNumber"
	}
	var found []entryDocument
	// Several owners may use one part number.
	named := anyOf(terms("id.catentry", ids), terms("identifier.sku.raw", partNumbers))
	if err := sc.ask(ctx, s.find(named, len(ids)+10*len(partNumbers), true, &found)); err != nil {
		return Products{}, err
	}
	s.add(found)
	if err := s.readRelated(ctx, found); err != nil {
		return Products{}, err
	}

	for _, partNumber := range partNumbers {
		for _, d := range found {
			if d.Identifier.SKU.Raw == partNumber && !slices.Contains(ids, d.ID.Entry) {
				ids = append(slices.Clip(ids), d.ID.Entry)
			}
		}
	}
	reply := newProducts()
	for _, id := range ids {
		if d := s.shown(id); d != nil {
			reply.Contents = append(reply.Contents, s.inDetail(d))
		}
	}
	if reply.Total = len(reply.Contents); s.room < 0 {
		return Products{}, s.tooMany()
	}
	return reply, nil
}

// readRelated takes one round trip for a product, and up to three for a bundle or an item that is associated.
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
	if err := s.read(ctx, items, nil); err != nil {
		return err
	}
	if err := s.read(ctx, nil, nil); err != nil {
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

// entry is a row with the entry's own long description and image.
func (s *entrySet) entry(d *entryDocument) Entry {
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

// related returns nil for an entry that is not shown, and once the reply is full.
func (s *entrySet) related(id string) *entryDocument {
	if s.room--; s.room < 0 {
		return nil
	}
	return s.shown(id)
}

func (s *entrySet) withItems(d *entryDocument) Entry {
	e, prices := s.entry(d), map[float64]string{}
	for _, relative := range s.itemsOf(d) {
		if item := s.related(relative.ID); item != nil {
			e.Items = append(e.Items, s.entry(item))
			written := item.Prices[s.priceGroup()][s.currency]
			if price, err := written.Float64(); err == nil {
				prices[price] = written.String()
			}
		}
	}
	e.NumberOfSKUs, e.HasSingleSKU = strconv.Itoa(len(e.Items)), len(e.Items) == 1
	if d.Listing == nil && len(e.Items) > 0 { // a variant, whose items the engine has not summed up
		e.Grouping = Grouping{Count: len(e.Items)}
		if sorted := slices.Sorted(maps.Keys(prices)); len(sorted) > 0 {
			e.Grouping.MinPrice, e.Grouping.MaxPrice = prices[sorted[0]], prices[sorted[len(sorted)-1]]
		}
	}
	return e
}

func (s *entrySet) inDetail(d *entryDocument) Entry {
	e := s.withItems(d)
	for _, relative := range d.Relationship.Component {
		if document := s.related(relative.ID); document != nil {
			component := s.withItems(document)
			if component.Quantity = formatNumber(relative.Quantity); component.Quantity == "" || component.Quantity == "0" {
				component.Quantity = "1"
			}
			e.Components = append(e.Components, component)
		}
	}
	for _, association := range d.Associations {
		if document := s.related(association.ID); document != nil {
			associated := s.entry(document)
			associated.AssociationType = association.Type
			e.Associations = append(e.Associations, associated)
		}
	}
	return e
}
