package query

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"tidelta/internal/index"
	"tidelta/transforms"
)

const (
	maxCategories = 50_000 // the most categories in one reply
	maxLevels     = 20     // more levels of categories than any real menu has
	noLimit       = -1

	// categoriesAtOnce limits how many category ids one search asks for, to bound the memory that the engine's reply takes.
	categoriesAtOnce = 2000
	// categorySize is the number of bytes that a Category takes in memory, not counting its strings.
	categorySize = 320
	// usualCategory estimates how many bytes of memory a typical category document takes.
	usualCategory = 1 << 10
	// A category can have thousands of paths from the top of the catalog. Breadcrumbs use one of the first maxTrailPaths.
	maxTrailPaths = 10
)

// Categories is the reply to a request for /api/v2/categories.
type Categories struct {
	Contents []Category `json:"contents"`
}

// Category is a category in a reply. A category with several parents may appear several times, each with a different Path.
type Category struct {
	ID               string     `json:"id"`
	UniqueID         string     `json:"uniqueID"`
	Identifier       string     `json:"identifier"`
	Name             string     `json:"name"`
	ShortDescription string     `json:"shortDescription,omitempty"`
	Description      string     `json:"description,omitempty"`
	Sequence         string     `json:"sequence,omitempty"`
	Thumbnail        string     `json:"thumbnail,omitempty"`
	FullImage        string     `json:"fullImage,omitempty"`
	StoreID          int64      `json:"storeID,string"`
	SEO              *SEO       `json:"seo,omitempty"`
	Path             string     `json:"parentCatalogGroupID"`
	Children         []Category `json:"children,omitempty"`
}

// Breadcrumb is a category on the path to the current page.
type Breadcrumb struct {
	Label string `json:"label"`
	Value string `json:"value"`
	Type  string `json:"type_"`
	SEO   *SEO   `json:"seo,omitempty"`
}

type categoryDocument struct {
	ID struct {
		Category string `json:"catgroup"`
	} `json:"id"`
	Identifier struct {
		Category text `json:"category"`
	} `json:"identifier"`
	Name        text      `json:"name"`
	Description text      `json:"description"`
	URL         addresses `json:"url"`
	Path        oneOrMany `json:"path"`
	Category    struct {
		Child    []string `json:"child"`
		Sequence *float64 `json:"sequence"`
	} `json:"category"`
	FacetOverrides map[string]transforms.FacetOverride `json:"facet_overrides"`
}

var categoryFields = []string{
	"id.catgroup", "identifier.category.raw", "name.raw", "description", "url", "path", "category.child", "category.sequence", "facet_overrides",
}

func (sc *scope) findCategories(size int, found *[]categoryDocument, conditions ...object) question {
	return sc.question(index.Category, object{
		"query": sc.displayable(conditions...), "size": size, "_source": categoryFields, "sort": []string{"category.sequence", "id.catgroup"},
	}, into(found))
}

func (sc *scope) categoriesByID(ids []string, found *[]categoryDocument) (questions []question) {
	for page := range slices.Chunk(ids, categoriesAtOnce) {
		questions = append(questions, sc.findCategories(len(page), found, terms("id.catgroup", page)))
	}
	return questions
}

func byCategoryID(documents []categoryDocument) map[string]*categoryDocument {
	byID := make(map[string]*categoryDocument, len(documents))
	for i := range documents {
		byID[documents[i].ID.Category] = &documents[i]
	}
	return byID
}

func steps(path string) []string { return strings.Split(strings.TrimPrefix(path, "/"), "/") }

func (d *categoryDocument) trailPaths() []string { return d.Path[:min(len(d.Path), maxTrailPaths)] }

// The trail method returns a category's breadcrumbs. A category may have several paths from the top of the catalog, and a path
// with no hidden category is preferred. If there is none, the first path is used without its hidden categories.
func (d *categoryDocument) trail(shown map[string]*categoryDocument) (trail []*categoryDocument) {
	isWhole := func(path string) bool {
		return !slices.ContainsFunc(steps(path), func(id string) bool { return shown[id] == nil })
	}
	for _, id := range steps(d.Path[max(0, slices.IndexFunc(d.trailPaths(), isWhole))]) {
		if shown[id] != nil {
			trail = append(trail, shown[id])
		}
	}
	return trail
}

// Categories answers /api/v2/categories.
func (s *Service) Categories(ctx context.Context, values url.Values) (Categories, error) {
	p := &params{values: values}
	ids, identifiers, parent, limits := p.ids("id"), p.texts("identifier"), p.id("parentCategoryId"), readDepthAndLimit(p)
	named := len(ids)+len(identifiers) > 0
	if named && parent != "" {
		p.refuse("parentCategoryId", "cannot be given with id or identifier")
	}
	return answer(ctx, s, p, func(sc *scope) (reply Categories, err error) {
		t := &categoryTree{scope: sc, byID: map[string]*categoryDocument{}, room: maxCategories}
		switch {
		case named:
			reply.Contents, err = t.named(ctx, ids, identifiers)
		case parent != "":
			reply.Contents, err = t.named(ctx, []string{parent}, nil)
		default:
			reply.Contents, err = t.top(ctx)
		}
		if err != nil {
			return reply, err
		}
		if parent == "" {
			return reply, t.grow(ctx, reply.Contents, limits)
		}
		err = t.grow(ctx, reply.Contents, append([]int{noLimit}, limits...))
		if len(reply.Contents) > 0 {
			reply.Contents = append([]Category{}, reply.Contents[0].Children...)
		}
		return reply, err
	})
}

