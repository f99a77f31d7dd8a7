package edits

import "slices"

var (
	entryKey    = column{"catentry_id", entries}
	categoryKey = column{"catgroup_id", categories}
	catalogKey  = column{"catalog_id", catalogs}
	storeKey    = column{"storeent_id", stores}
	languageKey = column{"language_id", languages}
	sequence    = column{"sequence", sequences}
	marked      = column{"markfordelete", mostlyOff}
	member      = column{"member_id", pool("7000000000000000101 0")}
	blurb       = each("shortdescription longdescription thumbnail fullimage", optionalTexts)

	ofEntry    = []end{{"catentry", "edited.catentry_id"}}
	ofCategory = []end{{"catgroup", "edited.catgroup_id"}}
)

var entryTables = []table{
	{name: "catentry", weight: 8, size: 60, ends: ofEntry,
		keys: []column{entryKey},
		values: []column{
			marked, marked, member, {"partnumber", texts}, {"mfpartnumber", optionalTexts}, {"mfname", optionalTexts},
			{"catenttype_id", pool("'ProductBean' 'ItemBean' 'VariantBean' 'BundleBean' 'PackageBean' 'DynamicKitBean' 'PredDynaKitBean' 'GiftCardBean'")},
			{"buyable", orNull(flags)}, {"state", pool("'1' '0' NULL")}, {"startdate", starts}, {"enddate", finishes},
		}},
	{name: "storecent", weight: 2, size: 30, ends: ofEntry,
		keys: []column{entryKey, storeKey}},
	{name: "catentdesc", weight: 8, size: 60, ends: ofEntry,
		keys:   []column{entryKey, languageKey},
		values: slices.Concat(blurb, each("name keyword", optionalTexts), each("published published published", mostlyOn))},
	{name: "catentdescovr", weight: 3, size: 10, ends: ofEntry,
		keys:   []column{{"catentdescovr_id", upTo(12)}, entryKey, languageKey, {"catovrgrp_id", upTo(2)}},
		values: slices.Concat(blurb, each("name keyword", optionalTexts), each("published published", orNull(flags)))},
	{name: "catentrel", weight: 8, size: 40, moveBy: "catentry_id_parent",
		ends: []end{{"catentry", "edited.catentry_id_child"}, {"catentry", "edited.catentry_id_parent"}},
		keys: []column{
			{"catentry_id_parent", slices.Concat(products, products, variants, containers, containers, items[:2])},
			{"catentry_id_child", slices.Concat(items, entries)},
			{"catreltype_id", pool("'PRODUCT_ITEM' 'PRODUCT_ITEM' 'PRODUCT_ITEM' 'PRODUCT_VARIANT' 'VARIANT_ITEM' 'BUNDLE_COMPONENT' 'BUNDLE_COMPONENT' 'PACKAGE_COMPONENT' 'PRODUCT_NOTE'")},
		},
		values: []column{sequence, {"quantity", orNull(quantities)}}},
	{name: "catgpenrel", weight: 8, size: 40, moveBy: "catgroup_id", ends: slices.Concat(ofEntry, ofCategory),
		keys:   []column{entryKey, categoryKey, catalogKey},
		values: []column{sequence}},
	{name: "massoccece", weight: 3, size: 10,
		ends:   []end{{"catentry", "edited.catentry_id_from"}, {"catentry", "edited.catentry_id_to"}},
		keys:   []column{{"massoccece_id", upTo(16)}, {"catentry_id_from", products}, {"catentry_id_to", entries}},
		values: []column{{"massoctype_id", pool("'X-SELL' 'UPSELL'")}, {"rank", pool("1 1 2 0.00001 NULL 'NaN'")}, {"store_id", stores}}},
	{name: "catentryattr", weight: 6, size: 50, ends: ofEntry,
		keys:   []column{entryKey, {"attr_id, attrval_id", assignments}},
		values: []column{{"usage", pool("'1' '2'")}, {"sequence", orNull(sequences)}}},
	{name: "offer", weight: 5, size: 40, ends: ofEntry,
		keys: []column{{"offer_id", offers}, entryKey},
		values: []column{
			{"tradeposcn_id", priceLists}, {"precedence", sequences}, {"published", mostlyOn},
			{"startdate", starts}, {"enddate", finishes}, {"minimumquantity", pool("NULL NULL NULL 1 0 0.5 1.5 'NaN'")},
			{"maximumquantity", pool("NULL NULL NULL NULL 1 9 0.5 'NaN'")},
		}},
	{name: "offerprice", weight: 6, size: 50,
		ends:   []end{{"catentry", "(SELECT catentry_id FROM offer WHERE offer_id = edited.offer_id)"}},
		keys:   []column{{"offer_id", offers}, {"currency", currencies}},
		values: []column{{"price", prices}}},
	{name: "listprice", weight: 2, size: 15, ends: ofEntry,
		keys:   []column{entryKey, {"currency", currencies}},
		values: []column{{"listprice", prices}}},
	{name: "inventory", weight: 4, size: 30, ends: ofEntry,
		keys:   []column{entryKey, {"ffmcenter_id", centres}, {"store_id", stores}},
		values: []column{{"quantity", quantities}, {"inventoryflags", pool("0 0 0 1 2 4")}}},
}

