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
	// TextLanguages has the code of this language, such as "de", and then the codes of its fallback languages.
	// A product document's "listing.text" field uses these codes as keys.
	TextLanguages []string `json:"text_languages"`
}

// NewStoreDocument builds the document for v's store and language.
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
	d.Supported.Language = mapSlice(v.Store.Languages, func(l Language) string { return formatID(l.ID) })
	d.Supported.Catalog = mapSlice(v.Store.Catalogs, func(c Catalog) string { return formatID(c.ID) })
	return d
}
