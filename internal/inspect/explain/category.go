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

// describeCategory adds to d the reasons why the category is hidden. The category must not be marked as deleted, and must belong
// to the view's store or to a store whose data that store uses.
func (f *facts) describeCategory(d *Document, view transforms.View, tree *transforms.Tree, built index.Document) {
	var parents []int64
	for _, link := range f.hierarchy.Links {
		if link.Child == f.ID && link.Catalog == d.Catalog && link.Parent != nil {
			parents = append(parents, *link.Parent)
		}
	}
	switch {
	case built.Body == nil && len(parents) > 0:
		f.noteUnreachable(d, "under", parents)
	case built.Body == nil:
		d.Reasons.add(NoCategory, "it is not in %s", d.catalogWords()).detail("CATTOGRP, CATGRPREL")
	case !displayable(built.Body):
		d.Reasons.add(Unpublished, "it is not published").detail("CATGRPDESC")
	default:
		if m, unpublished := f.builtMenu(view, tree); !m.leadsTo(f.ID) {
			d.Reasons.add(NotInMenu, "no menu of %s leads to it, because every way from the top has a category that is not published: %s",
				d.catalogWords(), f.names.list(index.Category, unpublished)).detail("CATGRPDESC of the categories %v", unpublished)
		}
	}
}

func (f *facts) noteUnreachable(d *Document, preposition string, categories []int64) {
	d.Reasons.add(NoCategory, "it is only %s %s, which shoppers cannot reach in %s: that is deleted, another store's, or cut off from the top",
		preposition, f.names.list(index.Category, categories), d.catalogWords()).detail("the categories %v", categories)
}
