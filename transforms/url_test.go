package transforms

import (
	"fmt"
	"strings"
	"testing"
)

// These are the ids of the SEOURL rows in the shop that newURLShop returns.
const (
	productURL = iota + 1
	itemURL
	categoryURL
	pageURL
)

// newURLShop returns the rows of a shop with product 1, its item 2, the nested categories 7, 8 and 9, and static page 3.
// The product is in category 9. Store 1 shows the static pages of store 6.
func newURLShop(keywords ...KeywordRow) *URLRows {
	rows := &URLRows{
		Keywords: keywords, Catalog: *newShop("1 Product", "2 Item").items(1, 2),
		StaticPages: []StaticPageRow{{3, "About"}}, PageStores: []StoreRelationRow{{1, 6}, {2, 4}},
		StoreNames: []NameRow{{Translation[int64]{1, -1}, "Fernwick", "Outdoor gear"}},
	}
	catalog := &rows.Catalog
	catalog.entry(1).MPN, catalog.entry(1).Manufacturer = "T-100", "Acme"
	catalog.Descriptions[0].EntryText = EntryText{Name: new("Tent"), Short: new("Light"), Long: new("Very light"), Keyword: new("dome")}
	catalog.Placements = []PlacementRow{{Entry: 1, Catalog: testCatalog, Category: 9}}
	catalog.Hierarchy = linked([][2]int64{{top, 7}, {7, 8}, {8, 9}}...)
	catalog.Hierarchy.Categories[2].Identifier = "TENTS"
	catalog.Hierarchy.Descriptions = []DescriptionRow{
		{Translation: Translation[int64]{7, -1}, Name: "Camping"},
		{Translation: Translation[int64]{8, -1}, Name: "Shelter"},
		{Translation: Translation[int64]{9, -1}, Name: "Tents", Short: "Dry", Long: "Very dry", Keyword: "canvas"},
	}
	for i := range rows.Keywords {
		rows.Keywords[i].ID = int64(i + 1)
	}
	return rows
}

// The keyword function returns an active English keyword, owned by store 6 for the static page and by asset store 5 otherwise.
func keyword(url int64, text string) KeywordRow {
	k := map[int64]KeywordRow{
		productURL: {Token: "ProductToken", Value: "1", Store: 5}, itemURL: {Token: "ProductToken", Value: "2", Store: 5},
		categoryURL: {Token: "CategoryToken", Value: "9", Store: 5}, pageURL: {Token: "StaticPagesToken", Value: "3", Store: 6},
	}[url]
	k.URL, k.Keyword, k.Language, k.Status, k.TokenID = url, text, -1, new(int64(1)), new(toID(k.Value))
	return k
}

func (k KeywordRow) ofStore(store int64) KeywordRow { k.Store = store; return k }
func (k KeywordRow) inLanguage(id int64) KeywordRow { k.Language = id; return k }
func (k KeywordRow) withStatus(s int64) KeywordRow  { k.Status = &s; return k }

func (rows *URLRows) with(edit func(*URLRows)) *URLRows {
	edit(rows)
	return rows
}

func (rows *URLRows) define(row PageDefinitionRow, title string) *URLRows {
	row.ID = int64(len(rows.Definitions) + 1)
	rows.Definitions = append(rows.Definitions, row)
	rows.Texts = append(rows.Texts, PageTextRow{Translation: Translation[int64]{row.ID, -1}, Title: title})
	return rows
}

// urlsIn builds the URL document of each keyword in rows. It skips keywords that get no document.
func urlsIn(t *testing.T, v View, rows *URLRows) (documents []*URLDocument) {
	t.Helper()
	urls := NewURLs(rows).In(v.Store)
	for _, k := range rows.Keywords {
		d, err := urls.Document(v, k.ID)
		if err != nil {
			t.Fatal(err)
		}
		if d != nil {
			documents = append(documents, d)
		}
	}
	return documents
}

