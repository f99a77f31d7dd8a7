package search

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/elastic/go-elasticsearch/v8/esapi"
)

// fieldLimit is the mapping size at which category and attribute fields stop being added. Every node keeps the mapping in memory.
const fieldLimit = 100_000

// engineFieldLimit is the index setting total_fields.limit. It is above fieldLimit to leave room for fields that must
// always be mapped, such as prices and category paths, and for instances that add fields at the same time.
const engineFieldLimit = 2 * fieldLimit

// listedItems is the nested field, under a document's "listing" field, that has the items of a product.
const listedItems = "listing.items"

// Field is a field of the product index whose name depends on the shop's data, such as attributes.<id>. tidelta maps
// these fields itself, because dynamic mapping would guess their types and update the cluster state once for each.
type Field struct {
	class       class
	catalog, id int64
	group, key  string
	leaf        string // the name of the field's mapping in leaves.json; empty means its class's default
}

// A class is a kind of Field. When an index is near its field limit, the classes listed first below get the remaining room.
type class int

const (
	customClass class = iota
	pathClass
	listedTextClass
	listedPriceClass
	priceClass
	attributeClass
	categoryClass
)

// CustomField returns the field custom.<path>. The argument `leaf` is the name of the field's mapping in leaves.json.
func CustomField(path, leaf string) Field { return Field{class: customClass, key: path, leaf: leaf} }

// PathField is path.<catalog>.
func PathField(catalog int64) Field { return Field{class: pathClass, catalog: catalog} }

// PriceField is prices.<group>.<currency>.
func PriceField(group, currency string) Field {
	return Field{class: priceClass, group: group, key: currency}
}

// ListedPriceField is listing.items.prices.<group>.<currency>.
func ListedPriceField(group, currency string) Field {
	return Field{class: listedPriceClass, group: group, key: currency}
}

// OnlySorted returns the numeric field f mapped with "index": false, which suffices for sorting and is cheaper to write.
func (f Field) OnlySorted() Field {
	f.leaf = "sorted_number"
	return f
}

// ListedTextField is listing.text.<language>.
func ListedTextField(language string) Field { return Field{class: listedTextClass, key: language} }

// AttributeField is attributes.<id>.
func AttributeField(id int64) Field { return Field{class: attributeClass, id: id} }

// CategoryField is category.<catalog>-<id>.
func CategoryField(catalog, id int64) Field {
	return Field{class: categoryClass, catalog: catalog, id: id}
}

// String is the field's path in a document.
func (f Field) String() string {
	switch f.class {
	case customClass:
		return "custom." + f.key
	case pathClass:
		return fmt.Sprintf("path.%d", f.catalog)
	case priceClass:
		return "prices." + f.group + "." + f.key
	case listedPriceClass:
		return listedItems + ".prices." + f.group + "." + f.key
	case listedTextClass:
		return "listing.text." + f.key
	case attributeClass:
		return fmt.Sprintf("attributes.%d", f.id)
	default:
		return fmt.Sprintf("category.%d-%d", f.catalog, f.id)
	}
}

// The classes table describes each class of Field. leaf names its mapping in leaves.json, and size is how many engine
// fields that mapping adds. A field is not mapped if that would take the index above `limit` fields.
var classes = [...]struct {
	leaf        string
	size, limit int
	firstFormat int // the document format that introduced the class
}{
	customClass:      {"", 4, engineFieldLimit, 1},
	pathClass:        {"product_path", 2, engineFieldLimit, 1},
	listedTextClass:  {"", 9, engineFieldLimit, 2},
	listedPriceClass: {"number", 3, engineFieldLimit, 2},
	priceClass:       {"number", 2, engineFieldLimit, 1}, // size counts the price and its parent object, prices.<group>
	attributeClass:   {"product_attribute", 5, fieldLimit, 1},
	categoryClass:    {"product_category", 3, fieldLimit, 1},
}

// KnownTo returns the fields that an index with the given document format supports. It drops fields that a later format
// introduced, since the index lacks their analysers.
func KnownTo(format int, fields []Field) []Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f Field) bool { return classes[f.class].firstFormat > format })
}

// fieldCacheIdle is how long an index stays in fieldCache after its last use. Reading its fields again takes only one request.
const fieldCacheIdle = 10 * time.Minute

// fieldCache remembers each index's mapped fields. Caching is safe because a field is never removed from a mapping.
type fieldCache struct {
	mu     sync.Mutex
	byUUID map[string]*indexFields
}

func (c *fieldCache) of(uuid string) *indexFields {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byUUID[uuid] == nil {
		maps.DeleteFunc(c.byUUID, func(_ string, x *indexFields) bool { return time.Since(x.lastUsed) > fieldCacheIdle })
		c.byUUID[uuid] = &indexFields{settled: map[Field]struct{}{}}
	}
	c.byUUID[uuid].lastUsed = time.Now()
	return c.byUUID[uuid]
}

