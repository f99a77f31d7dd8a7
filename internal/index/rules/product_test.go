package rules_test

import (
	"testing"

	"tidelta/internal/index"
)

func TestEntryIsPlacedAndRelated(t *testing.T) {
	checkRules(t, index.Options{}, []rule{
		{"an entry placed nowhere has no document", ``,
			fields{"product 1--1-10001-810": absent, "product 1--1-10502-200": absent, "product 1--1-10502-401": absent}},
		{"items and variants take their product's placements", ``,
			fields{"product 1--1-10502-101 category_ids": `["2", "21"]`, "product 1--1-10001-110 category": `{"10001-2": {"id": "2", "sequence": 1}}`}},
		{"an own placement adds to the product's", `INSERT INTO catgpenrel VALUES (10001, 3, 101, 0.5)`,
			fields{"product 1--1-10001-101 category_ids": `["3", "2"]`, "product 1--1-10502-101 category_ids": `["2", "21"]`}},
		{"in a category that both have, the entry's own row counts", `INSERT INTO catgpenrel VALUES (10001, 2, 101, 5)`,
			fields{"product 1--1-10001-101 category": `{"10001-2": {"id": "2", "sequence": 5}}`, "product 1--1-10001-101 path.10001": `["/1/2"]`}},
		{"a row for an unreachable category is no placement", `INSERT INTO catgpenrel VALUES (10001, 9, 101, 5)`,
			fields{"product 1--1-10001-101 category_ids": `["2"]`, "product 2--1-10001-101 category_ids": `["2", "9"]`}},
		{"a placement has every path of its category", ``,
			fields{"product 1--1-10001-501 path": `{"10001": ["/1/8", "/4/8"]}`, "product 1--1-10001-501 path_name.10001.id": `[["1", "8"], ["4", "8"]]`}},
		{"the lowest product is the parent", `INSERT INTO catentrel VALUES (200, 301, 'PRODUCT_ITEM', 9)`,
			fields{"product 1--1-10001-301 relationship.product": `{"id": "200", "group": "200"}`, "product 1--1-10001-301 category_ids": `["3"]`}},
		{"a product that is not live is no parent", `INSERT INTO catentrel VALUES (200, 301, 'PRODUCT_ITEM', 9); UPDATE catentry SET markfordelete = 1 WHERE catentry_id = 200`,
			fields{"product 1--1-10001-301 relationship.product.id": `"300"`, "product 1--1-10001-201": absent}},
		{"a variant does not place its items", `DELETE FROM catentrel WHERE catentry_id_parent = 100 AND catentry_id_child = 101; INSERT INTO catgpenrel VALUES (10001, 2, 110, 0)`,
			fields{"product 1--1-10001-101": absent}},
		{"a variant has a product and items", ``, fields{
			"product 1--1-10001-111 type":         `"variant"`,
			"product 1--1-10001-111 relationship": `{"product": {"id": "100", "group": "100"}, "item": [{"id": "103", "sequence": 1}, {"id": "104", "sequence": 2}]}`,
		}},
		{"an item linked in two ways is listed and counted once", `INSERT INTO catentrel VALUES (400, 401, 'VARIANT_ITEM', 5)`,
			fields{"product 1--1-10001-400 relationship.item": `[{"id": "401", "sequence": 1}]`, "product 1--1-10001-400 inventories.total.quantity": `25`}},
		{"any component relation makes a container", `INSERT INTO catentrel VALUES (500, 420, 'PDK_COMPONENT', 9, 0.5), (200, 420, 'PRODUCT_NOTE', 0, 1)`, fields{
			"product 1--1-10001-420 relationship.container": `[{"id": "610", "sequence": 2, "quantity": 1}, {"id": "600", "sequence": 3}, {"id": "500", "sequence": 9, "quantity": 0.5}]`,
		}},
		{"no relative that is not live is named", `UPDATE catentry SET markfordelete = 1 WHERE catentry_id IN (102, 111, 600, 301)`, fields{
			"product 1--1-10001-100 relationship.item.id": `["101", "103", "104"]`, "product 1--1-10001-100 relationship.variant.id": `["110"]`,
			"product 1--1-10001-401 relationship.container": absent, "product 1--1-10001-610 relationship.component.id": `["420"]`,
		}},
		{"an association counts where its store is on the path", ``, fields{
			"product 1--1-10001-400 associations": `[{"id": "420", "type": "ACCESSORY", "sequence": 1}]`, "product 2--1-10001-400 associations": absent,
		}},
		{"an association needs a live target", `UPDATE massoccece SET store_id = 10501`,
			fields{"product 1--1-10001-300 associations": absent, "product 2--1-10001-300 associations.id": `["700"]`}},
		{"types are lower case, without Bean", `UPDATE catentry SET catenttype_id = CASE catentry_id WHEN 200 THEN 'DynamicKitBean' WHEN 300 THEN 'PredDynaKitBean' ELSE 'GiftCardBean' END WHERE catentry_id <= 400`, fields{
			"product 1--1-10001-200 type": `"dynamickit"`, "product 1--1-10001-300 type": `"predefineddynamickit"`,
			"product 1--1-10001-400 type": `"giftcard"`, "product 1--1-10001-610 type": `"package"`,
		}},
	})
}