func TestWhichKeywordsHaveADocument(t *testing.T) {
	product, category, page := keyword(productURL, "a"), keyword(categoryURL, "a"), keyword(pageURL, "a")
	inGerman := keyword(productURL, "zelt").inLanguage(-3)
	deleteProduct := func(r *URLRows) { r.Catalog.deleted(1) }
	german, germanAlone := testStore().Views(true)[0], testStore().Views(false)[0]

	// The keywords get the ids 1, 2, 3 and so on, in the order in which they are passed to newURLShop.
	for _, c := range []struct {
		name string
		view View
		rows *URLRows
		want string
	}{
		{"an entry's keywords count along the path", english(), newURLShop(keyword(productURL, "a").ofStore(1), keyword(productURL, "b").ofStore(0),
			keyword(productURL, "c").ofStore(2), keyword(productURL, "d").ofStore(6)), "1 2"},
		{"a static page's count along STOREREL -11", english(), newURLShop(keyword(pageURL, "a"), keyword(pageURL, "b").ofStore(5),
			keyword(pageURL, "c").ofStore(0), keyword(pageURL, "d").ofStore(1), keyword(pageURL, "e").ofStore(4)), "1 3 4"},
		{"a deleted entry has none", english(), newURLShop(product).with(deleteProduct), ""},
		{"another store's category has none", english(),
			newURLShop(category).with(func(r *URLRows) { r.Catalog.Hierarchy.Categories[2].Owners = []int64{2} }), ""},
		{"an unreachable category has one", english(), newURLShop(category).with(func(r *URLRows) { r.Catalog.Hierarchy.Links = nil }), "1"},
		{"a token that is no id has none", english(), newURLShop(product).with(func(r *URLRows) { r.Keywords[0].TokenID = nil }), ""},
		{"an empty keyword has none", english(), newURLShop(keyword(productURL, "")), ""},

		{"an active keyword beats a nearer one", english(), newURLShop(product.ofStore(1).withStatus(2), category.ofStore(0)), "2"},
		{"the nearer store beats a lower id", english(), newURLShop(product, category.ofStore(1)), "2"},
		{"store 0 is the farthest", english(), newURLShop(product.ofStore(0), page), "2"},
		{"the lowest id breaks a tie", english(), newURLShop(category, product), "1"},
		{"a keyword that does not count beats nothing", english(), newURLShop(product, category.withStatus(0)).with(deleteProduct), "2"},
		{"letter case counts", english(), newURLShop(product, keyword(categoryURL, "A")), "1 2"},

		{"the default language fills in, with its inactive keywords", german, newURLShop(product, keyword(productURL, "old").withStatus(0)), "1 2"},
		{"it fills in with fallback off too", germanAlone, newURLShop(product), "1"},
		{"an active keyword keeps the default language out", german, newURLShop(product, inGerman, keyword(itemURL, "b")), "2 3"},
		{"an inactive keyword does not", german, newURLShop(product, inGerman.withStatus(0)), "1 2"},
		{"a keyword off the path does not", german, newURLShop(product, inGerman.ofStore(2)), "1"},
		{"no other language fills in", english(), newURLShop(inGerman), ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			expect(t, strings.Join(mapSlice(urlsIn(t, c.view, c.rows), func(d *URLDocument) string { return d.ID.URL }), " "), c.want)
		})
	}
}

func TestARedirectGivesTheEndOfItsChain(t *testing.T) {
	for _, c := range []struct {
		name      string
		redirects []RedirectRow
		want      string
	}{
		{"no redirect", nil, ""},
		{"one step", []RedirectRow{{1, 2}}, "b"},
		{"a chain", []RedirectRow{{2, 3}, {1, 2}}, "c"},
		{"a chain through another store's keyword", []RedirectRow{{1, 4}, {4, 3}}, "c"},
		{"the highest id of several", []RedirectRow{{1, 3}, {1, 2}}, "b"},
		{"a redirect to itself", []RedirectRow{{1, 1}}, ""},
		{"a loop", []RedirectRow{{1, 2}, {2, 1}}, ""},
		{"the way into a loop", []RedirectRow{{1, 2}, {2, 3}, {3, 2}}, ""},
		{"an end in another store", []RedirectRow{{1, 2}, {2, 4}}, ""},
		{"an end with the same text", []RedirectRow{{1, 5}}, ""},
		{"an end that is missing", []RedirectRow{{1, 99}}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			rows := newURLShop(keyword(productURL, "a"), keyword(productURL, "b"), keyword(categoryURL, "c"),
				keyword(productURL, "d").ofStore(2), keyword(itemURL, "a"))
			rows.Redirects = c.redirects
			expect(t, urlsIn(t, english(), rows)[0].Redirect, c.want)
		})
	}
}

