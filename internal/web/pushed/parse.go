package pushed

import "tidelta/sql/state"

// These limits bound the work of a request and the size of a document.
const (
	maxCategories = 1000
	maxList       = 100     // the most parents, and the most descriptions, of one category
	maxText       = 1000    // the most characters in a name, an identifier or an image URL
	maxLongText   = 100_000 // the most characters in a long description
)

type category struct {
	path         string // the position in the JSON body, for error messages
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

// reference names a category, catalog or language, either by id or by identifier. If both are unset, a default is used.
type reference struct {
	field      string // the path of the JSON field
	id         *int64
	identifier string
}

func (r reference) given() bool { return r.id != nil || r.identifier != "" }

func (o *object) reference(idField, identifierField string) reference {
	id, identifier := o.id(idField), o.text(identifierField, maxText)
	if id == nil && identifier != "" {
		return reference{field: o.path + "/" + identifierField, identifier: identifier}
	}
	return reference{field: o.path + "/" + idField, id: id}
}

func readCategory(o *object) category {
	c := category{path: o.path}
	if id := o.id("uniqueId"); id != nil && *id > 0 {
		c.id = *id
	} else {
		o.fail("uniqueId", "is needed, and must be above 0")
	}
	c.identifier = o.text("identifier", maxText)
	c.parents = eachObject(o.path+"/parentCategories", o.field("parentCategories"), maxList, o.fault, readParent)
	c.descriptions = eachObject(o.path+"/descriptions", o.field("descriptions"), maxList, o.fault, readDescription)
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
		Name:      o.text("name", maxText),
		Short:     o.text("description", maxText),
		Long:      o.text("longDescription", maxLongText),
		Keyword:   o.text("keywords", maxText),
		Thumbnail: o.text("thumbnail", maxText),
		Image:     o.text("fullImage", maxText),
		Published: o.boolean("published"),
	}}
	o.sequence("sequence") // accepted and ignored: the specification gives this field no meaning
	return d
}