func TestEntryHasItsStoresText(t *testing.T) {
	checkRules(t, index.Options{}, []rule{
		{"each column comes from the lowest sequence that has it", ``, fields{
			"product 2--1-10001-100 name.raw": `"Storm jacket (sale)"`, "product 2--1-10001-100 description.raw": `"Last year's colours"`,
			"product 2--1-10001-100 keyword.text": `"raincoat, shell"`,
		}},
		{"every column can be overridden", `UPDATE catentdescovr SET longdescription = 'L', thumbnail = 'T', fullimage = 'F', keyword = 'K', published = 0 WHERE catentdescovr_id = 2`, fields{
			"product 2--1-10001-100 description.long": `"L"`, "product 2--1-10001-100 keyword.text": `"K"`, "product 2--1-10001-100 displayable": `false`,
			"product 2--1-10001-100 url": `{"thumbnail": "T", "image": "F", "seo": "storm-jacket-outlet"}`,
		}},
		{"an empty override clears the text", `UPDATE catentdescovr SET name = '' WHERE catentdescovr_id = 1`,
			fields{"product 2--1-10001-100 name": absent}},
		{"override groups are not inherited", `INSERT INTO storecatovrgrp VALUES (10501, 1, 0)`,
			fields{"product 1--1-10001-100 name.raw": `"Storm jacket"`}},
		{"an override stays in its language", `INSERT INTO storelang VALUES (2, -3)`,
			fields{"product 2--3-10001-100 name.raw": `"Sturmjacke"`}},
		{"a description that falls back brings its overrides along", `INSERT INTO storelang VALUES (2, -2)`,
			fields{"product 2--2-10001-100 name.raw": `"Storm jacket (sale)"`, "product 2--2-10001-202 displayable": `false`}},
		{"an override in this language applies to a description that falls back", `INSERT INTO storelang VALUES (2, -2);
			INSERT INTO catentdescovr (catentdescovr_id, catentry_id, language_id, catovrgrp_id, name) VALUES (9, 100, -2, 2, 'Veste')`,
			fields{"product 2--2-10001-100 name.raw": `"Veste"`, "product 2--2-10001-100 description.raw": `"Last year's colours"`}},
		{"with no description an entry is not displayable", `DELETE FROM catentdesc WHERE catentry_id = 420`,
			fields{"product 1--1-10001-420 displayable": `false`}},
		{"an item takes from its product what its description leaves NULL", `UPDATE catentdesc SET keyword = '' WHERE catentry_id = 102`, fields{
			"product 2--1-10001-102 name.raw": `"Storm jacket, moss, M"`, "product 2--1-10001-102 description.raw": `"Last year's colours"`,
			"product 2--1-10001-102 url": `{"thumbnail": "products/jacket-small.png", "image": "products/jacket.png"}`, "product 2--1-10001-102 keyword": absent,
		}},
		{"an item with no description has its product's, and is shown with it", `DELETE FROM catentdesc WHERE catentry_id = 104`, fields{
			"product 1--1-10001-104 name.raw": `"Storm jacket"`, "product 1--1-10001-104 displayable": `true`, "product 1--1-10001-111 prices.offer.usd": `89`,
		}},
		{"an unpublished product hides its items and variants", `UPDATE catentdesc SET published = 0 WHERE catentry_id = 100 AND language_id = -1`, fields{
			"product 1--1-10001-101 displayable": `false`, "product 1--1-10001-110 displayable": `false`, "product 1--3-10001-101 displayable": `true`,
		}},
		{"padding is trimmed", `UPDATE catentdesc SET name = ' Stove   ' WHERE catentry_id = 420; UPDATE catentry SET partnumber = 'STOVE  ' WHERE catentry_id = 420`,
			fields{"product 1--1-10001-420 name.raw": `" Stove"`, "product 1--1-10001-420 identifier.sku.raw": `"STOVE"`}},
		{"a keyword in this language beats a nearer store's", `UPDATE seourlkeyword SET status = 1`,
			fields{"product 1--1-10001-100 url.seo": `"rain-jacket"`, "product 1--3-10001-100 url.seo": `"sturmjacke"`}},
		{"a keyword of another store or language is not used", `DELETE FROM seourlkeyword WHERE seourlkeyword_id = 1`,
			fields{"product 1--1-10001-100 url.seo": absent}},

		{"attachments are in this language or in none", ``,
			fields{"product 1--1-10001-300 attachments.id": `["1", "2"]`, "product 1--1-10001-301 attachments": absent}},
		{"an asset in two languages is listed once", `INSERT INTO atchastlg VALUES (3, 3, -1), (4, 3, -1); UPDATE atchrel SET sequence = 0 WHERE atchrel_id = 2`,
			fields{"product 1--1-10001-300 attachments.id": `["2", "3", "1"]`}},
		{"a NULL language is no language", `UPDATE atchastlg SET language_id = NULL WHERE atchast_id = 3`,
			fields{"product 1--1-10001-300 attachments.id": `["1", "2", "3"]`}},
		{"a target marked for delete is left out", `UPDATE atchtgt SET markfordelete = 1 WHERE atchtgt_id = 1`,
			fields{"product 1--1-10001-300 attachments.id": `["2"]`}},
		{"an asset counts where its own store is on the path", `UPDATE atchast SET storeent_id = 2 WHERE atchast_id = 1`,
			fields{"product 1--1-10001-300 attachments.id": `["2"]`, "product 2--1-10001-300 attachments.directory": `["FernwickOutlet", "FernwickAssets"]`}},
		{"the link's own description comes before the target's", `INSERT INTO atchreldsc VALUES (1, 2, -1, 'Layout')`,
			fields{"product 1--1-10001-300 attachments.name.raw": `["Front view", "Layout"]`}},
		{"a category's attachment is not an entry's", `UPDATE atchrel SET atchobjtyp_id = 2`,
			fields{"product 1--1-10001-300 attachments": absent}},
	})
}

