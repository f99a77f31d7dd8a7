package pushed

import (
	"tidelta/sql/state"
)

// Limits of one request.
const (
	MaxCategories = 1000
	MaxList       = 100 // parents, or descriptions, of one category
	MaxText       = 1000
	MaxLongText   = 100_000
)

// category is what a client sent, before defaults and identifiers are looked up. Each path says
// where in the body a part was.
type category struct {
	path         string
	id           int64
	identifier   string
	parents      []parent
	descriptions []description
}

type parent struct {
	path              string
	category, catalog reference
	sequence          float64
}

type description struct {
	path     string
	language reference
	state.PushedDescription
}

// reference names something by its id, or else by its identifier, or leaves it to a default.
type reference struct {
	field      string // the one that was given
	id         *int64
	identifier string
}

func (r reference) given() bool { return r.id != nil || r.identifier != "" }

func (o *object) reference(idField, identifierField string) reference {
	id, identifier := o.id(idField), o.text(identifierField, MaxText)
	if id == nil && identifier != "" {
		return reference{field: o.path + "/" + identifierField, identifier: identifier}
	}
	return reference{field: o.path + "/" + idField, id: id}
}

// parse reads a body in the category data specification.
func parse(body []byte) ([]category, error) {
	value, fault := wholeJSON(body)
	categories := eachObject("", value, MaxCategories, &fault, readCategory)
	return categories, fault
}

func readCategory(o *object) category {
	c := category{path: o.path}
	if id := o.id("uniqueId"); id != nil && *id > 0 {
		c.id = *id
	} else {
		o.fail("uniqueId", "is needed, and must be above 0")
	}
	c.identifier = o.text("identifier", MaxText)
	c.parents = eachObject(o.path+"/parentCategories", o.field("parentCategories"), MaxList, o.fault, readParent)
	c.descriptions = eachObject(o.path+"/descriptions", o.field("descriptions"), MaxList, o.fault, readDescription)
	if len(c.parents) == 0 {
		c.parents = []parent{readParent(&object{path: o.path + "/parentCategories", fault: o.fault})}
	}
	return c
}

func readParent(o *object) parent {
	return parent{o.path, o.reference("parentCategoryId", "categoryIdentifier"), o.reference("catalogId", "catalogIdentifier"), o.sequence("sequence")}
}

func readDescription(o *object) description {
	d := description{o.path, o.reference("languageId", "locale"), state.PushedDescription{
		Name:      o.text("name", MaxText),
		Short:     o.text("description", MaxText),
		Long:      o.text("longDescription", MaxLongText),
		Keyword:   o.text("keywords", MaxText),
		Thumbnail: o.text("thumbnail", MaxText),
		Image:     o.text("fullImage", MaxText),
		Published: o.boolean("published"),
	}}
	o.sequence("sequence") // the specification has it, but gives it no meaning and no field in the index
	return d
}
