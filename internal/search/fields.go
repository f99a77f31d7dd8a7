package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/elastic/go-elasticsearch/v8/esapi"
)

// FieldLimit is the number of fields, objects included, past which an index maps no more
// categories and attributes. Their fields are then in the source only.
const FieldLimit = 100_000

// engineFieldLimit leaves room for paths and prices, and for instances that add fields at the same time.
const engineFieldLimit = 2 * FieldLimit

// listedItems is the nested list in the document that stands for a family.
const listedItems = "listing.items"

// Field is a part of the product mapping that is named after something in the database. Left to
// dynamic mapping, each would cost a cluster update, and its first value would choose its type.
type Field struct {
	family      family
	catalog, id int64
	group, key  string
	leaf        string // its mapping in leaves.json, if its family does not decide that
}

// family is a kind of Field. Where room is short, the earlier ones are mapped first.
type family int

const (
	customFamily family = iota
	pathFamily
	listedTextFamily
	listedPriceFamily
	priceFamily
	attributeFamily
	categoryFamily
)

// CustomField is custom.<path>, mapped as a leaf of leaves.json.
func CustomField(path, leaf string) Field { return Field{family: customFamily, key: path, leaf: leaf} }

// PathField is path.<catalog>.
func PathField(catalog int64) Field { return Field{family: pathFamily, catalog: catalog} }

// PriceField is prices.<group>.<currency>.
func PriceField(group, currency string) Field {
	return Field{family: priceFamily, group: group, key: currency}
}

// ListedPriceField is the same price of a member of listing.items.
func ListedPriceField(group, currency string) Field {
	return Field{family: listedPriceFamily, group: group, key: currency}
}

// OnlySorted returns a number's field without the index that ranges need, which is the dearer part to write.
func (f Field) OnlySorted() Field {
	f.leaf = "sorted_number"
	return f
}

// ListedTextField is listing.text.<language>.
func ListedTextField(language string) Field { return Field{family: listedTextFamily, key: language} }

// AttributeField is attributes.<id>.
func AttributeField(id int64) Field { return Field{family: attributeFamily, id: id} }

// CategoryField is category.<catalog>-<id>.
func CategoryField(catalog, id int64) Field {
	return Field{family: categoryFamily, catalog: catalog, id: id}
}

// String is the field's path in a document.
func (f Field) String() string {
	switch f.family {
	case customFamily:
		return "custom." + f.key
	case pathFamily:
		return fmt.Sprintf("path.%d", f.catalog)
	case priceFamily:
		return "prices." + f.group + "." + f.key
	case listedPriceFamily:
		return listedItems + ".prices." + f.group + "." + f.key
	case listedTextFamily:
		return "listing.text." + f.key
	case attributeFamily:
		return fmt.Sprintf("attributes.%d", f.id)
	default:
		return fmt.Sprintf("category.%d-%d", f.catalog, f.id)
	}
}

// families says how each family is mapped: a leaf of leaves.json, and how many fields that makes.
var families = [...]struct {
	leaf        string
	size, limit int
	firstFormat int // the document format that brought it
}{
	customFamily:      {"", 4, engineFieldLimit, 1},
	pathFamily:        {"product_path", 2, engineFieldLimit, 1},
	listedTextFamily:  {"", 9, engineFieldLimit, 2},
	listedPriceFamily: {"number", 3, engineFieldLimit, 2},
	priceFamily:       {"number", 2, engineFieldLimit, 1}, // with its group, which may be new
	attributeFamily:   {"product_attribute", 5, FieldLimit, 1},
	categoryFamily:    {"product_category", 3, FieldLimit, 1},
}

// KnownTo leaves out the fields that are newer than an index's document format. During an upgrade
// the old index still takes changes, and it lacks the analysers that those fields need.
func KnownTo(format int, fields []Field) []Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f Field) bool { return families[f.family].firstFormat > format })
}

// fieldCache remembers what each index has mapped. That is safe because mappings only grow.
type fieldCache struct {
	mu     sync.Mutex
	byUUID map[string]*indexFields
}

