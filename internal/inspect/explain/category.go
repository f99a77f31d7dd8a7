package explain

import (
	"context"

	"tidelta/internal/index"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

func (e *explainer) readCategory(ctx context.Context, snap *sql.Snapshot, f *facts) error {
	known, err := shop.KnownCategories(ctx, snap, []int64{f.ID}, nil)
	if err != nil {
		return err
	}
	for _, row := range known {
		f.ownership, f.Name = &row.Ownership, row.Identifier
	}
	rows, err := shop.ReadCategories(ctx, snap, f.stores, []int64{f.ID})
	if err != nil {
		return err
	}
	f.categories, f.hierarchy = transforms.NewCategories(rows), rows.HierarchyRows
	for _, link := range f.hierarchy.Links {
		if link.Child == f.ID {
			f.catalogs = append(f.catalogs, link.Catalog)
		}
	}
	return nil
}

// describeCategory adds the reasons that hide a category which is not deleted, and which the store may use.
func (f *facts) describeCategory(d *Document, view transforms.View, tree *transforms.Tree, built index.Document) {
	var parents []int64
	for _, link := range f.hierarchy.Links {
		if link.Child == f.ID && link.Catalog == d.Catalog && link.Parent != nil {
			parents = append(parents, *link.Parent)
		}
	}
	switch {
	case built.Body == nil && len(parents) > 0:
		d.Reasons = append(d.Reasons, reason(NoCategory, "it is only under %s, which shoppers cannot reach in %s: that is deleted, another store's, or cut off from the top",
			f.names.list(index.Category, parents), d.catalogWords()).detailed("the categories %v", parents))
	case built.Body == nil:
		d.Reasons = append(d.Reasons, reason(NoCategory, "it is not in %s", d.catalogWords()).detailed("CATTOGRP, CATGRPREL"))
	case !displayable(built.Body):
		d.Reasons = append(d.Reasons, reason(Unpublished, "it is not published").detailed("CATGRPDESC"))
	default:
		if m, unpublished := f.builtMenu(view, tree); !m.leadsTo(f.ID) {
			d.Reasons = append(d.Reasons, reason(NotInMenu, "no menu of %s leads to it, because every way from the top has a category that is not published: %s",
				d.catalogWords(), f.names.list(index.Category, unpublished)).detailed("CATGRPDESC of the categories %v", unpublished))
		}
	}
}
