package shop

import "slices"

// Tables lists every table that documents are built from, and is the source of docs/reference/tables.md.
// If a row relates two ids, as in CATENTREL, only one id is reported when the row changes. The other id's document is
// rebuilt as a dependent.
var Tables = slices.Concat(catalogTables, storefrontTables, contractTables)

var (
	itsStore    = []Report{{"store_path", "storeent_id"}}
	itsCategory = []Report{{SubjectCategory, "catgroup_id"}}
	itsEntry    = []Report{{SubjectEntry, "catentry_id"}}
)

var catalogTables = []Table{
	{
		Name: "language", Small: true, Reports: []Report{{"language", "language_id"}},
		Key:    columns("language_id:integer"),
		Values: columns("localename:text=''"),
	},
	{
		Name: "storeent", Small: true, Reports: itsStore,
		Key:    columns("storeent_id:integer"),
		Values: columns("identifier:text='' setccurr:text markfordelete:integer=0"),
	},
	{
		Name: "store", Small: true, Reports: []Report{{"store_path", "store_id"}},
		Key:            columns("store_id:integer"),
		Values:         columns("language_id:integer storetype:text directory:text"),
		OptionalValues: columns("inventorysystem:integer"),
	},
	{
		Name: "storelang", Small: true, Reports: itsStore,
		Key:    columns("language_id:integer storeent_id:integer"),
		Values: columns("setccurr:text"),
	},
	{
		Name: "storerel", Small: true,
		Reports: []Report{
			{"store_path", "CASE WHEN streltyp_id IN (-4, -13) THEN store_id END"},
			{"store_pages", "CASE WHEN streltyp_id = -11 THEN store_id END"},
		},
		Key:    columns("streltyp_id:integer relatedstore_id:integer store_id:integer"),
		Values: columns("sequence:float state:integer"),
	},
	{
		Name: "storedef", Small: true, Reports: []Report{{"store_path", "store_id"}},
		Key:    columns("store_id:integer"),
		Values: columns("contract_id:bigint"),
	},
	{
		Name: "storecat", Small: true, Reports: itsStore,
		Key:    columns("catalog_id:bigint storeent_id:integer"),
		Values: columns("mastercatalog:text"),
	},
	{
		Name: "storedefcat", Small: true, Reports: itsStore,
		Key:    columns("storedefcat_id:bigint"),
		Values: columns("storeent_id:integer! catalog_id:bigint!"),
	},
	{
		Name: "storecatovrgrp", Small: true, Reports: itsStore,
		Key:    columns("storeent_id:integer catovrgrp_id:bigint"),
		Values: columns("sequence:float"),
	},
	{
		Name: "catgrptpc", Small: true, Reports: []Report{{"store_path", "store_id"}},
		Key: columns("catalog_id:bigint catgroup_id:bigint tradeposcn_id:bigint store_id:integer"),
	},
	{
		Name: "tradeposcn", Small: true, Reports: []Report{{"price_list", "tradeposcn_id"}},
		Key:    columns("tradeposcn_id:bigint"),
		Values: columns("type:text='S' precedence:float=0 markfordelete:integer=0"),
	},
	{
		Name: "storetpc", Optional: true, Small: true, Reports: itsStore,
		Key: columns("storeent_id:integer tradeposcn_id:bigint sttpcusg_id:integer"),
	},
	{
		Name: "sttpcusg", Optional: true, Small: true, Reports: []Report{{"price_list_usage", "sttpcusg_id"}},
		Key:    columns("sttpcusg_id:integer"),
		Values: columns("identifier:text=''"),
	},
	{
		Name: "langpair", Optional: true, Small: true, Reports: itsStore,
		Key:    columns("storeent_id:integer language_id:integer language_id_alt:integer"),
		Values: columns("sequence:float"),
	},
	{
		Name: "shparrange", Optional: true, Small: true, Reports: []Report{{"store_path", "store_id"}},
		Key:    columns("shparrange_id:integer"),
		Values: columns("store_id:integer! ffmcenter_id:integer!"),
	},
	{
		Name: "catalog", Small: true, Reports: []Report{{"catalog_identifier", "catalog_id"}},
		Key:    columns("catalog_id:bigint"),
		Values: columns("identifier:text=''"),
	},
	{
		Name: "catalogdsc", Small: true, Reports: []Report{{SubjectCatalog, "catalog_id"}},
		Key:    columns("catalog_id:bigint language_id:integer"),
		Values: columns("name:text shortdescription:text longdescription:text thumbnail:text fullimage:text"),
	},
	{
		Name: "catgroup", Reports: itsCategory,
		Key:     columns("catgroup_id:bigint"),
		Values:  columns("member_id:bigint identifier:text markfordelete:integer=0"),
		Lookups: "catgroup_id",
	},
	{
		Name: "storecgrp", Reports: itsCategory,
		Key:     columns("storeent_id:integer catgroup_id:bigint"),
		Lookups: "catgroup_id",
	},
	{
		Name: "catgrpdesc", Reports: itsCategory,
		Key: columns("catgroup_id:bigint language_id:integer"),
		Values: columns("name:text shortdescription:text longdescription:text thumbnail:text fullimage:text published:integer=0",
			"keyword:text"),
		Details: []string{"shortdescription", "longdescription", "thumbnail", "fullimage", "keyword"},
		Lookups: "catgroup_id",
	},
	{
		Name: "cattogrp", Reports: itsCategory,
		Key:    columns("catalog_id:bigint catgroup_id:bigint"),
		Values: columns("sequence:float"),
	},
	{
		Name: "catgrprel", Reports: []Report{{SubjectCategory, "catgroup_id_child"}},
		Key:     columns("catgroup_id_child:bigint catgroup_id_parent:bigint catalog_id:bigint"),
		Values:  columns("sequence:float"),
		Lookups: "catgroup_id_parent catgroup_id_child",
	},
	{
		Name: "facetcatgrp", Small: true, Reports: []Report{{"category_facets", "catgroup_id"}},
		Key:    columns("facetcatgrp_id:bigint"),
		Values: columns("facet_id:bigint! catgroup_id:bigint! storeent_id:integer! sequence:float displayable:integer=1"),
	},
	{
		Name: "catentry", Reports: itsEntry,
		Key: columns("catentry_id:bigint"),
		Values: columns("member_id:bigint catenttype_id:text='' partnumber:padded mfpartnumber:text mfname:text",
			"markfordelete:integer=0 buyable:integer state:text startdate:timestamp enddate:timestamp"),
		Lookups: "catentry_id partnumber",
	},
	{
		Name: "storecent", Reports: itsEntry,
		Key:     columns("storeent_id:integer catentry_id:bigint"),
		Lookups: "catentry_id",
	},
	{
		Name: "catentdesc", Reports: itsEntry,
		Key: columns("catentry_id:bigint language_id:integer"),
		Values: columns("name:text shortdescription:text longdescription:text thumbnail:text fullimage:text keyword:text",
			"published:integer"),
		Lookups: "catentry_id",
	},
	{
		Name: "catentdescovr", Reports: itsEntry,
		Key: columns("catentdescovr_id:bigint"),
		Values: columns("catentry_id:bigint language_id:integer! catovrgrp_id:bigint name:text shortdescription:text",
			"longdescription:text thumbnail:text fullimage:text keyword:text published:integer"),
		Lookups: "catentry_id",
	},
	{
		Name: "catentrel", Reports: []Report{{SubjectEntry, "catentry_id_child"}},
		Key:     columns("catentry_id_parent:bigint catreltype_id:text catentry_id_child:bigint"),
		Values:  columns("sequence:float quantity:float"),
		Lookups: "catentry_id_parent catentry_id_child",
	},
	{
		Name: "catgpenrel", Reports: itsEntry,
		Key:     columns("catgroup_id:bigint catalog_id:bigint catentry_id:bigint"),
		Values:  columns("sequence:float"),
		Lookups: "catentry_id catgroup_id",
	},
	{
		Name: "massoccece", Reports: []Report{{SubjectEntry, "catentry_id_from"}},
		Key:     columns("massoccece_id:bigint"),
		Values:  columns("massoctype_id:text='' catentry_id_from:bigint! catentry_id_to:bigint! rank:numeric store_id:integer!"),
		Lookups: "catentry_id_from catentry_id_to",
	},
	{
		Name: "catentryattr", Reports: itsEntry,
		Key:     columns("catentry_id:bigint attr_id:bigint attrval_id:bigint"),
		Values:  columns("usage:text='' sequence:float"),
		Lookups: "catentry_id attr_id attrval_id",
	},
	{
		Name: "offer", Reports: itsEntry,
		Key: columns("offer_id:bigint"),
		Values: columns("tradeposcn_id:bigint! catentry_id:bigint! precedence:float=0 published:integer=0 startdate:timestamp",
			"enddate:timestamp minimumquantity:float maximumquantity:float"),
		Lookups: "offer_id catentry_id",
	},
	{
		Name: "offerprice", Reports: []Report{{"offer", "offer_id"}},
		Key:     columns("offer_id:bigint currency:text"),
		Values:  columns("price:numeric!"),
		Lookups: "offer_id",
	},
	{
		Name: "listprice", Reports: itsEntry,
		Key:     columns("catentry_id:bigint currency:text"),
		Values:  columns("listprice:numeric!"),
		Lookups: "catentry_id",
	},
	{
		Name: "inventory", Reports: itsEntry,
		Key:            columns("catentry_id:bigint ffmcenter_id:integer store_id:integer"),
		Values:         columns("quantity:float=0"),
		OptionalValues: columns("inventoryflags:integer=0"),
		Lookups:        "catentry_id",
	},
	{
		Name: "seourl", Reports: []Report{{SubjectEntry, seoKey("ProductToken")}, {SubjectCategory, seoKey("CategoryToken")}, {"seo_token", "seourl_id"}},
		Key:     columns("seourl_id:bigint"),
		Values:  columns("tokenname:padded tokenvalue:padded"),
		Lookups: "tokenname,tokenvalue seourl_id",
	},
	{
		Name: "seourlkeyword", Reports: []Report{{"seo_url", "seourl_id"}, {"url", "seourlkeyword_id"}},
		Key:     columns("seourlkeyword_id:bigint"),
		Values:  columns("seourl_id:bigint language_id:integer! storeent_id:integer! urlkeyword:padded! status:integer"),
		Lookups: "seourlkeyword_id seourl_id urlkeyword",
	},
	{
		Name: "qtyunitdsc", Small: true, Reports: []Report{{"unit", "language_id"}},
		Key:    columns("qtyunit_id:text language_id:integer"),
		Values: columns("description:text"),
	},
	{
		Name: "attr", Small: true, Cascades: SubjectAttribute, Reports: []Report{{SubjectAttribute, "attr_id"}},
		Key: columns("attr_id:bigint"),
		Values: columns("identifier:text='' storeent_id:integer! attrusage:integer sequence:float displayable:integer=1",
			"searchable:integer comparable:integer merchandisable:integer storedisplay:integer facetable:integer",
			"swatchable:integer"),
	},
	{
		Name: "attrdesc", Small: true, Reports: []Report{{SubjectAttribute, "attr_id"}},
		Key:    columns("attr_id:bigint language_id:integer"),
		Values: columns("name:text='' description:text groupname:text qtyunit_id:text"),
	},
	{
		Name: "attrval", Small: true, Cascades: "allowed_value",
		Reports: []Report{{"attribute_document", "attr_id"}, {"allowed_value", "CASE WHEN valusage IS NOT NULL THEN attrval_id END"}, {"value", "attrval_id"}},
		Key:     columns("attrval_id:bigint"),
		Values:  columns("attr_id:bigint! identifier:text valusage:integer storeent_id:integer!"),
		Lookups: "attrval_id attr_id",
	},
	{
		Name: "attrvaldesc", Small: true, Reports: []Report{{"value", "attrval_id"}},
		Key: columns("attrval_id:bigint language_id:integer"),
		Values: columns("sequence:float stringvalue:text integervalue:integer floatvalue:float qtyunit_id:text image1:text",
			"image2:text"),
		OptionalValues: columns("value:text"),
		Lookups:        "attrval_id",
	},
	{
		Name: "attrdictsrchconf", Small: true, Reports: []Report{{"attribute_document", "attr_id"}},
		Key:    columns("attrdictsrchcnf_id:bigint"),
		Values: columns("mastercatalog_id:bigint! attr_id:bigint srchfieldname:text!"),
	},
	{
		Name: "srchattr", Small: true, Reports: []Report{{"attribute_document", "srchattr_id"}},
		Key:    columns("srchattr_id:bigint"),
		Values: columns("indexscope:text"),
	},
	{
		Name: "srchattrprop", Small: true, Reports: []Report{{"attribute_document", "srchattr_id"}},
		Key:    columns("srchattr_id:bigint propertyname:text"),
		Values: columns("propertyvalue:text"),
	},
	{
		Name: "facet", Small: true, Reports: []Report{{"faceted_attribute", "coalesce(attr_id, srchattr_id)"}},
		Key: columns("facet_id:bigint"),
		Values: columns("attr_id:bigint srchattr_id:bigint! storeent_id:integer! selection:integer=0 sort_order:integer=0",
			"keyword_search:integer=1 zero_display:integer=0 max_display:integer=20 sequence:float group_id:bigint"),
	},
	{
		Name: "facetdesc", Small: true, Reports: []Report{{"facet", "facet_id"}},
		Key:    columns("facet_id:bigint language_id:integer"),
		Values: columns("name:text='' description:text"),
	},
	{
		Name: "atchrel", Reports: []Report{{SubjectEntry, "bigintobject_id"}},
		Key:     columns("atchrel_id:bigint"),
		Values:  columns("atchobjtyp_id:integer bigintobject_id:bigint atchtgt_id:bigint atchrlus_id:integer sequence:float"),
		Lookups: "bigintobject_id atchtgt_id",
	},
	{
		Name: "atchreldsc", Optional: true, Reports: []Report{{"attachment_relation", "atchrel_id"}},
		Key:    columns("atchreldsc_id:bigint"),
		Values: columns("atchrel_id:bigint! language_id:integer! name:text shortdescription:text longdescription:text"),
	},
	{
		Name: "atchtgt", Reports: []Report{{"attachment", "atchtgt_id"}},
		Key:     columns("atchtgt_id:bigint"),
		Values:  columns("identifier:text='' markfordelete:integer=0"),
		Lookups: "atchtgt_id",
	},
	{
		Name: "atchtgtdsc", Reports: []Report{{"attachment", "atchtgt_id"}},
		Key:    columns("atchtgtdsc_id:bigint"),
		Values: columns("atchtgt_id:bigint language_id:integer! name:text shortdescription:text longdescription:text"),
	},
	{
		Name: "atchast", Reports: []Report{{"attachment", "atchtgt_id"}},
		Key:     columns("atchast_id:bigint"),
		Values:  columns("atchtgt_id:bigint! storeent_id:integer! atchastpath:text mimetype:text timeupdated:timestamp"),
		Lookups: "atchast_id atchtgt_id",
	},
	{
		Name: "atchastlg", Reports: []Report{{"asset", "atchast_id"}},
		Key:     columns("atchastlg_id:bigint"),
		Values:  columns("atchast_id:bigint language_id:integer"),
		Lookups: "atchast_id",
	},
	{
		Name: "atchrlus", Small: true, Reports: []Report{{"attachment_usage", "atchrlus_id"}},
		Key:    columns("atchrlus_id:integer"),
		Values: columns("identifier:text image:text"),
	},
	{
		Name: "atchobjtyp", Small: true, Reports: []Report{{"attachment_owner", "atchobjtyp_id"}},
		Key:    columns("atchobjtyp_id:integer"),
		Values: columns("identifier:text"),
	},
}