var categoryTables = []table{
	{name: "catgroup", weight: 3, size: 30, ends: ofCategory,
		keys:   []column{categoryKey},
		values: []column{marked, marked, member, {"identifier", optionalTexts}}},
	{name: "storecgrp", weight: 1, size: 14, ends: ofCategory,
		keys: []column{categoryKey, storeKey}},
	{name: "catgrpdesc", weight: 4, size: 25, ends: ofCategory,
		keys:   []column{categoryKey, languageKey},
		values: slices.Concat(blurb, each("name name name", texts), []column{{"keyword", optionalTexts}, {"published", mostlyOn}})},
	{name: "cattogrp", weight: 2, size: 6, ends: ofCategory,
		keys:   []column{categoryKey, catalogKey},
		values: []column{{"sequence", orNull(sequences)}}},
	{name: "catgrprel", weight: 7, size: 12, moveBy: "catgroup_id_parent",
		ends:   []end{{"catgroup", "edited.catgroup_id_child"}, {"catgroup", "edited.catgroup_id_parent"}},
		keys:   []column{{"catgroup_id_parent", categories}, {"catgroup_id_child", categories}, catalogKey},
		values: []column{sequence}},
}

// sharedTables have rows that many documents depend on. No delta table reports their changes.
var sharedTables = []table{
	{name: "catalogdsc", weight: 1, size: 5,
		keys:   []column{catalogKey, languageKey},
		values: slices.Concat(blurb, each("name", texts))},

	{name: "qtyunitdsc", weight: 1, size: 5,
		keys:   []column{{"qtyunit_id", units}, languageKey},
		values: each("description", optionalTexts)},
	{name: "attr", weight: 3, size: 20,
		keys: []column{{"attr_id", attributes}},
		values: slices.Concat(
			[]column{{"identifier", texts}, {"identifier", texts[:4]}, storeKey, sequence},
			each("attrusage displayable searchable comparable merchandisable storedisplay", orNull(flags)),
			each("facetable swatchable", flags))},
	{name: "attrdesc", weight: 2, size: 12,
		keys:   []column{{"attr_id", attributes}, languageKey},
		values: slices.Concat(each("name", texts), each("description groupname", optionalTexts), each("qtyunit_id", orNull(units)))},
	{name: "attrval", weight: 2, size: 24,
		keys:   []column{{"attrval_id", attrvals}, {"attr_id", attributes}},
		values: []column{{"identifier", optionalTexts}, storeKey, {"valusage", pool("1 2 NULL")}}},
	{name: "attrvaldesc", weight: 3, size: 24,
		keys: []column{{"attrval_id", attrvals}, languageKey, {"attr_id", attributes}},
		values: slices.Concat(each("image1 image2 value", optionalTexts), []column{
			{"stringvalue", orNull(optionalTexts)}, {"stringvalue", pool("NULL")}, {"integervalue", pool("NULL NULL 0 -7")},
			{"floatvalue", orNull(slices.Concat(sequences, quantities))}, {"sequence", orNull(sequences)}, {"qtyunit_id", orNull(units)},
		})},
	{name: "attrdictsrchconf", weight: 1, size: 8,
		keys:   []column{{"attrdictsrchcnf_id", upTo(8)}, {"attr_id", orNull(attributes)}, {"mastercatalog_id", catalogs}},
		values: []column{{"srchfieldname", pool("'ADS_F1' 'ADS_F9' 'adi_f2'")}}},
	{name: "srchattr", weight: 1, size: 20,
		keys:   []column{{"srchattr_id", searches}},
		values: []column{{"indexscope", pool("'0' '0' '0' '10001' '10502' 'all' NULL")}, {"identifier", texts}}},
	{name: "srchattrprop", weight: 1, size: 8,
		keys:   []column{{"srchattr_id", searches}, {"propertyname", pool("'facet' 'facet' 'sort'")}},
		values: []column{{"propertyvalue", pool("'mfName_ntk_cs' 'parentCatgroup_id_search' 'price_USD' 'ads_f1_ntk_cs' NULL")}}},
	{name: "facet", weight: 3, size: 14,
		keys: []column{{"facet_id", facets}, {"attr_id", orNull(attributes)}, {"srchattr_id", searches}},
		values: slices.Concat(each("selection sort_order keyword_search zero_display", flags), []column{
			{"storeent_id", append(pool("0"), stores...)}, {"max_display", pool("20 -1 0")}, sequence, {"group_id", pool("0 7 NULL")},
		})},
	{name: "facetdesc", weight: 1, size: 6,
		keys:   []column{{"facet_id", facets[:3]}, languageKey},
		values: []column{{"name", texts}, {"description", optionalTexts}}},
	{name: "facetcatgrp", weight: 2, size: 12,
		keys:   []column{{"facetcatgrp_id", upTo(12)}, {"facet_id", facets}, categoryKey, storeKey},
		values: []column{{"sequence", orNull(sequences)}, {"displayable", flags}}},

	// tidelta extracts no text for these attachment usages, so no edit makes it fetch a file.
	{name: "atchrlus", weight: 1, size: 2,
		keys:   []column{{"atchrlus_id", upTo(3)}},
		values: each("identifier image", optionalTexts)},
	{name: "atchobjtyp", weight: 1, size: 2,
		keys:   []column{{"atchobjtyp_id", upTo(4)}},
		values: []column{{"identifier", pool("'CATENTRY' 'CATENTRY' 'CATENTRY' 'CATGROUP'")}}},
	{name: "atchreldsc", weight: 1, size: 6,
		keys:   []column{{"atchreldsc_id", upTo(6)}, {"atchrel_id", upTo(4)}, languageKey},
		values: each("name shortdescription longdescription", optionalTexts)},
	{name: "atchtgt", weight: 1, size: 10,
		keys:   []column{{"atchtgt_id", upTo(3)}},
		values: []column{storeKey, {"identifier", texts}, marked}},
	{name: "atchtgtdsc", weight: 1, size: 6,
		keys:   []column{{"atchtgtdsc_id", upTo(6)}, {"atchtgt_id", upTo(3)}, languageKey},
		values: each("name shortdescription longdescription", optionalTexts)},
	{name: "atchast", weight: 2, size: 8,
		keys:   []column{{"atchast_id", upTo(6)}, {"atchtgt_id", upTo(3)}},
		values: append(each("atchastpath mimetype", optionalTexts), storeKey)},
	{name: "atchastlg", weight: 1, size: 4,
		keys: []column{{"atchastlg_id", upTo(6)}, {"atchast_id", upTo(6)}, {"language_id", orNull(languages)}}},
	{name: "atchrel", weight: 2, size: 8,
		keys: []column{
			{"atchrel_id", upTo(10)}, {"bigintobject_id", orNull(products)},
			{"atchobjtyp_id", pool("1 1 1 2")}, {"atchtgt_id", upTo(3)}, {"atchrlus_id", pool("1 1 2")},
		},
		values: []column{sequence}},
}