func TestAPageWithoutADefinitionIsNamedAfterItsSubject(t *testing.T) {
	withChild := func(catalog int64, child Ownership) *URLRows {
		rows := newURLShop(keyword(categoryURL, "a"))
		rows.Children = []LinkRow{{Catalog: catalog, Child: 20, Parent: new(int64(9))}}
		rows.Catalog.Hierarchy.Categories = append(rows.Catalog.Hierarchy.Categories, CategoryRow{ID: 20, Ownership: child})
		return rows
	}
	const tentsList = "TENTS ProductListPage CATEGORY_PAGE Tents | Fernwick"
	type pageCase struct {
		rows *URLRows
		want string
	}
	cases := []pageCase{
		{newURLShop(keyword(itemURL, "a")), "SKU-2 ItemPage PRODUCT_PAGE Tent | Fernwick"},
		{newURLShop(keyword(pageURL, "a")), "About ContentPage Content_3 About | Fernwick"},
		{newURLShop(keyword(pageURL, "a")).with(func(r *URLRows) { r.StoreNames = nil }), "About ContentPage Content_3 About | Shop"},
		{newURLShop(keyword(categoryURL, "a")), tentsList},
		{withChild(testCatalog, Ownership{}), "TENTS CategoryPage CATEGORY_PAGE Tents | Fernwick"},
		{withChild(testCatalog, Ownership{Deleted: true}), tentsList},
		{withChild(11, Ownership{}), tentsList},
	}
	for bean, pageType := range map[string]string{
		"Product": "Product", "Variant": "Variant", "Bundle": "Bundle", "Package": "Kit", "DynamicKit": "DynamicKit", "PredDynaKit": "DynamicKit",
	} {
		rows := newURLShop(keyword(productURL, "a"))
		rows.Catalog.entry(1).Bean = bean + "Bean"
		cases = append(cases, pageCase{rows, "SKU-1 " + pageType + "Page PRODUCT_PAGE Tent | Fernwick"})
	}
	v := english()
	v.Store.Identifier = "Shop"
	for _, c := range cases {
		d := urlsIn(t, v, c.rows)[0]
		expect(t, fmt.Sprintf("%s %s %s %s", d.Token.Identifier, d.Page.Type, d.Page.Name, d.Page.Title), c.want)
	}
}

func TestAPageTakesItsOwnDefinitionThenAnInheritedOneThenTheDefault(t *testing.T) {
	ofEntry := func(id string, store int64, inherited bool) PageDefinitionRow {
		return PageDefinitionRow{Store: store, Type: "CatalogEntry", Object: id, Inherited: inherited}
	}
	ofCategory := func(id string, inherited bool) PageDefinitionRow {
		return PageDefinitionRow{Store: 5, Type: "CatalogGroup", Object: id, Inherited: inherited}
	}
	shop := func(url int64) *URLRows {
		return newURLShop(keyword(url, "a")).define(PageDefinitionRow{Store: 1, Page: "PRODUCT_PAGE", Object: "0"}, "for entries").
			define(PageDefinitionRow{Store: 1, Page: "CATEGORY_PAGE", Object: "0"}, "for categories")
	}
	for _, c := range []struct {
		name string
		rows *URLRows
		want string
	}{
		{"the default for entries", shop(itemURL), "for entries"},
		{"the default for categories", shop(categoryURL), "for categories"},
		{"its own, even from the farthest store", shop(itemURL).define(ofEntry("1", 1, true), "product's").define(ofEntry("2", 0, false), "own"), "own"},
		{"its product's", shop(itemURL).define(ofEntry("1", 5, true), "product's"), "product's"},
		{"not without APPLY_TO_CHILD", shop(itemURL).define(ofEntry("1", 5, false), "product's"), "for entries"},
		{"not its category's", shop(itemURL).define(ofCategory("9", true), "category's"), "for entries"},
		{"not that of a category with the same id", shop(itemURL).define(ofCategory("2", true), "category's"), "for entries"},
		{"the nearest ancestor's", shop(categoryURL).define(ofCategory("7", true), "top").define(ofCategory("8", true), "parent"), "parent"},
		{"the nearest that applies to children", shop(categoryURL).define(ofCategory("7", true), "top").define(ofCategory("8", false), "parent"), "top"},
		{"a static page's own", shop(pageURL).define(PageDefinitionRow{Store: 6, Type: "Content", Object: "3"}, "own"), "own"},
		{"the path before STOREREL -11", shop(itemURL).define(ofEntry("2", 6, false), "pages").define(ofEntry("2", 5, false), "path"), "path"},
		{"STOREREL -11 before store 0", shop(itemURL).define(ofEntry("2", 0, false), "site").define(ofEntry("2", 6, false), "pages"), "pages"},
		{"not another store's", shop(itemURL).define(ofEntry("2", 2, false), "theirs"), "for entries"},
		{"not one without texts in the language",
			shop(itemURL).define(ofEntry("2", 1, false), "own").with(func(r *URLRows) { r.Texts[2].Language = -3 }), "for entries"},
		{"an empty title is the name and the store", shop(itemURL).define(ofEntry("2", 1, false), ""), "Tent | Fernwick"},
	} {
		t.Run(c.name, func(t *testing.T) { expect(t, urlsIn(t, english(), c.rows)[0].Page.Title, c.want) })
	}
}