// of returns what is known of an index. A new index often replaces an old one, so on meeting a new
// one it forgets the indexes that have not been written for a while.
func (c *fieldCache) of(uuid string) *indexFields {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byUUID[uuid] == nil {
		maps.DeleteFunc(c.byUUID, func(_ string, x *indexFields) bool { return time.Since(x.lastUsed) > 10*time.Minute })
		c.byUUID[uuid] = &indexFields{settled: map[Field]struct{}{}}
	}
	c.byUUID[uuid].lastUsed = time.Now()
	return c.byUUID[uuid]
}

type indexFields struct {
	lastUsed time.Time // guarded by the cache

	mapping sync.Mutex      // held during requests; it is apart from mu so that a batch with no new field never waits
	mapped  map[string]bool // the paths that the engine last listed

	mu      sync.RWMutex
	settled map[Field]struct{} // mapped, or left out for good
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

// MapFields maps, in one request, those of fields that an index lacks. It reports whether the
// index has had to leave any field out.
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
		// Other instances map fields too, so only the engine knows how much room there is.
		if known.mapped, err = c.mappedFields(ctx, index); err != nil {
			return full, err
		}
	}
	fitting, leftOut := fit(wanted, known.mapped)
	err = c.putFields(ctx, index, fitting)
	if isOverFieldLimit(err) { // somebody has lowered the index's limit
		leftOut = true
		err = c.putFields(ctx, index, slices.DeleteFunc(fitting, func(f Field) bool { return f.family > priceFamily }))
	}
	if err != nil && !isOverFieldLimit(err) {
		return full, err
	}
	return known.settle(unsettled, leftOut), nil
}

func compareFields(a, b Field) int {
	return cmp.Or(cmp.Compare(a.family, b.family), cmp.Compare(a.catalog, b.catalog), cmp.Compare(a.id, b.id),
		cmp.Compare(a.group, b.group), cmp.Compare(a.key, b.key))
}

// fit picks the fields that are not mapped and that there is room for.
func fit(fields []Field, mapped map[string]bool) (fitting []Field, leftOut bool) {
	count := len(mapped)
	for _, field := range fields {
		switch family := families[field.family]; {
		case mapped[field.String()]:
		case count+family.size > family.limit:
			leftOut = true
		default:
			fitting, count = append(fitting, field), count+family.size
		}
	}
	return fitting, leftOut
}

type mappedObject struct {
	Properties map[string]mappedObject `json:"properties"`
	Fields     map[string]mappedObject `json:"fields"`
}

func (o mappedObject) list(prefix string, paths map[string]bool) {
	for _, members := range []map[string]mappedObject{o.Properties, o.Fields} {
		for name, member := range members {
			paths[prefix+name] = true
			member.list(prefix+name+".", paths)
		}
	}
}

// mappedFields returns the path of everything that counts towards an index's limit.
func (c *Client) mappedFields(ctx context.Context, index string) (map[string]bool, error) {
	var reply map[string]struct {
		Mappings mappedObject `json:"mappings"`
	}
	if err := c.do(ctx, esapi.IndicesGetMappingRequest{Index: []string{index}}, &reply); err != nil {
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
	mappings, leaves := map[string]any{}, ReadMapping[any](mappingFiles, "leaves")
	for _, field := range fields {
		leaf := leaves[cmp.Or(field.leaf, families[field.family].leaf)]
		switch field.family {
		case listedTextFamily:
			leaf = textLeaf(field.key)
		case listedPriceFamily: // without the type, the engine would take the list for a plain object and refuse the request
			objectAt(mappings, listedItems)["type"] = "nested"
		}
		graft(mappings, field.String(), leaf)
	}
	var reply struct {
		Acknowledged bool `json:"acknowledged"`
	}
	err := c.do(ctx, esapi.IndicesPutMappingRequest{Index: []string{index}, Body: jsonBody(mappings)}, &reply)
	if err == nil && !reply.Acknowledged {
		// A node that lacks the fields would take a document without indexing them.
		return &Error{Status: http.StatusGatewayTimeout, Type: "timeout", Reason: "not every node has the new fields of " + index}
	}
	return err
}

func isOverFieldLimit(err error) bool {
	var failure *Error
	return errors.As(err, &failure) && strings.Contains(failure.Reason, "Limit of total fields")
}
