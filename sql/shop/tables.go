package shop

// Tables lists every table that documents are built from. A link is reported by one end, since
// widening finds the other.
var Tables = []Table{
	{
		Name: "language", Small: true, Reports: []Report{{"language", "language_id"}},
		Key:    columns("language_id:integer"),
		Values: columns("localename:text"),
	},
	{
		Name: "storeent", Small: true, Reports: []Report{{"store_path", "storeent_id"}},
		Key:    columns("storeent_id:integer"),
		Values: columns("identifier:text setccurr:text markfordelete:integer"),
	},
	{
		Name: "store", Small: true, Reports: []Report{{"store_path", "store_id"}},
		Key:    columns("store_id:integer"),
		Values: columns("language_id:integer storetype:text directory:text"),
	},
	{
		Name: "storelang", Small: true, Reports: []Report{{"store_path", "storeent_id"}},
		Key: columns("language_id:integer storeent_id:integer"),
	},
	{
		Name: "storerel", Small: true, Reports: []Report{{"store_path", "CASE WHEN streltyp_id = -4 THEN store_id END"}},
		Key:    columns("streltyp_id:integer relatedstore_id:integer store_id:integer"),
		Values: columns("sequence:float state:integer"),
	},
	{
		Name: "storedef", Small: true, Reports: []Report{{"store_path", "store_id"}},
		Key:    columns("store_id:integer"),
		Values: columns("contract_id:bigint"),
	},
	{
		Name: "storecat", Small: true, Reports: []Report{{"store_path", "storeent_id"}},
		Key:    columns("catalog_id:bigint storeent_id:integer"),
		Values: columns("mastercatalog:text"),
	},
	{
		Name: "storedefcat", Small: true, Reports: []Report{{"store_path", "storeent_id"}},
		Key:    columns("storedefcat_id:bigint"),
		Values: columns("storeent_id:integer catalog_id:bigint"),
	},
	{
		Name: "storecatovrgrp", Small: true, Reports: []Report{{"store_path", "storeent_id"}},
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
		Values: columns("type:text markfordelete:integer"),
	},
	{
		Name: "catalog", Small: true, Reports: []Report{{"catalog_identifier", "catalog_id"}},
		Key:    columns("catalog_id:bigint"),
		Values: columns("identifier:text"),
	},
	{
		Name: "catalogdsc", Small: true, Reports: []Report{{SubjectCatalog, "catalog_id"}},
		Key:    columns("catalog_id:bigint language_id:integer"),
		Values: columns("name:text shortdescription:text longdescription:text thumbnail:text fullimage:text"),
	},
	{
		Name: "catgroup", Reports: []Report{{SubjectCategory, "catgroup_id"}},
		Key:    columns("catgroup_id:bigint"),
		Values: columns("member_id:bigint identifier:text markfordelete:integer"),
	},
	{
		Name: "storecgrp", Reports: []Report{{SubjectCategory, "catgroup_id"}},
		Key: columns("storeent_id:integer catgroup_id:bigint"),
	},
	{
		Name: "catgrpdesc", Reports: []Report{{SubjectCategory, "catgroup_id"}},
		Key: columns("catgroup_id:bigint language_id:integer"),
		Values: columns("name:text shortdescription:text longdescription:text thumbnail:text fullimage:text published:integer",
			"keyword:text"),
	},
	{
		Name: "cattogrp", Reports: []Report{{SubjectCategory, "catgroup_id"}},
		Key:    columns("catalog_id:bigint catgroup_id:bigint"),
		Values: columns("sequence:float"),
	},
	{
		Name: "catgrprel", Reports: []Report{{SubjectCategory, "catgroup_id_child"}},
		Key:    columns("catgroup_id_child:bigint catgroup_id_parent:bigint catalog_id:bigint"),
		Values: columns("sequence:float"),
	},
	{
		Name: "facetcatgrp", Small: true, Reports: []Report{{"category_facets", "catgroup_id"}},
		Key:    columns("facetcatgrp_id:bigint"),
		Values: columns("facet_id:bigint catgroup_id:bigint storeent_id:integer sequence:float displayable:integer"),
	},
	{
		Name: "catentry", Reports: []Report{{SubjectEntry, "catentry_id"}},
		Key: columns("catentry_id:bigint"),
		Values: columns("member_id:bigint catenttype_id:text partnumber:text mfpartnumber:text mfname:text",
			"markfordelete:integer buyable:integer state:text startdate:timestamp enddate:timestamp"),
	},
	{
		Name: "storecent", Reports: []Report{{SubjectEntry, "catentry_id"}},
		Key: columns("storeent_id:integer catentry_id:bigint"),
	},
	{
		Name: "catentdesc", Reports: []Report{{SubjectEntry, "catentry_id"}},
		Key: columns("catentry_id:bigint language_id:integer"),
		Values: columns("name:text shortdescription:text longdescription:text thumbnail:text fullimage:text keyword:text",
			"published:integer"),
	},
	{
		Name: "catentdescovr", Reports: []Report{{SubjectEntry, "catentry_id"}},
		Key: columns("catentdescovr_id:bigint"),
		Values: columns("catentry_id:bigint language_id:integer catovrgrp_id:bigint name:text shortdescription:text",
			"longdescription:text thumbnail:text fullimage:text keyword:text published:integer"),
	},
	{
		Name: "catentrel", Reports: []Report{{SubjectEntry, "catentry_id_child"}},
		Key:    columns("catentry_id_parent:bigint catreltype_id:text catentry_id_child:bigint"),
		Values: columns("sequence:float quantity:float"),
	},
	{
		Name: "catgpenrel", Reports: []Report{{SubjectEntry, "catentry_id"}},
		Key:    columns("catgroup_id:bigint catalog_id:bigint catentry_id:bigint"),
		Values: columns("sequence:float"),
	},
	{
		Name: "massoccece", Reports: []Report{{SubjectEntry, "catentry_id_from"}},
		Key:    columns("massoccece_id:bigint"),
		Values: columns("massoctype_id:text catentry_id_from:bigint catentry_id_to:bigint rank:numeric store_id:integer"),
	},
	{
		Name: "catentryattr", Reports: []Report{{SubjectEntry, "catentry_id"}},
		Key:    columns("catentry_id:bigint attr_id:bigint attrval_id:bigint"),
		Values: columns("usage:text sequence:float"),
	},
	{
		Name: "offer", Reports: []Report{{SubjectEntry, "catentry_id"}},
		Key: columns("offer_id:bigint"),
		Values: columns("tradeposcn_id:bigint catentry_id:bigint precedence:float published:integer startdate:timestamp",
			"enddate:timestamp minimumquantity:float"),
	},
	{
		Name: "offerprice", Reports: []Report{{"offer", "offer_id"}},
		Key:    columns("offer_id:bigint currency:text"),
		Values: columns("price:numeric"),
	},
	{
		Name: "listprice", Reports: []Report{{SubjectEntry, "catentry_id"}},
		Key:    columns("catentry_id:bigint currency:text"),
		Values: columns("listprice:numeric"),
	},
	{
		Name: "inventory", Reports: []Report{{SubjectEntry, "catentry_id"}},
		Key:    columns("catentry_id:bigint ffmcenter_id:integer store_id:integer"),
		Values: columns("quantity:float"),
	},
	{
		Name: "seourl", Reports: []Report{{SubjectEntry, seoKey("ProductToken")}, {SubjectCategory, seoKey("CategoryToken")}},
		Key:    columns("seourl_id:bigint"),
		Values: columns("tokenname:text tokenvalue:text"),
	},
	{
		Name: "seourlkeyword", Reports: []Report{{"seo_url", "seourl_id"}},
		Key:    columns("seourlkeyword_id:bigint"),
		Values: columns("seourl_id:bigint language_id:integer storeent_id:integer urlkeyword:text status:integer"),
	},
	{
		Name: "qtyunitdsc", Small: true, Reports: []Report{{"unit", "language_id"}},
		Key:    columns("qtyunit_id:text language_id:integer"),
		Values: columns("description:text"),
	},
	{
		Name: "attr", Small: true, Reports: []Report{{SubjectAttribute, "attr_id"}},
		Key: columns("attr_id:bigint"),
		Values: columns("identifier:text storeent_id:integer attrusage:integer sequence:float displayable:integer",
			"searchable:integer comparable:integer merchandisable:integer storedisplay:integer facetable:integer",
			"swatchable:integer"),
	},
	{
		Name: "attrdesc", Small: true, Reports: []Report{{SubjectAttribute, "attr_id"}},
		Key:    columns("attr_id:bigint language_id:integer"),
		Values: columns("name:text description:text groupname:text qtyunit_id:text"),
	},
	{
		Name: "attrval", Small: true, Reports: []Report{{"attribute_document", "attr_id"}, {"allowed_value", "CASE WHEN valusage IS NOT NULL THEN attrval_id END"}, {"value", "attrval_id"}},
		Key:    columns("attrval_id:bigint"),
		Values: columns("attr_id:bigint identifier:text valusage:integer storeent_id:integer"),
	},
	{
		Name: "attrvaldesc", Small: true, Reports: []Report{{"value", "attrval_id"}},
		Key: columns("attrval_id:bigint language_id:integer"),
		Values: columns("sequence:float stringvalue:text integervalue:integer floatvalue:float qtyunit_id:text image1:text",
			"image2:text"),
	},
	{
		Name: "attrdictsrchconf", Small: true, Reports: []Report{{"attribute_document", "attr_id"}},
		Key:    columns("attrdictsrchcnf_id:bigint"),
		Values: columns("mastercatalog_id:bigint attr_id:bigint srchfieldname:text"),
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
		Values: columns("attr_id:bigint srchattr_id:bigint storeent_id:integer selection:integer sort_order:integer",
			"keyword_search:integer zero_display:integer max_display:integer sequence:float group_id:bigint"),
	},
	{
		Name: "facetdesc", Small: true, Reports: []Report{{"facet", "facet_id"}},
		Key:    columns("facet_id:bigint language_id:integer"),
		Values: columns("name:text description:text"),
	},
	{
		Name: "atchrel", Reports: []Report{{SubjectEntry, "bigintobject_id"}},
		Key:    columns("atchrel_id:bigint"),
		Values: columns("atchobjtyp_id:integer bigintobject_id:bigint atchtgt_id:bigint atchrlus_id:integer sequence:float"),
	},
	{
		Name: "atchtgt", Reports: []Report{{"attachment", "atchtgt_id"}},
		Key:    columns("atchtgt_id:bigint"),
		Values: columns("identifier:text markfordelete:integer"),
	},
	{
		Name: "atchtgtdsc", Reports: []Report{{"attachment", "atchtgt_id"}},
		Key:    columns("atchtgtdsc_id:bigint"),
		Values: columns("atchtgt_id:bigint language_id:integer name:text shortdescription:text longdescription:text"),
	},
	{
		Name: "atchast", Reports: []Report{{"attachment", "atchtgt_id"}},
		Key:    columns("atchast_id:bigint"),
		Values: columns("atchtgt_id:bigint storeent_id:integer atchastpath:text mimetype:text timeupdated:timestamp"),
	},
	{
		Name: "atchastlg", Reports: []Report{{"asset", "atchast_id"}},
		Key:    columns("atchastlg_id:bigint"),
		Values: columns("atchast_id:bigint language_id:integer"),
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
