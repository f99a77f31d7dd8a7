package rules_test

import (
	"testing"

	"tidelta/internal/index"
)

func TestCategoryKnowsItsPlaceInTheHierarchy(t *testing.T) {
	checkRules(t, index.Options{}, []rule{
		{"each catalog has its own hierarchy", ``, fields{
			"category 1--1-10502-2 path": `"/20/21/2"`, "category 1--1-10502-2 category.sequence": `1.5`, "category 1--1-10502-3": absent,
		}},
		{"one child is still a list", ``,
			fields{"category 1--1-10001-5 category.child": `["6"]`}},
		{"a category marked for delete takes its subtree with it", `UPDATE catgroup SET markfordelete = 1 WHERE catgroup_id = 4`, fields{
			"category 1--1-10001-4": absent, "category 1--1-10001-6": absent, "product 1--1-10001-301": absent,
			"category 1--1-10001-8 path": `"/1/8"`, "category 1--1-10001-8 category.parent": `"1"`,
		}},
		{"a child that is not live is not named", `UPDATE storecgrp SET storeent_id = 2 WHERE catgroup_id = 3`,
			fields{"category 1--1-10001-1 category.child": `["2", "8"]`, "category 2--1-10001-1 category.child": `["2", "3", "8"]`}},
		{"a live parent that is not reachable is not named", `DELETE FROM cattogrp WHERE catgroup_id = 1`,
			fields{"category 1--1-10001-8 category.parent": `"4"`, "category 1--1-10001-8 category.sequence": `4`, "category 1--1-10001-2": absent}},
		{"a top category may have a parent too", `INSERT INTO cattogrp VALUES (10001, 5, NULL)`, fields{
			"category 1--1-10001-5 category": `{"catalog": "10001", "top": true, "parent": "4", "child": ["6"], "path": {"id": ["5"], "name": ["Shelter"]}}`,
			"category 1--1-10001-6 path":     `["/5/6", "/4/5/6"]`,
		}},
		{"paths of one length go by ids as numbers", `INSERT INTO catgrprel VALUES (10001, 9007199254740995, 6, 0), (10001, 1, 21, 0), (10001, 21, 6, 7), (10001, 3, 6, 8)`,
			fields{"category 1--1-10001-6 path": `["/1/3/6", "/1/21/6", "/4/5/6", "/4/9007199254740995/6"]`, "category 1--1-10001-6 category.sequence": `8`}},
		{"parents go by the sequence of their links", `UPDATE catgrprel SET sequence = 0 WHERE catgroup_id_parent = 4`,
			fields{"category 1--1-10001-8 category.parent": `["4", "1"]`}},
		{"a path never visits a category twice", `INSERT INTO catgrprel VALUES (10001, 6, 4, 1), (10001, 1, 6, 2)`, fields{
			"category 1--1-10001-4 path": `["/4", "/1/6/4"]`, "category 1--1-10001-4 category.parent": `"6"`,
			"category 1--1-10001-5 path": `["/4/5", "/1/6/4/5"]`, "category 1--1-10001-6 path": `["/1/6", "/4/5/6"]`,
		}},
		{"a cycle with no top is not reachable", `DELETE FROM cattogrp WHERE catgroup_id = 4; INSERT INTO catgrprel VALUES (10001, 6, 4, 1)`,
			fields{"category 1--1-10001-4": absent, "category 1--1-10001-5": absent}},
		{"an unpublished category keeps its document and its subtree", `UPDATE catgrpdesc SET published = 0 WHERE catgroup_id = 5`,
			fields{"category 1--1-10001-5 displayable": `false`, "category 1--1-10001-6 displayable": `true`, "product 1--1-10001-300 path.10001": `["/4/5/6"]`}},
		{"a missing name keeps its place in a path", `DELETE FROM catgrpdesc WHERE catgroup_id = 5`, fields{
			"category 1--1-10001-5 displayable": `false`, "category 1--1-10001-5 name": absent,
			"category 1--1-10001-6 category.path.name":    `["Camping", "", "Tents"]`,
			"product 1--1-10001-300 path_name.10001.name": `[["Camping", "", "Tents"]]`,
		}},
		{"a keyword belongs to its own kind of token", `UPDATE seourl SET tokenname = 'ProductToken' WHERE tokenvalue = '2'`,
			fields{"category 1--1-10001-2 url.seo": absent}},
	})
}

func TestCategoryHasTheFacetsOfItsOwnEntries(t *testing.T) {
	checkRules(t, index.Options{}, []rule{
		{"an attribute needs a FACET row", ``,
			fields{"category 1--1-10001-6 facets.packweight.id": `"64"`, "category 1--1-10001-6 facets.sleeps": absent}},
		{"items placed only through their product do not count", `DELETE FROM catentryattr WHERE catentry_id = 500`,
			fields{"category 1--1-10001-8 facets": absent}},
		{"an item with its own row counts, in that catalog only", `INSERT INTO catgpenrel VALUES (10502, 2, 301, 0)`,
			fields{"category 1--1-10502-2 facets.packweight.id": `"64"`, "category 1--1-10001-2 facets.packweight": absent}},
		{"an entry of another store does not count", `UPDATE storecent SET storeent_id = 2 WHERE catentry_id = 500`,
			fields{"category 1--1-10001-8 facets": absent, "category 2--1-10001-8 facets.color.key": `"color"`}},
		{"an attribute or a facet of another store does not count", `UPDATE attr SET storeent_id = 2 WHERE attr_id = 12; UPDATE facet SET storeent_id = 2 WHERE facet_id = 63`,
			fields{"category 1--1-10001-3 facets": absent, "category 2--1-10001-3 facets.size.id": `"62"`}},
		{"the higher id gives way when keys collide", `UPDATE attr SET identifier = 'Co LOR' WHERE attr_id = 12`, fields{
			"category 1--1-10001-2 facets.color.attribute.id":            `"12"`,
			"category 1--1-10001-2 facets.color-7000000000000000001.key": `"color-7000000000000000001"`,
			"category 1--1-10001-8 facets.color.attribute.id":            `"7000000000000000001"`,
		}},
		{"a NULL group or ribbon is left out", `UPDATE attr SET storedisplay = NULL; UPDATE facet SET group_id = NULL`,
			fields{"category 1--1-10001-3 facets.size.group": absent, "category 1--1-10001-3 facets.size.attribute.ribbon": absent}},
		{"the nearest store's FACET row wins", ``,
			fields{"category 2--1-10001-2 facets.color.id": `"65"`, "category 2--1-10001-2 facets.color.display.limit": `5`}},
		{"an override applies to its own category and to stores on its path", ``, fields{
			"category 2--1-10001-2 facets.material.sequence": `8`, "category 2--1-10001-2 facets.material.displayable": `true`,
			"category 1--1-10001-3 facets.size.sequence": `2`, "category 1--1-10001-3 facets.material.displayable": `true`,
		}},
		{"an override of a facet that lost does not apply", `INSERT INTO facetcatgrp VALUES (9, 61, 2, 10501, 7, 0)`,
			fields{"category 1--1-10001-2 facets.color.sequence": `7`, "category 2--1-10001-2 facets.color.sequence": `9`}},
	})
}