func readDepthAndLimit(p *params) (limits []int) {
	const name = "depthAndLimit"
	value := p.text(name)
	if value == "" {
		return nil
	}
	for level := range strings.SplitSeq(value, ",") {
		limit, err := strconv.Atoi(strings.TrimSpace(level))
		switch {
		case strings.TrimSpace(level) == "*":
			return append(limits, slices.Repeat([]int{noLimit}, maxLevels-len(limits))...)
		case err != nil || limit < noLimit:
			p.refuse(name, "must be a limit for each level, as 11,11, with -1 for no limit and * for all further levels, and not %q", value)
		case len(limits) == maxLevels:
			p.refuse(name, "has more levels than the limit of %d", maxLevels)
		default:
			limits = append(limits, limit)
		}
	}
	return limits
}

type categoryTree struct {
	*scope
	byID map[string]*categoryDocument // nil for a hidden or unknown category
	room int                          // how many more categories the reply may have
}

func (t *categoryTree) read(ctx context.Context, condition object) (found []categoryDocument, _ error) {
	if err := t.ask(ctx, t.findCategories(maxWindow, &found, condition)); err != nil {
		return nil, err
	}
	return t.add(ctx, found)
}

func (t *categoryTree) add(ctx context.Context, found []categoryDocument) ([]categoryDocument, error) {
	found, err := t.withEntries(ctx, found)
	for i := range found {
		t.byID[found[i].ID.Category] = &found[i]
	}
	return found, err
}

func (t *categoryTree) top(ctx context.Context) ([]Category, error) {
	found, err := t.read(ctx, term("category.top", true))
	top := make([]Category, len(found))
	for i, d := range found {
		top[i] = t.category(&d, d.Path[0])
	}
	return top, err
}

func (t *categoryTree) named(ctx context.Context, ids, identifiers []string) ([]Category, error) {
	found, err := t.read(ctx, anyOf(terms("id.catgroup", ids), terms("identifier.category.raw", identifiers)))
	for _, identifier := range identifiers {
		for _, d := range found {
			if d.Identifier.Category.Raw == identifier {
				ids = transforms.AppendNew(slices.Clip(ids), d.ID.Category)
			}
		}
	}
	named := []Category{}
	for _, id := range ids {
		if d := t.byID[id]; d != nil {
			named = append(named, t.category(d, d.Path[0]))
		}
	}
	return named, err
}

// The grow method adds descendants to the roots, one level for each element of limits.
// Each limit is the maximum number of children for each parent at that level.
func (t *categoryTree) grow(ctx context.Context, roots []Category, limits []int) error {
	level := [][]Category{roots}
	for _, limit := range limits {
		if limit == 0 || len(level) == 0 {
			break
		}
		if err := t.readChildren(ctx, level); err != nil {
			return err
		}
		var next [][]Category
		for _, siblings := range level {
			for i := range siblings {
				if err := t.addChildren(ctx, &siblings[i], limit); err != nil {
					return err
				}
				if len(siblings[i].Children) > 0 {
					next = append(next, siblings[i].Children)
				}
			}
		}
		level = next
	}
	return nil
}

var errTooManyCategories = invalid("depthAndLimit", "reaches more than %d categories: ask for fewer levels", maxCategories)

func (t *categoryTree) readChildren(ctx context.Context, level [][]Category) error {
	var ids []string
	for _, siblings := range level {
		for _, parent := range siblings {
			ids = append(ids, unasked(t.byID, t.byID[parent.ID].Category.Child)...)
		}
	}
	if len(t.byID) > maxCategories {
		return errTooManyCategories
	}
	if err := expect(ctx, "depthAndLimit", usualCategory*len(ids)); err != nil {
		return err
	}
	var found []categoryDocument
	if err := t.askInTurn(ctx, t.categoriesByID(ids, &found)); err != nil {
		return err
	}
	_, err := t.add(ctx, found)
	return err
}

func (t *categoryTree) addChildren(ctx context.Context, parent *Category, limit int) error {
	for _, id := range t.byID[parent.ID].Category.Child {
		// A category may be its own ancestor. To avoid looping, skip a child that is already among the parent's ancestors.
		if d := t.byID[id]; d != nil && len(parent.Children) != limit && !strings.Contains(parent.Path+"/", "/"+id+"/") {
			if err := take(ctx, categorySize+len(parent.Path)); err != nil {
				return err
			}
			parent.Children = append(parent.Children, t.category(d, parent.Path+"/"+id))
		}
	}
	if t.room < 0 {
		return errTooManyCategories
	}
	return nil
}

func (t *categoryTree) category(d *categoryDocument, path string) Category {
	t.room--
	return Category{
		ID: d.ID.Category, UniqueID: d.ID.Category, Identifier: d.Identifier.Category.Raw, Name: d.Name.Raw,
		ShortDescription: d.Description.Raw, Description: d.Description.Long, Sequence: formatNumber(d.Category.Sequence),
		Thumbnail: d.URL.Thumbnail, FullImage: d.URL.Image, StoreID: t.store, SEO: d.URL.seo(), Path: path,
	}
}
