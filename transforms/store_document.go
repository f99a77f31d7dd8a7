package transforms

// StoreDocument describes a store in one language.
type StoreDocument struct {
	ID         ID         `json:"id"`
	Identifier Identifier `json:"identifier"`
	Workspace  string     `json:"workspace_name"`
	Default    struct {
		Language string `json:"language,omitempty"`
		Catalog  string `json:"catalog,omitempty"`
		Contract string `json:"contract,omitempty"`
		Currency string `json:"currency,omitempty"`
	} `json:"default,omitzero"`
	Supported struct {
		Language []string `json:"language"`
		Catalog  []string `json:"catalog,omitempty"`
	} `json:"supported"`
	// TextLanguages are the keys of "listing.text" that the product documents of this language can have.
	TextLanguages []string `json:"text_languages"`
}

// NewStoreDocument describes the view's store.
func NewStoreDocument(v View) *StoreDocument {
	ifSet := func(id int64) string {
		if id == 0 {
			return ""
		}
		return formatID(id)
	}
	d := &StoreDocument{ID: v.id, Identifier: v.identifier("store"), Workspace: baseWorkspace, TextLanguages: v.TextLanguages()}
	d.Default.Language = ifSet(v.Store.DefaultLanguage)
	d.Default.Catalog = ifSet(v.Store.DefaultCatalog)
	d.Default.Contract = ifSet(v.Store.DefaultContract)
	d.Default.Currency = v.Store.DefaultCurrency
	for _, language := range v.Store.Languages {
		d.Supported.Language = append(d.Supported.Language, formatID(language.ID))
	}
	for _, catalog := range v.Store.Catalogs {
		d.Supported.Catalog = append(d.Supported.Catalog, formatID(catalog.ID))
	}
	return d
}
