package rules_test

import (
	"testing"

	"tidelta/internal/index"
)

const (
	addKeyword  = "INSERT INTO seourlkeyword (seourlkeyword_id, seourl_id, language_id, storeent_id, urlkeyword, status) VALUES "
	addRedirect = "INSERT INTO seoredirect VALUES "
	present     = `"a document"`
)

func TestURLRules(t *testing.T) {
	checkRules(t, index.Options{}, []rule{
		{"a keyword names its thing", "", fields{
			"url 1--1-1 identifier.url": `"storm-jacket"`, "url 1--1-1 status": "1", "url 1--1-1 redirect": absent,
			"url 1--1-1 token": `{"name": "ProductToken", "id": "100", "identifier": "JACKET"}`,
			"url 1--1-6 token": `{"name": "CategoryToken", "id": "2", "identifier": "Jackets"}`,
			"url 1--1-7 token": `{"name": "StaticPagesToken", "id": "1", "identifier": "About us"}`,
		}},
		{"keywords count along the path", "", fields{"url 2--1-3": present, "url 1--1-3": absent, "url 2--1-4": absent, "url 2--1-1": present}},
		{"those of static pages count along their own relation", "", fields{"url 1--1-7": present, "url 2--1-7": absent}},
		{"and in store 0", "UPDATE seourlkeyword SET storeent_id = 0 WHERE seourlkeyword_id = 7", fields{"url 2--1-7": present}},
		{"a thing that is not live has no URL",
			"UPDATE catentry SET markfordelete = 1 WHERE catentry_id = 100; UPDATE storecgrp SET storeent_id = 2 WHERE catgroup_id = 2",
			fields{"url 1--1-1": absent, "url 1--1-4": absent, "url 1--1-6": absent, "url 2--1-6": present}},
		{"only a thing with no active keyword in a language takes the default language's", "",
			fields{"url 1--3-2": present, "url 1--3-1": absent, "url 1--3-5": present, "url 1--1-2": absent}},
		{"its inactive keyword stays beside those", "UPDATE seourlkeyword SET status = 2 WHERE seourlkeyword_id = 2",
			fields{"url 1--3-2 status": "2", "url 1--3-1": present, "url 1--3-4 redirect": `"storm-jacket"`}},

		{"an active keyword wins a shared text", addKeyword + "(20, 2, -1, 10501, 'rain-jacket', 1)", fields{"url 1--1-20": present, "url 1--1-4": absent}},
		{"then the nearest store's", addKeyword + "(20, 2, -1, 1, 'storm-jacket', 1)",
			fields{"url 1--1-1": absent, "url 2--1-1": present, "url 1--1-20": present}},
		{"then the lowest id", addKeyword + "(20, 2, -1, 10501, 'jackets', 1)", fields{"url 1--1-6": present, "url 1--1-20": absent}},
		{"but not that of a deleted thing", addKeyword + "(20, 2, -1, 10501, 'jackets', 1); UPDATE catgroup SET markfordelete = 1 WHERE catgroup_id = 2",
			fields{"url 1--1-20 token.id": `"300"`}},

		{"an old keyword leads to the new", "", fields{"url 1--1-4 status": "0", "url 1--1-4 redirect": `"storm-jacket"`}},
		{"a chain gives its end", addRedirect + "(2, 1, 6), (3, 6, 5)", fields{"url 1--1-4 redirect": `"ridge-tent"`}},
		{"a loop gives none, nor does the way into one", addRedirect + "(2, 1, 6), (3, 6, 1)",
			fields{"url 1--1-4 redirect": absent, "url 1--1-1 redirect": absent}},
		{"nor does an end that the store lacks", "UPDATE seoredirect SET seourlkwd_id_new = 3", fields{"url 1--1-4 redirect": absent}},

		{"a page takes the default definition", "", fields{
			"url 1--1-1 page": `{"type": "ProductPage", "name": "PRODUCT_PAGE", "title": "Buy Storm jacket at Fernwick Outdoor",
				"metaDescription": "A light, waterproof shell", "metaKeyword": "raincoat, shell", "imageAlternateDescription": "Storm jacket"}`,
			"url 1--3-2 page.title": `"Sturmjacke bei Fernwick Draußen kaufen"`,
			"url 1--1-6 page": `{"type": "ProductListPage", "name": "CATEGORY_PAGE", "title": "Seasons | Autumn | Jackets",
				"metaDescription": "Shells and parkas", "metaKeyword": "coat, anorak"}`,
			"url 2--1-6 page.title": `"Clothing | Jackets"`,
		}},
		{"its own comes first, then its product's or an ancestor's", "", fields{
			"url 1--1-5 page.title": `"Ridge tent by Tarnhollow"`,
			"url 1--1-8 page": `{"type": "ItemPage", "name": "PRODUCT_PAGE", "title": "Ridge tent for three by Tarnhollow",
				"metaDescription": "In Camping | Shelter | Tents"}`,
			"url 1--1-9 page.title": `"Tents for camping"`,
		}},
		{"but only with APPLY_TO_CHILD", "UPDATE seopagedefovr SET apply_to_child = 0", fields{
			"url 1--1-5 page.title": `"Ridge tent by Tarnhollow"`, "url 1--1-8 page.title": `"Buy Ridge tent for three at Fernwick Outdoor"`,
			"url 1--1-9 page.title": `"Camping | Shelter | Tents"`,
		}},
		{"the nearest ancestor's wins", "INSERT INTO seopagedefovr VALUES (9, 2, 'CatalogGroup', '5', 1)", fields{"url 1--1-9 page.title": `"Camping | Shelter | Tents"`}},
		{"the nearest store's wins, and an unknown tag gives nothing", `INSERT INTO seopagedef VALUES (9, 'PRODUCT_PAGE', 2);
			INSERT INTO seopagedefovr VALUES (9, 9, 'CatalogEntry', '300', 0);
			INSERT INTO seopagedefdesc (seopagedef_id, language_id, title) VALUES (9, -1, '<seo:ProductPartNumber/><seo:Colour/>, <seo:StoreName/>')`,
			fields{"url 2--1-5 page.title": `"TENT, FernwickOutlet"`, "url 1--1-5 page.title": `"Ridge tent by Tarnhollow"`}},
		{"a tag in a name is text", "UPDATE catentdesc SET name = '<seo:StoreName/> $1' WHERE catentry_id = 300",
			fields{"url 1--1-5 page.title": `"<seo:StoreName/> $1 by Tarnhollow"`}},
		{"with no definition the title is the name and the store", "DELETE FROM seopagedef", fields{
			"url 1--1-1 page.title": `"Storm jacket | Fernwick Outdoor"`,
			"url 1--1-7 page":       `{"type": "ContentPage", "name": "Content_1", "title": "About us | Fernwick Outdoor"}`,
		}},
		{"the page's type follows the thing", `UPDATE seourl SET tokenvalue = '4' WHERE seourl_id = 3;
			UPDATE seourl SET tokenvalue = '600' WHERE seourl_id = 1; UPDATE seourl SET tokenvalue = '610' WHERE seourl_id = 2;
			UPDATE seourl SET tokenvalue = '110' WHERE seourl_id = 5`, fields{
			"url 1--1-6 page.type": `"CategoryPage"`, "url 1--1-1 page.type": `"BundlePage"`,
			"url 1--1-5 page.type": `"KitPage"`, "url 1--1-8 page.type": `"VariantPage"`,
		}},
	})
}

