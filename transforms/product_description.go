package transforms

import "cmp"

// EntryText has the columns that CATENTDESC and its per-store override CATENTDESCOVR share. A nil field means NULL.
type EntryText struct {
	Name, Short, Long, Keyword, Thumbnail, Image *string
	Published                                    *bool
}

// EntryDescriptionRow is a row of CATENTDESC.
type EntryDescriptionRow struct {
	Translation[int64]
	EntryText
}

// OverrideRow is a row of CATENTDESCOVR, with which a store overrides an entry's description.
type OverrideRow struct {
	EntryDescriptionRow
	Store int64
}

func (t EntryText) or(other EntryText) EntryText {
	return EntryText{
		cmp.Or(t.Name, other.Name), cmp.Or(t.Short, other.Short), cmp.Or(t.Long, other.Long), cmp.Or(t.Keyword, other.Keyword),
		cmp.Or(t.Thumbnail, other.Thumbnail), cmp.Or(t.Image, other.Image), cmp.Or(t.Published, other.Published),
	}
}

func orZero[T any](value *T) (zero T) {
	if value == nil {
		return zero
	}
	return *value
}

// The description method returns the entry's description. A column that is NULL takes its value from the parent product.
func (p *Products) description(v View, e *Entry) DescriptionRow {
	t := p.ownText(v, e)
	if product := p.ParentProduct(v.Store, e); product != nil {
		t = t.or(p.ownText(v, product))
	}
	return DescriptionRow{
		Name: orZero(t.Name), Short: orZero(t.Short), Long: orZero(t.Long), Keyword: orZero(t.Keyword),
		Thumbnail: orZero(t.Thumbnail), Image: orZero(t.Image), Published: orZero(t.Published),
	}
}

// HiddenByProduct returns the entry's parent product if the parent is unpublished, and so hides the entry. Otherwise it returns nil.
func (p *Products) HiddenByProduct(v View, e *Entry) *Entry {
	if product := p.ParentProduct(v.Store, e); product != nil && !orZero(p.ownText(v, product).Published) {
		return product
	}
	return nil
}

// ownText returns the entry's description, with the store's overrides. An override in v's language beats one in a fallback language.
func (p *Products) ownText(v View, e *Entry) EntryText {
	text := e.overridden(v.Store, v.Language.ID)
	row, found := p.descriptions.find(v, e.ID)
	if found && row.Language != v.Language.ID {
		text = text.or(e.overridden(v.Store, row.Language))
	}
	return text.or(row.EntryText)
}

func (e *Entry) overridden(store *Store, language int64) (text EntryText) {
	for _, override := range e.overrides {
		if override.Store == store.ID && override.Language == language {
			text = text.or(override.EntryText)
		}
	}
	return text
}
