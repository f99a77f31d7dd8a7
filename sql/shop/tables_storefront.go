package shop

// idIn returns SQL that reads an id from a text column, or NULL if the text is not an id.
func idIn(column string) string {
	return `CASE WHEN ` + column + ` ~ '^-?[0-9]{1,19} *$'` +
		` THEN CASE WHEN abs(` + column + `::numeric) <= 9223372036854775807 THEN ` + column + `::bigint END END`
}

// pageObject returns SQL for the object id in a SEOPAGEDEFOVR row, or NULL if the row has another objecttype.
func pageObject(objectType string) string {
	return `CASE WHEN objecttype = '` + objectType + `' THEN ` + idIn("object_id") + ` END`
}

// storefrontTables lists the tables that tidelta needs only for URLs, synonyms and store locations.
var storefrontTables = []Table{
	{
		Name: "storeentds", Optional: true, Small: true, Reports: []Report{{"store_pages", "storeent_id"}},
		Key:    columns("storeent_id:integer language_id:integer"),
		Values: columns("displayname:text='' description:text=''"),
	},
	{
		Name: "seoredirect", Optional: true, Reports: []Report{{"url", "seourlkwd_id_orig"}},
		Key:     columns("seoredirect_id:bigint"),
		Values:  columns("seourlkwd_id_orig:bigint! seourlkwd_id_new:bigint!"),
		Lookups: "seourlkwd_id_orig seourlkwd_id_new",
	},
	{
		Name: "seopagedef", Optional: true, Reports: []Report{{"page_definition", "seopagedef_id"}},
		Key:     columns("seopagedef_id:bigint"),
		Values:  columns("pagename:text='' storeent_id:integer!"),
		Lookups: "seopagedef_id",
	},
	{
		Name: "seopagedefdesc", Optional: true, Reports: []Report{{"page_definition", "seopagedef_id"}},
		Key:     columns("seopagedef_id:bigint language_id:integer"),
		Values:  columns("title:text='' meta_desc:text='' meta_keyword:text='' image_alt_desc:text=''"),
		Lookups: "seopagedef_id",
	},
	{
		Name: "seopagedefovr", Optional: true,
		Reports: []Report{
			{SubjectEntry, pageObject("CatalogEntry")},
			{SubjectCategory, pageObject("CatalogGroup")},
			{"static_page", "CASE WHEN objecttype = 'Content' THEN 0 END"},
			{"default_page_definition", "CASE WHEN rtrim(object_id) = '0' THEN 0 END"},
		},
		Key:     columns("seopagedefovr_id:bigint"),
		Values:  columns("seopagedef_id:bigint! objecttype:text='' object_id:padded! apply_to_child:integer=0"),
		Lookups: "object_id seopagedef_id",
	},
	{
		Name: "plpage", Optional: true, Small: true, Reports: []Report{{"static_page", "plpage_id"}},
		Key:    columns("plpage_id:bigint"),
		Values: columns("adminname:text=''"),
	},
	{
		Name: "srchtermassoc", Optional: true, Small: true, Reports: []Report{{"synonym", "srchtermassoc_id"}},
		Key:    columns("srchtermassoc_id:bigint"),
		Values: columns("associationtype:integer! storeent_id:integer! language_id:integer!"),
	},
	{
		Name: "srchterm", Optional: true, Small: true, Reports: []Report{{"synonym", "srchtermassoc_id"}},
		Key: columns("srchtermassoc_id:bigint type:integer term:text"),
	},
	{
		Name: "stloc", Optional: true, Small: true, Reports: []Report{{"location", "stloc_id"}},
		Key: columns("stloc_id:integer"),
		Values: columns("identifier:text='' storeent_id:integer=0 latitude:numeric longitude:numeric active:integer=1 phone:text=''",
			"address1:text='' address2:text='' address3:text='' city:text='' state:text='' country:text='' zipcode:text=''"),
	},
	{
		Name: "stlocds", Optional: true, Small: true, Reports: []Report{{"location", "stloc_id"}},
		Key:    columns("stlocds_id:integer"),
		Values: columns("stloc_id:integer! language_id:integer! name:text='' description:text=''"),
	},
	{
		Name: "stlffmrel", Optional: true, Small: true, Reports: []Report{{"location", "stloc_id"}},
		Key:    columns("stlffmrel_id:integer"),
		Values: columns("stloc_id:integer! ffmcenter_id:integer!"),
	},
}
