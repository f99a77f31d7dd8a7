package api

import (
	"fmt"
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

const (
	push   = "POST /connectors/ENV.category/data?storeId=1"
	remove = "DELETE /connectors/ENV.category/data/%d?storeId=%d"
)

func TestPushedCategories(t *testing.T) {
	shop, process := e2e.Indexed(t, testbed.Sample())
	const (
		sale = "1--1-10502-9007199254740997"
		last = "1--1-10502-9007199254740999"
	)
	expectInHierarchy := func(s *e2e.Shop) {
		s.Expect("1.category", sale, "path", `"/20/21/9007199254740997"`)
		s.Expect("1.category", last, "path", `"/20/21/9007199254740997/9007199254740999"`)
		s.Expect("1.category", "1--1-10001-9007199254740997", "path", `"/1/9007199254740997"`)
		s.Expect("1.category", "1--1-10502-50", "path", `"/50"`)
	}

	t.Run("join the hierarchy, with the defaults of the specification", func(t *testing.T) {
		s, c := shop.In(t), connect(t, shop, process)
		s.Exec("UPDATE catalog SET identifier = 'Master' WHERE catalog_id = 10001")
		c.must(push, "\uFEFF{\r\n\"uniqueId\": 50, \"identifier\": null, \"descriptions\": {\"name\": \"Top\"}}\r\n")
		c.must(push, `[
			{"uniqueId": "9007199254740999", "parentCategories": [{"categoryIdentifier": "Sale"}]},
			{"uniqueId": 9007199254740997, "identifier": "Sale",
			 "parentCategories": [{"parentCategoryId": 21, "sequence": 2.5}, {"parentCategoryId": "1", "catalogIdentifier": "Master"}],
			 "descriptions": [
				{"name": "Sale'); --", "description": "Short", "longDescription": "Long", "keywords": "cheap",
				 "thumbnail": "t.png", "fullImage": "f.png", "published": true, "sequence": 1},
				{"locale": "de-DE", "name": "Schnäppchen"}]}]`)
		s.Wait()
		expectInHierarchy(s)
		for field, want := range map[string]string{
			"identifier.category.raw": `"Sale"`, "name.raw": `"Sale'); --"`, "displayable": "true",
			"url.thumbnail": `"t.png"`, "url.image": `"f.png"`, "keyword.text": `"cheap"`, "category.sequence": "2.5",
		} {
			s.Expect("1.category", sale, field, want)
		}
		s.Expect("1.category", "1--3-10502-9007199254740997", "name.raw", `"Schnäppchen"`)
		s.Expect("1.category", "1--3-10502-9007199254740997", "displayable", "false")
		s.Expect("1.category", "1--1-10502-50", "name.raw", `"Top"`)
		s.Expect("1.category", "1--1-10502-50", "displayable", "false")
		if s.Find("2.category", "2--1-10001-9007199254740997").Source != nil {
			t.Error("another store shows the category")
		}
	})

	t.Run("a bad batch is refused whole, naming the field", func(t *testing.T) {
		s, c := shop.In(t), connect(t, shop, process)
		for fields, says := range map[string]string{
			`"identifier": "x"`:                                                    "/1/uniqueId is needed",
			`"uniqueId": 1.5`:                                                      "/1/uniqueId must be a whole number",
			`"uniqueId": 9223372036854775808`:                                      "/1/uniqueId must be a whole number",
			`"uniqueId": 60`:                                                       "/1/uniqueId is 60, like that of /0",
			`"uniqueId": 61, "identifier": 5`:                                      "/1/identifier must be a string",
			`"uniqueId": 61, "name": "x"`:                                          "/1/name is not one of the fields",
			`"uniqueId": 61, "descriptions": 5`:                                    "/1/descriptions must be an object",
			`"uniqueId": 61, "descriptions": [{"name": "a\u0000"}]`:                "/1/descriptions/0/name holds a NUL",
			`"uniqueId": 61, "descriptions": [{"published": "yes"}]`:               "/1/descriptions/0/published must be true or false",
			`"uniqueId": 61, "descriptions": [{"locale": "fr_FR"}]`:                "/1/descriptions/0/locale",
			`"uniqueId": 61, "descriptions": [{}, {"languageId": -1}]`:             "/1/descriptions/1 is a second description",
			`"uniqueId": 61, "parentCategories": [{"sequence": 1e99}]`:             "/1/parentCategories/0/sequence",
			`"uniqueId": 61, "parentCategories": [{"catalogId": 7}]`:               "/1/parentCategories/0/catalogId is 7",
			`"uniqueId": 61, "parentCategories": [{"parentCategoryId": 61}]`:       "the category itself",
			`"uniqueId": 61, "parentCategories": [{"categoryIdentifier": "None"}]`: "/1/parentCategories/0/categoryIdentifier",
			`"uniqueId": 61, "parentCategories": [{"parentCategoryId": 9}]`:        "no category of store 1",
			`"uniqueId": 61, "parentCategories": [{"parentCategoryId": 7}]`:        "not in catalog 10502",
			`"uniqueId": 61, "identifier": "` + strings.Repeat("é", 1001) + `"`:    "/1/identifier is over the limit",
			`"uniqueId": 61, "identifier": "` + "\xe9" + `"`:                       "not UTF-8",
			`"uniqueId": 61,`: "not JSON: line 1",
			`"uniqueId": 61, "identifier": "Sale", "parentCategories": {"categoryIdentifier": "Sale"}`: "more than one category",
			`"uniqueId": 9007199254740997, "parentCategories": {"parentCategoryId": 9007199254740999}`: "only below this one",
		} {
			c.refuses(400, says, push, `[{"uniqueId": 60}, {`+fields+`}]`)
		}
		c.refuses(400, "the body is not JSON", push, "")
		c.refuses(400, "the body must be an object", push, "null")
		c.refuses(400, "storeId", "POST /connectors/ENV.category/data?storeId=77", `{"uniqueId": 60}`)
		c.refuses(409, "/1/uniqueId is 2, which belongs to the database", push, `[{"uniqueId": 60}, {"uniqueId": 2}]`)
		c.refuses(413, "limit of 1000", push, "["+strings.Repeat(`{"uniqueId": 60},`, 1000)+"{}]")
		c.refuses(409, "the database", fmt.Sprintf(remove, 2, 1), "")
		c.refuses(404, "not found", fmt.Sprintf(remove, 60, 1), "")
		expectEqual(t, "pushed categories", 3, s.Int("SELECT count(*) FROM tidelta.pushed_category"))
	})

	t.Run("are not another store's to replace or delete", func(t *testing.T) {
		c := connect(t, shop, process)
		c.refuses(409, "store 1", "POST /connectors/ENV.category/data?storeId=2", `{"uniqueId": 50}`)
		c.refuses(409, "store 1", fmt.Sprintf(remove, 50, 2), "")
	})

	t.Run("survive a rebuild", func(t *testing.T) {
		s, c := shop.In(t), connect(t, shop, process)
		if r := c.finished(c.start("1")); r.Status != 0 {
			t.Fatalf("%+v", r)
		}
		expectInHierarchy(s)
	})

	t.Run("move with their subtree when pushed again", func(t *testing.T) {
		s, c := shop.In(t), connect(t, shop, process)
		if !strings.Contains(string(s.Find("1.category", "1--1-10502-21").Source), "9007199254740997") {
			t.Fatal("the parent does not name its pushed child")
		}
		c.must(push, `{"uniqueId": 9007199254740997, "parentCategories": [{"parentCategoryId": 50}]}`)
		s.Wait()
		s.Expect("1.category", last, "path", `"/50/9007199254740997/9007199254740999"`)
		s.Expect("1.category", sale, "name.raw", "")
		s.Expect("1.category", "1--1-10001-9007199254740997", "path", "")
		s.Must("verify")
	})

	t.Run("lose to the database once it gains the id", func(t *testing.T) {
		s := shop.In(t)
		s.Change(`INSERT INTO catgroup (catgroup_id, identifier) VALUES (50, 'Ours');
			INSERT INTO catgrpdesc (catgroup_id, language_id, name) VALUES (50, -1, 'From the shop');
			INSERT INTO catgrprel (catalog_id, catgroup_id_parent, catgroup_id_child) VALUES (10502, 20, 50)` + e2e.CategoryRow(50, "U"))
		s.Expect("1.category", "1--1-10502-50", "name.raw", `"From the shop"`)
		s.Expect("1.category", sale, "path", `"/20/50/9007199254740997"`)
		connect(t, shop, process).refuses(409, "the database", push, `{"uniqueId": 50}`)
	})

	t.Run("go with their subtree when deleted", func(t *testing.T) {
		s := shop.In(t)
		connect(t, shop, process).must(fmt.Sprintf(remove, 9007199254740997, 1), "")
		s.Wait()
		if s.Find("1.category", sale).Source != nil || s.Find("1.category", last).Source != nil {
			t.Error("the category or its child is still indexed")
		}
		s.Must("verify")
	})
}