func TestSynonymAndLocationRules(t *testing.T) {
	checkRules(t, index.Options{}, []rule{
		{"each type of association has its terms", "", fields{
			"synonym 1--1-1 type": `"synonyms"`, "synonym 1--1-1 terms": `["cagoule", "poncho"]`,
			"synonym 1--1-2 type": `"also"`, "synonym 1--1-2 terms": `["brew"]`, "synonym 1--1-2 associated": `["kettle", "mug"]`,
			"synonym 1--1-3 type": `"instead"`, "synonym 1--1-4 type": `"landing"`, "synonym 1--1-4 associated": `["/about-us"]`,
		}},
		{"synonyms make all their terms equal", "INSERT INTO srchterm VALUES (1, 2, 'cape'), (1, 2, 'poncho ')",
			fields{"synonym 1--1-1 terms": `["cagoule", "cape", "poncho"]`, "synonym 1--1-1 associated": absent}},
		{"an association keeps to its language and to the path", "",
			fields{"synonym 1--3-5": present, "synonym 1--1-5": absent, "synonym 1--3-1": absent, "synonym 2--1-1": present, "synonym 2--1-4": absent}},

		{"a location has its address, point and centres", "", fields{
			"location 1--1-1 identifier.location": `"Harbour"`, "location 1--1-1 phone": `"01632 960001"`,
			"location 1--1-1 address": `{"lines": ["1 Quay Lane", "Old Harbour"], "city": "Fernwick", "country": "GB", "zipcode": "FW1 2AB"}`,
			"location 1--1-1 point":   `{"lat": 54.5, "lon": -3.125}`, "location 1--1-1 description.raw": `"By the ferry"`,
			"location 1--1-1 centres": `["11"]`, "location 1--1-2 centres": `["12", "21"]`,
			"location 1--3-1 name.raw": `"Laden am Hafen"`, "location 1--3-2 name.raw": `"Hilltop shop"`,
		}},
		{"only active locations on the path count", "", fields{"location 1--1-3": absent, "location 2--1-1": absent, "location 2--1-2": present}},
		{"and those of store 0", "UPDATE stloc SET storeent_id = 0, active = 1 WHERE stloc_id = 3",
			fields{"location 2--1-3 point": `{"lat": 54, "lon": -3}`, "location 2--1-3 address": absent}},
		{"a point off the globe is left out", "UPDATE stloc SET latitude = 91", fields{"location 1--1-1 point": absent}},
	})
}
