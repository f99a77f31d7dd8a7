package sql

import (
	"slices"

	"tidelta/internal/event"
)

// Subject says what the keys of an outbox row are keys of. Each index type is a subject. Any other
// subject has a query under queries/resolve that leads from its keys to index types or stores.
type Subject string

const (
	SubjectEntry     = Subject(event.Product)
	SubjectCategory  = Subject(event.Category)
	SubjectAttribute = Subject(event.Attribute)
	SubjectCatalog   = Subject(event.Catalog)
	// SubjectRebuild is what a subject resolves to when whole stores depend on it.
	SubjectRebuild Subject = "rebuild"
)

// IsKind reports whether the subject's keys are ids of an index type.
func (s Subject) IsKind() bool { return slices.Contains(event.Kinds, event.Kind(s)) }

// Source is a Commerce table that documents are built from, and how a changed row is reported.
type Source struct {
	Table   string
	Subject Subject
	Key     string // an expression over the row; a NULL reports nothing
	Small   bool   // small enough to be watched for changes without capture
}

const small, large = true, false

// seoKey reads the id in a SEOURL row, which is text and may be anything.
func seoKey(token string) string {
	return `CASE WHEN tokenname = '` + token + `' AND tokenvalue ~ '^-?[0-9]{1,19}$'` +
		` THEN CASE WHEN abs(tokenvalue::numeric) <= 9223372036854775807 THEN tokenvalue::bigint END END`
}

// Sources lists every table that documents are built from. A link is reported by one end, since
// widening finds the other.
var Sources = []Source{
	{"language", "language", "language_id", small},
	{"storeent", "store_path", "storeent_id", small},
	{"store", "store_path", "store_id", small},
	{"storelang", "store_path", "storeent_id", small},
	{"storerel", "store_path", "CASE WHEN streltyp_id = -4 THEN store_id END", small},
	{"storedef", "store_path", "store_id", small},
	{"storecat", "store_path", "storeent_id", small},
	{"storedefcat", "store_path", "storeent_id", small},
	{"storecatovrgrp", "store_path", "storeent_id", small},
	{"catgrptpc", "store_path", "store_id", small},
	{"tradeposcn", "price_list", "tradeposcn_id", small},
	{"catalog", "catalog_identifier", "catalog_id", small},
	{"catalogdsc", SubjectCatalog, "catalog_id", small},

	{"catgroup", SubjectCategory, "catgroup_id", large},
	{"storecgrp", SubjectCategory, "catgroup_id", large},
	{"catgrpdesc", SubjectCategory, "catgroup_id", large},
	{"cattogrp", SubjectCategory, "catgroup_id", large},
	{"catgrprel", SubjectCategory, "catgroup_id_child", large},
	{"facetcatgrp", "category_facets", "catgroup_id", small},

	{"catentry", SubjectEntry, "catentry_id", large},
	{"storecent", SubjectEntry, "catentry_id", large},
	{"catentdesc", SubjectEntry, "catentry_id", large},
	{"catentdescovr", SubjectEntry, "catentry_id", large},
	{"catentrel", SubjectEntry, "catentry_id_child", large},
	{"catgpenrel", SubjectEntry, "catentry_id", large},
	{"massoccece", SubjectEntry, "catentry_id_from", large},
	{"catentryattr", SubjectEntry, "catentry_id", large},
	{"offer", SubjectEntry, "catentry_id", large},
	{"offerprice", "offer", "offer_id", large},
	{"listprice", SubjectEntry, "catentry_id", large},
	{"inventory", SubjectEntry, "catentry_id", large},

	{"seourl", SubjectEntry, seoKey("ProductToken"), large},
	{"seourl", SubjectCategory, seoKey("CategoryToken"), large},
	{"seourlkeyword", "seo_url", "seourl_id", large},

	{"qtyunitdsc", "unit", "language_id", small},
	{"attr", SubjectAttribute, "attr_id", small},
	{"attrdesc", SubjectAttribute, "attr_id", small},
	{"attrval", "attribute_document", "attr_id", small},
	{"attrval", "allowed_value", "CASE WHEN valusage IS NOT NULL THEN attrval_id END", small},
	{"attrval", "value", "attrval_id", small},
	{"attrvaldesc", "value", "attrval_id", small},
	{"attrdictsrchconf", "attribute_document", "attr_id", small},
	{"srchattr", "attribute_document", "srchattr_id", small},
	{"srchattrprop", "attribute_document", "srchattr_id", small},
	{"facet", "faceted_attribute", "coalesce(attr_id, srchattr_id)", small},
	{"facetdesc", "facet", "facet_id", small},

	{"atchrel", SubjectEntry, "bigintobject_id", large},
	{"atchtgt", "attachment", "atchtgt_id", large},
	{"atchtgtdsc", "attachment", "atchtgt_id", large},
	{"atchast", "attachment", "atchtgt_id", large},
	{"atchastlg", "asset", "atchast_id", large},
	{"atchrlus", "attachment_usage", "atchrlus_id", small},
	{"atchobjtyp", "attachment_owner", "atchobjtyp_id", small},
}

// SourceTables names each source table once.
func SourceTables() []string {
	var tables []string
	for _, source := range Sources {
		tables = append(tables, source.Table)
	}
	return slices.Compact(tables)
}
