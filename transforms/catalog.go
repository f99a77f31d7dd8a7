package transforms

// CatalogDocument describes a catalog in one store and language.
type CatalogDocument struct {
	ID struct {
		ID
		Catalog string `json:"catalog"`
	} `json:"id"`
	Identifier struct {
		Identifier
		Catalog string `json:"catalog,omitempty"`
	} `json:"identifier"`
	Workspace string `json:"workspace_name"`
	Wording
	Type    string `json:"type"`
	Default bool   `json:"default"`
}

// Catalogs returns a builder of catalog documents. The builder returns nil if the store lacks the catalog.
func Catalogs(rows []DescriptionRow) func(View, int64) *CatalogDocument {
	descriptions := translate(rows)
	return func(v View, id int64) *CatalogDocument {
		catalog, ok := v.Store.Catalog(id)
		if !ok {
			return nil
		}
		d := &CatalogDocument{
			Workspace: baseWorkspace,
			Wording:   descriptions.in(v, id).wording(""),
			Type:      "sales",
			Default:   id == v.Store.DefaultCatalog,
		}
		d.ID.ID, d.ID.Catalog = v.id, formatID(id)
		d.Identifier.Identifier, d.Identifier.Catalog = v.identifier("catalog"), catalog.Identifier
		if catalog.Master {
			d.Type = "master"
		}
		return d
	}
}
