package transforms

// DescriptionRow is the description of a catalog, a category or an attachment, in one language.
type DescriptionRow struct {
	Translation[int64]
	Name, Short, Long, Keyword, Thumbnail, Image string
	Published                                    bool
}

// SEORow is an active keyword of an entry's or a category's URL.
type SEORow struct {
	Translation[int64]
	Store   int64
	Keyword string
}

// seoKeyword picks the URL keyword from the first store in Store.Path that defines one.
// It tries v's language first, then the store's default language.
func seoKeyword(v View, rows []SEORow) string {
	for _, language := range [...]int64{v.Language.ID, v.Store.DefaultLanguage} {
		row := nearest(v.Store.Path, rows, func(r *SEORow, store int64) bool { return r.Store == store && r.Language == language })
		if row != nil {
			return row.Keyword
		}
	}
	return ""
}

// Wording has the document fields that come from a description row.
type Wording struct {
	Name        Text `json:"name,omitzero"`
	Description Text `json:"description,omitzero"`
	Keyword     Text `json:"keyword,omitzero"`
	URL         URL  `json:"url,omitzero"`
}

func (d DescriptionRow) wording(seo string) Wording {
	return Wording{
		Name:        searchable(d.Name),
		Description: Text{Raw: d.Short, Text: d.Short, Long: d.Long},
		Keyword:     Text{Text: d.Keyword},
		URL:         URL{Thumbnail: d.Thumbnail, Image: d.Image, SEO: seo},
	}
}