type indexFields struct {
	lastUsed time.Time // guarded by fieldCache.mu

	mapping sync.Mutex      // guards mapped; separate from mu, so that readers of settled need not wait for the engine
	mapped  map[string]bool // the dotted field names in the mapping when it was last read

	mu      sync.RWMutex
	settled map[Field]struct{} // the fields that are mapped, or that the field limit has kept out
	full    bool
}

func (x *indexFields) unsettled(fields []Field) (unsettled map[Field]struct{}, full bool) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	unsettled = map[Field]struct{}{}
	for _, field := range fields {
		if _, ok := x.settled[field]; !ok {
			unsettled[field] = struct{}{}
		}
	}
	return unsettled, x.full
}

func (x *indexFields) settle(fields map[Field]struct{}, leftOut bool) (full bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	maps.Copy(x.settled, fields)
	x.full = x.full || leftOut
	return x.full
}

// MapFields adds any of the given fields that an index's mapping lacks, in one request. full is true if the field limit
// has kept a field out of the index's mapping, in this call or an earlier one.
func (c *Client) MapFields(ctx context.Context, index, uuid string, fields []Field) (full bool, err error) {
	known := c.fields.of(uuid)
	if unsettled, full := known.unsettled(fields); len(unsettled) == 0 {
		return full, nil
	}
	known.mapping.Lock()
	defer known.mapping.Unlock()
	unsettled, full := known.unsettled(fields)
	if len(unsettled) == 0 {
		return full, nil
	}

	wanted := slices.SortedFunc(maps.Keys(unsettled), compareFields)
	if slices.ContainsFunc(wanted, func(f Field) bool { return !known.mapped[f.String()] }) {
		// Other instances add fields too, so read the mapping again to learn how close it is to the field limit.
		known.mapped, err = c.mappedFields(ctx, index)
		if err != nil {
			return full, err
		}
	}
	fitting, leftOut := fit(wanted, known.mapped)
	err = c.putFields(ctx, index, fitting)
	if isOverFieldLimit(err) { // somebody has lowered the index's limit
		leftOut = true
		err = c.putFields(ctx, index, slices.DeleteFunc(fitting, func(f Field) bool { return f.class > priceClass }))
	}
	if err != nil && !isOverFieldLimit(err) {
		return full, err
	}
	return known.settle(unsettled, leftOut), nil
}

func compareFields(a, b Field) int {
	return cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(a.catalog, b.catalog), cmp.Compare(a.id, b.id),
		cmp.Compare(a.group, b.group), cmp.Compare(a.key, b.key))
}

func fit(fields []Field, mapped map[string]bool) (fitting []Field, leftOut bool) {
	count := len(mapped)
	for _, field := range fields {
		switch class := classes[field.class]; {
		case mapped[field.String()]:
		case count+class.size > class.limit:
			leftOut = true
		default:
			fitting = append(fitting, field)
			count += class.size
		}
	}
	return fitting, leftOut
}

type mappedObject struct{ Properties, Fields map[string]mappedObject }

func (o mappedObject) list(prefix string, paths map[string]bool) {
	for _, members := range []map[string]mappedObject{o.Properties, o.Fields} {
		for name, member := range members {
			paths[prefix+name] = true
			member.list(prefix+name+".", paths)
		}
	}
}

// mappedFields returns the dotted name of every object, field and subfield, since all count towards the field limit.
func (c *Client) mappedFields(ctx context.Context, index string) (map[string]bool, error) {
	var reply map[string]struct{ Mappings mappedObject }
	if err := c.call(ctx, esapi.IndicesGetMappingRequest{Index: []string{index}}, &reply); err != nil {
		return nil, err
	}
	paths := map[string]bool{}
	for _, found := range reply {
		found.Mappings.list("", paths)
	}
	return paths, nil
}

func (c *Client) putFields(ctx context.Context, index string, fields []Field) error {
	if len(fields) == 0 {
		return nil
	}
	mappings, leaves := object{}, ReadMapping[any](mappingFiles, "leaves")
	for _, field := range fields {
		leaf := leaves[cmp.Or(field.leaf, classes[field.class].leaf)]
		switch field.class {
		case listedTextClass:
			leaf = textLeaf(field.key)
		case listedPriceClass: // the engine refuses the update unless listing.items is declared "nested" again
			objectAt(mappings, listedItems)["type"] = "nested"
		}
		graft(mappings, field.String(), leaf)
	}
	// Every node must acknowledge, since a node with the old mapping would accept a document without indexing its new fields.
	return c.change(ctx, esapi.IndicesPutMappingRequest{Index: []string{index}, Body: jsonBody(mappings)},
		&Error{Status: http.StatusGatewayTimeout, Type: "timeout", Reason: "not every node has the new fields of " + index})
}

func isOverFieldLimit(err error) bool {
	return strings.Contains(errorIn(err).Reason, "Limit of total fields")
}
