package sql

import "slices"

// Subject says what the keys of an outbox row are keys of. The index types are subjects; the
// others are resolved to them before they are published.
type Subject string

const (
	SubjectEntry     Subject = "product"
	SubjectCategory  Subject = "category"
	SubjectAttribute Subject = "attribute"
	SubjectCatalog   Subject = "catalog"
)

// Source is a Commerce table that documents are built from, and how a changed row is reported.
type Source struct {
	Table   string
	Subject Subject
	Key     string // an expression over the row; a NULL reports nothing
}

// seoKey reads the id in a SEOURL row. The tests come first, because a failed cast would fail
// the shop's transaction.
func seoKey(token string) string {
	return `CASE WHEN tokenname = '` + token + `' AND tokenvalue ~ '^-?[0-9]{1,19}$'` +
		` THEN CASE WHEN abs(tokenvalue::numeric) <= 9223372036854775807 THEN tokenvalue::bigint END END`
}

// Sources lists every table that documents are built from. A link is reported by one end, since
// widening finds the other.
var Sources = []Source{
	{"language", "language", "language_id"},
	{"storeent", "store_path", "storeent_id"},
	{"store", "store_path", "store_id"},
	{"storelang", "store_path", "storeent_id"},
	{"storerel", "store_path", "CASE WHEN streltyp_id = -4 THEN store_id END"},
	{"storedef", "store_path", "store_id"},
	{"storecat", "store_path", "storeent_id"},
	{"storedefcat", "store_path", "storeent_id"},
	{"storecatovrgrp", "store_path", "storeent_id"},
	{"catgrptpc", "store_path", "store_id"},
	{"tradeposcn", "price_list", "tradeposcn_id"},
	{"catalog", "catalog_identifier", "catalog_id"},
	{"catalogdsc", SubjectCatalog, "catalog_id"},

	{"catgroup", SubjectCategory, "catgroup_id"},
	{"storecgrp", SubjectCategory, "catgroup_id"},
	{"catgrpdesc", SubjectCategory, "catgroup_id"},
	{"cattogrp", SubjectCategory, "catgroup_id"},
	{"catgrprel", SubjectCategory, "catgroup_id_child"},
	{"facetcatgrp", "category_facets", "catgroup_id"},

	{"catentry", SubjectEntry, "catentry_id"},
	{"storecent", SubjectEntry, "catentry_id"},
	{"catentdesc", SubjectEntry, "catentry_id"},
	{"catentdescovr", SubjectEntry, "catentry_id"},
	{"catentrel", SubjectEntry, "catentry_id_child"},
	{"catgpenrel", SubjectEntry, "catentry_id"},
	{"massoccece", SubjectEntry, "catentry_id_from"},
	{"catentryattr", SubjectEntry, "catentry_id"},
	{"offer", SubjectEntry, "catentry_id"},
	{"offerprice", "offer", "offer_id"},
	{"listprice", SubjectEntry, "catentry_id"},
	{"inventory", SubjectEntry, "catentry_id"},

	{"seourl", SubjectEntry, seoKey("ProductToken")},
	{"seourl", SubjectCategory, seoKey("CategoryToken")},
	{"seourlkeyword", "seo_url", "seourl_id"},

	{"qtyunitdsc", "unit", "language_id"},
	{"attr", SubjectAttribute, "attr_id"},
	{"attrdesc", SubjectAttribute, "attr_id"},
	{"attrval", "attribute_document", "attr_id"},
	{"attrval", "value", "attrval_id"},
	{"attrvaldesc", "value", "attrval_id"},
	{"attrdictsrchconf", "attribute_document", "attr_id"},
	{"srchattr", "attribute_document", "srchattr_id"},
	{"srchattrprop", "attribute_document", "srchattr_id"},
	{"facet", SubjectAttribute, "coalesce(attr_id, srchattr_id)"},
	{"facetdesc", "facet", "facet_id"},

	{"atchrel", SubjectEntry, "bigintobject_id"},
	{"atchtgt", "attachment", "atchtgt_id"},
	{"atchtgtdsc", "attachment", "atchtgt_id"},
	{"atchast", "attachment", "atchtgt_id"},
	{"atchastlg", "asset", "atchast_id"},
	{"atchrlus", "attachment_usage", "atchrlus_id"},
	{"atchobjtyp", "attachment_owner", "atchobjtyp_id"},
}

// SourceTables names each source table once.
func SourceTables() []string {
	var tables []string
	for _, source := range Sources {
		tables = append(tables, source.Table)
	}
	return slices.Compact(tables)
}
