package transforms

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// DefaultObject is the object id of an SEO page definition that is the default for a page name, such as PRODUCT_PAGE.
const DefaultObject = "0"

// PageDefinitionRow is a row of SEOPAGEDEFOVR, with its SEOPAGEDEF.
type PageDefinitionRow struct {
	ID, Store          int64
	Page, Type, Object string
	Inherited          bool // the column APPLY_TO_CHILD
}

// PageTextRow is a row of SEOPAGEDEFDESC.
type PageTextRow struct {
	Translation[int64]
	Title, Description, Keyword, Image string
}

// Page has the type, name and SEO texts of the storefront page that a URL leads to.
type Page struct {
	Type        string `json:"type"`
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"metaDescription,omitempty"`
	Keyword     string `json:"metaKeyword,omitempty"`
	Image       string `json:"imageAlternateDescription,omitempty"`
}

var entryPages = map[string]string{
	"variant": "VariantPage", "item": "ItemPage", "bundle": "BundlePage", "package": "KitPage",
	"dynamickit": "DynamicKitPage", "predefineddynamickit": "DynamicKitPage",
}

// subject is the entry, category or static page that a URL leads to.
type subject struct {
	identifier, name   string
	pageType, pageName string
	objectType         string
	// objects lists the ids under which to look for the page's SEO texts, in order. The subject's own id is first. It is followed
	// by an entry's parent product, or by a category's ancestors.
	objects []string

	entry     EntryRow
	entryText DescriptionRow
	path      Path // the chain of categories from the top down to this category, or to this entry's category
}

func (s *StoreURLs) subjectOf(v View, k *KeywordRow) (subject, error) {
	switch k.Token {
	case ProductToken:
		return s.entrySubject(v, s.products.Live(s.store, *k.TokenID))
	case CategoryToken:
		return s.categorySubject(v, *k.TokenID)
	}
	page := subject{pageType: "ContentPage", pageName: "Content_" + k.Value, objectType: "Content", objects: []string{k.Value}}
	if k.TokenID != nil && s.staticPages[*k.TokenID] != nil {
		page.identifier = s.staticPages[*k.TokenID].Name
	}
	return page, nil
}

func (s *StoreURLs) entrySubject(v View, e *Entry) (page subject, err error) {
	page = subject{
		identifier: e.SKU, pageType: cmp.Or(entryPages[e.Type()], "ProductPage"), pageName: "PRODUCT_PAGE",
		objectType: "CatalogEntry", objects: []string{formatID(e.ID)}, entry: *e.EntryRow, entryText: s.products.description(v, e),
	}
	page.name = page.entryText.Name
	placements := e.placements
	if product := s.products.ParentProduct(s.store, e); product != nil {
		page.objects, placements = append(page.objects, formatID(product.ID)), slices.Concat(placements, product.placements)
	}
	page.path, err = s.firstPath(func(t *Tree) (categories []int64) {
		for _, row := range placements {
			if row.Catalog == t.Catalog.ID {
				categories = append(categories, row.Category)
			}
		}
		return categories
	})
	return page, err
}

func (s *StoreURLs) categorySubject(v View, id int64) (page subject, err error) {
	page = subject{
		identifier: s.products.categories[id].Identifier, name: s.products.Hierarchy.descriptions.in(v, id).Name,
		pageType: "ProductListPage", pageName: "CATEGORY_PAGE", objectType: "CatalogGroup",
	}
	for _, link := range s.children[id] {
		if _, ours := s.store.Catalog(link.Catalog); ours && s.products.live(s.store, link.Child) {
			page.pageType = "CategoryPage"
		}
	}
	page.path, err = s.firstPath(func(*Tree) []int64 { return []int64{id} })
	if page.path == nil {
		page.path = Path{id}
	}
	page.objects = FormatIDs(page.path)
	slices.Reverse(page.objects)
	return page, err
}

// firstPath returns the shortest path to any of the categories, in the first catalog where one of them is reachable.
func (s *StoreURLs) firstPath(categories func(*Tree) []int64) (first Path, err error) {
	for _, tree := range s.trees {
		for _, id := range categories(tree) {
			if !tree.Reachable(id) {
				continue
			}
			paths, err := tree.paths(tree.nodes[id])
			if err != nil {
				return nil, err
			}
			if first == nil || comparePaths(paths[0], first) < 0 {
				first = paths[0]
			}
		}
		if first != nil {
			break
		}
	}
	return first, nil
}

// definition returns a page's SEO texts. It tries the page's own PageDefinitionRow, then those inherited from a parent product
// or ancestor category, then the default row. It skips any row that has no texts for the view.
func (s *StoreURLs) definition(v View, of subject) PageTextRow {
	for i, object := range slices.Concat(of.objects, []string{DefaultObject}) {
		found := nearest(s.definitionPath, s.definitions[object], func(row *PageDefinitionRow, store int64) bool {
			applies := row.Type == of.objectType && (i == 0 || row.Inherited)
			if object == DefaultObject {
				applies = row.Page == of.pageName
			}
			if row.Store != store || !applies {
				return false
			}
			_, described := s.texts.find(v, row.ID)
			return described
		})
		if found != nil {
			return s.texts.in(v, found.ID)
		}
	}
	return PageTextRow{}
}

var seoTag = regexp.MustCompile(`<seo:\s*(\w+)\s*/>`)

func (s *StoreURLs) page(v View, of subject) Page {
	// One pass fills all the placeholders, so that a placeholder inside a product's name is not expanded.
	fill := func(text string) string {
		return strings.TrimRight(seoTag.ReplaceAllStringFunc(text, func(tag string) string {
			return s.tagValue(v, of, seoTag.FindStringSubmatch(tag)[1])
		}), " ")
	}
	texts := s.definition(v, of)
	page := Page{of.pageType, of.pageName, fill(texts.Title), fill(texts.Description), fill(texts.Keyword), fill(texts.Image)}
	if page.Title == "" {
		page.Title = joinLevels(cmp.Or(of.name, of.identifier), s.tagValue(v, of, "StoreName"))
	}
	return page
}

func joinLevels(names ...string) string {
	return strings.Join(slices.DeleteFunc(names, func(name string) bool { return name == "" }), " | ")
}

func (s *StoreURLs) tagValue(v View, of subject, tag string) string {
	var category DescriptionRow
	if len(of.path) > 0 {
		category = s.products.Hierarchy.descriptions.in(v, of.path[len(of.path)-1])
	}
	switch tag {
	case "ProductName":
		return of.entryText.Name
	case "ProductPartNumber":
		return of.entry.SKU
	case "ProductManufacturerPartNumber":
		return of.entry.MPN
	case "ProductManufacturerName":
		return of.entry.Manufacturer
	case "ProductShortDescription":
		return of.entryText.Short
	case "ProductLongDescription":
		return of.entryText.Long
	case "ProductKeyword":
		return of.entryText.Keyword
	case "CategoryName":
		return category.Name
	case "CategoryShortDescription":
		return category.Short
	case "CategoryLongDescription":
		return category.Long
	case "CategoryKeyword":
		return category.Keyword
	case "CategoryHierarchy":
		return joinLevels(s.products.named(v, of.path).Name...)
	case "StoreName":
		return cmp.Or(s.storeNames.in(v, s.store.ID).Name, s.store.Identifier)
	case "StoreDescription":
		return s.storeNames.in(v, s.store.ID).Description
	}
	return ""
}