// storeTables have the stores' settings. Edits never close stores 1 and 2 or take away their master catalog, but may do
// anything to store 3.
var storeTables = []table{
	{name: "language", size: 1, fixed: "language_id >= -3",
		keys:   []column{{"language_id", pool("-4 -5")}},
		values: []column{{"localename", pool("'en_US' 'en_GB' 'de_DE' 'ja_JP'")}}},
	{name: "storeent", size: 2, fixed: "storeent_id IN (1, 2, 10501)",
		keys:   []column{{"storeent_id", pool("3 4 0")}, marked},
		values: []column{{"identifier", texts}, {"setccurr", orNull(currencies)}}},
	{name: "store", size: 2, fixed: "store_id IN (1, 2, 10501)",
		keys:   []column{{"store_id", pool("3 4 0")}, {"storetype", pool("'MHS' 'B2C' NULL 'CPS' 'MPS' 'BMP' 'RPS'")}, {"language_id", orNull(languages)}},
		values: []column{{"directory", optionalTexts}}},
	{name: "storelang", size: 4,
		keys:   []column{{"storeent_id", shops}, languageKey},
		values: []column{{"setccurr", orNull(currencies)}}},
	{name: "langpair", size: 4,
		keys:   []column{{"storeent_id", shops}, languageKey, {"language_id_alt", languages}},
		values: []column{sequence}},
	{name: "shparrange", size: 3,
		keys: []column{{"shparrange_id", upTo(4)}, {"store_id", shops}, {"ffmcenter_id", centres}}},
	{name: "sttpcusg", size: 3,
		keys:   []column{{"sttpcusg_id", upTo(2)}},
		values: []column{{"identifier", pool("'List' 'List' 'Master'")}}},
	{name: "storetpc", size: 4,
		keys: []column{storeKey, {"tradeposcn_id", upTo(4)}, {"sttpcusg_id", upTo(2)}}},
	{name: "storerel", size: 4, fixed: "store_id IN (1, 2) AND relatedstore_id = 10501 AND streltyp_id = -4",
		keys:   []column{{"store_id", shops}, {"relatedstore_id", pool("1 2 3 10501")}, {"streltyp_id", pool("-4 -4 -4 -13 -13 -11 -11 -3")}, {"state", mostlyOn}},
		values: []column{sequence}},
	{name: "storeentds", size: 2,
		keys:   []column{{"storeent_id", shops}, languageKey},
		values: each("displayname description", optionalTexts)},
	{name: "storedef", size: 3,
		keys:   []column{{"store_id", shops}},
		values: []column{{"contract_id", pool("4000000000000000001 4000000000000000002 NULL")}}},
	{name: "storecat", size: 3, fixed: "storeent_id = 10501 AND catalog_id = 10001",
		keys: []column{storeKey, {"catalog_id", pool("10001 10502 10502 10503")}, {"mastercatalog", pool("'0' '1' NULL")}}},
	{name: "storedefcat", size: 2,
		keys: []column{{"storedefcat_id", upTo(4)}, storeKey, catalogKey}},
	{name: "storecatovrgrp", size: 4,
		keys:   []column{{"storeent_id", pool("1 2 3 10501")}, {"catovrgrp_id", upTo(2)}},
		values: []column{sequence}},
	{name: "catgrptpc", size: 3, fixed: "(store_id, tradeposcn_id, catalog_id, catgroup_id) = (10501, 1, 10001, 0)",
		keys: []column{catalogKey, {"tradeposcn_id", upTo(4)}, {"store_id", stores}, {"catgroup_id", pool("0 0 0 2")}}},
	{name: "tradeposcn", size: 4, fixed: "tradeposcn_id = 1",
		keys:   []column{{"tradeposcn_id", pool("2 3 4")}, {"type", pool("'S' 'S' 'C'")}, marked},
		values: []column{{"name", texts}, {"precedence", sequences}}},
	{name: "catalog", size: 1, fixed: "catalog_id <> 10503",
		keys:   []column{{"catalog_id", pool("10503")}},
		values: []column{{"identifier", texts}}},
}