// titled defines a page whose title is the given template, and returns the title that product 1's URL document gets.
func titled(t *testing.T, v View, title string, edit func(*URLRows)) string {
	t.Helper()
	rows := newURLShop(keyword(productURL, "a")).define(PageDefinitionRow{Store: 1, Page: "PRODUCT_PAGE", Object: "0"}, title).with(edit)
	return urlsIn(t, v, rows)[0].Page.Title
}

func TestTagsAreReplacedOnce(t *testing.T) {
	for tag, want := range map[string]string{
		"ProductName": "Tent", "ProductShortDescription": "Light", "ProductLongDescription": "Very light", "ProductKeyword": "dome",
		"ProductPartNumber": "SKU-1", "ProductManufacturerPartNumber": "T-100", "ProductManufacturerName": "Acme",
		"CategoryName": "Tents", "CategoryShortDescription": "Dry", "CategoryLongDescription": "Very dry", "CategoryKeyword": "canvas",
		"CategoryHierarchy": "Camping | Shelter | Tents", "StoreName": "Fernwick", "StoreDescription": "Outdoor gear", "Colour": "",
	} {
		expect(t, titled(t, english(), "[<seo:"+tag+"/>]", func(*URLRows) {}), "["+want+"]")
	}
	tagInName := func(r *URLRows) { r.Catalog.Descriptions[0].Name = new("<seo:StoreName/> $1") }
	expect(t, titled(t, english(), "<seo:ProductName/> <seo:Colour/>", tagInName), "<seo:StoreName/> $1")
}

func TestAPageQuotesItsShortestPathInTheDefaultCatalog(t *testing.T) {
	alsoIn := func(catalog, category int64) func(*URLRows) {
		return func(r *URLRows) {
			r.Catalog.Hierarchy.Links = append(r.Catalog.Hierarchy.Links, LinkRow{Catalog: 11, Child: 8})
			r.Catalog.Placements = append(r.Catalog.Placements, PlacementRow{Entry: 1, Catalog: catalog, Category: category})
		}
	}
	for _, c := range []struct {
		name           string
		defaultCatalog int64
		edit           func(*URLRows)
		want           string
	}{
		{"the shorter of two placements", testCatalog, alsoIn(testCatalog, 7), "In Camping"},
		{"the default catalog, though another has a shorter path", testCatalog, alsoIn(11, 8), "In Camping | Shelter | Tents"},
		{"the default catalog, though another has a lower id", 11, alsoIn(11, 8), "In Shelter"},
		{"another catalog if the default has no path", 11, alsoIn(11, 7), "In Camping | Shelter | Tents"},
		{"no path at all", 11, func(r *URLRows) { r.Catalog.Placements = nil }, "In"},
	} {
		t.Run(c.name, func(t *testing.T) {
			v := english()
			v.Store.Catalogs, v.Store.DefaultCatalog = append(v.Store.Catalogs, Catalog{ID: 11}), c.defaultCatalog
			expect(t, titled(t, v, "In <seo:CategoryHierarchy/>", c.edit), c.want)
		})
	}
}

func TestAnEntrysKeywordIsInItsLanguageAndThenFromTheNearestStore(t *testing.T) {
	row := func(language, store int64, keyword string) SEORow {
		return SEORow{Translation[int64]{1, language}, store, keyword}
	}
	for want, keywords := range map[string][]SEORow{
		"german":  {row(-1, 1, "english"), row(-3, 0, "german")},
		"near":    {row(-3, 5, "far"), row(-3, 1, "near"), row(-3, 1, "later")},
		"english": {row(-3, 2, "theirs"), row(-1, 5, "english")},
		"":        {row(-2, 1, "french")},
	} {
		rows := newShop("1 Item")
		rows.SEO = keywords
		expect(t, contentOf(rows, testStore().Views(false)[0], 1).URL.SEO, want)
	}
}