func TestEntryGathersAttributesAndStockFromShownItems(t *testing.T) {
	checkRules(t, index.Options{}, []rule{
		{"items and variants take their product's own values", ``, fields{
			"product 1--1-10001-201 attributes.12":           `{"identifier": "Size", "name": "Size", "usage": "1", "value": [{"id": "121", "identifier": "S", "raw": "S"}]}`,
			"product 1--1-10001-201 attributes.13.value.raw": `["Merino wool"]`, "product 1--1-10001-110 attributes.13.usage": `"2"`,
			"product 1--1-10001-201 attribute_text": `["Merino wool"]`,
		}},
		{"an item's own value keeps the product's out", `INSERT INTO catentryattr VALUES (201, 13, 131, '2'), (202, 13, 0, '1')`, fields{
			"product 1--1-10001-201 attributes.13.value.id": `["131"]`,
			"product 1--1-10001-202 attributes.13.value.id": `["132"]`, "product 1--1-10001-202 attributes.13.usage": `"1"`,
		}},
		{"a number is also indexed as one", `UPDATE attrvaldesc SET floatvalue = 12.5 WHERE attrval_id = 142`, fields{
			"product 1--1-10001-300 attributes.14.value.number": `[1.85, 12.5]`, "product 1--1-10001-302 attributes.15.value.number": `[3]`,
		}},
		{"VALUE is the last resort", `UPDATE attrvaldesc SET value = 'Other'; UPDATE attrvaldesc SET stringvalue = NULL WHERE attrval_id = 121`,
			fields{"product 1--1-10001-200 attributes.12.value.raw": `["Other", "L"]`}},
		{"a variant has the values of its shown items", ``,
			fields{"product 1--1-10001-111 attributes.12.value.raw": `["S"]`, "product 1--1-10001-110 attributes.12.value.raw": `["S", "M"]`}},
		{"an override hides an item in its own store", ``, fields{
			"product 1--1-10001-200 attributes.12.value.raw": `["S", "L"]`, "product 1--1-10001-200 inventories.total.quantity": `100`,
			"product 2--1-10001-200 attributes.12.value.raw": `["S"]`, "product 2--1-10001-200 inventories.total.quantity": `40`,
		}},
		{"an item is shown language by language", `UPDATE catentdesc SET published = 0 WHERE catentry_id = 101 AND language_id = -3`,
			fields{"product 1--3-10001-100 inventories.total.quantity": `7`, "product 1--1-10001-100 inventories.total.quantity": `22`}},
		{"value 0 gives the attribute with no value", `DELETE FROM catentryattr WHERE catentry_id IN (411, 412)`, fields{
			"product 1--1-10001-410 attributes":     `{"7000000000000000001": {"identifier": "Color", "name": "Color", "usage": "1"}}`,
			"product 1--1-10001-410 attribute_text": absent,
		}},
		{"the entry's own usage comes first", `UPDATE catentryattr SET usage = '2' WHERE catentry_id = 200`,
			fields{"product 1--1-10001-200 attributes.12.usage": `"2"`}},
		{"with no row of its own it has its items' usage", `DELETE FROM catentryattr WHERE catentry_id = 200`,
			fields{"product 1--1-10001-200 attributes.12.usage": `"1"`}},
		{"attributes and values of another store are left out", `UPDATE attr SET storeent_id = 2 WHERE attr_id = 12; UPDATE attrval SET storeent_id = 2 WHERE attrval_id = 132`,
			fields{"product 1--1-10001-200 attributes": `{"13": {"identifier": "Material", "name": "Material", "usage": "2"}}`}},
		{"a number is searched as text", `UPDATE attr SET searchable = 1 WHERE attr_id = 14`,
			fields{"product 1--1-10001-301 attribute_text": `["Recycled nylon", "1.85"]`}},

		{"an asset store's stock does not count by the path", `DELETE FROM storerel WHERE streltyp_id = -13`,
			fields{"product 1--1-10001-200 inventories": absent, "product 1--1-10001-200 in_stock": `false`, "product 1--1-10001-200 stocked_at": absent}},
		{"a supplier's stock counts only at the centres that the store ships from", `INSERT INTO shparrange VALUES (1, 1, 21);
			INSERT INTO inventory VALUES (201, 21, 10501, 1), (201, 12, 1, 2)`,
			fields{"product 1--1-10001-200 stocked_at": `["12", "21"]`, "product 1--1-10001-200 inventories.total.quantity": `3`, "product 2--1-10001-200 stocked_at": `["11", "21"]`}},
		{"it is stocked where there is some, or where that is not checked", `INSERT INTO inventory VALUES (501, 11, 1, 0, 1), (501, 12, 1, 0, 2), (502, 21, 1, -1, 4)`,
			fields{"product 1--1-10001-500 stocked_at": `["12", "21"]`, "product 1--1-10001-500 in_stock": `true`, "product 1--1-10001-103 in_stock": `false`}},
		{"a bundle or package is stocked where all its components are", `INSERT INTO inventory VALUES (420, 11, 1, 1)`,
			fields{"product 1--1-10001-600 stocked_at": `["11"]`, "product 1--1-10001-610 stocked_at": `["11"]`, "product 1--1-10001-600 inventories": absent}},
		{"unless it has rows of its own", `INSERT INTO inventory VALUES (420, 11, 1, 1), (610, 11, 1, 0)`,
			fields{"product 1--1-10001-610 in_stock": `false`}},
		{"another store's stock does not count", ``,
			fields{"product 2--1-10001-100 inventories": `{"21": {"quantity": 3}, "total": {"quantity": 3}}`}},
		{"own stock and several stores add up", `INSERT INTO inventory VALUES (400, 11, 10501, 2.5), (400, 12, 1, -1)`,
			fields{"product 1--1-10001-400 inventories": `{"11": {"quantity": 27.5}, "12": {"quantity": -1}, "total": {"quantity": 26.5}}`}},
		{"fractions add up as decimals", `INSERT INTO inventory VALUES (501, 11, 1, 0.1), (502, 11, 1, 0.2)`,
			fields{"product 1--1-10001-500 inventories.total.quantity": `0.3`}},
		{"no stock is not the same as no rows", ``,
			fields{"product 1--1-10001-103 inventories.total.quantity": `0`, "product 1--1-10001-500 inventories": absent}},
		{"a quantity that is no number does not spoil the sum", `UPDATE inventory SET quantity = 'NaN' WHERE ffmcenter_id = 12`,
			fields{"product 1--1-10001-100 inventories": `{"11": {"quantity": 17}, "total": {"quantity": 17}}`}},
	})
}
