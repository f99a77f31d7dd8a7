package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/testing/testbed"
	"tidelta/testdata"
)

//go:embed copy_entries.sql
var copyEntries string

// luma returns an indexed shop with Magento's Luma sample catalog. The shop has `copies` copies of each entry.
func (b *bench) luma(ctx context.Context, copies int) (*shop, error) {
	return b.lumaWith(ctx, fmt.Sprint("bench_luma_", copies), fmt.Sprintf(copyEntries, copies))
}

// lumaWith returns an indexed shop with Magento's Luma sample catalog, modified by the SQL script `addition`.
// The result is cached as a template database with the given name.
func (b *bench) lumaWith(ctx context.Context, name, addition string) (*shop, error) {
	catalog, err := os.ReadFile(b.lumaFile)
	if err != nil {
		return nil, fmt.Errorf("the Luma catalog is not part of the project, so name its file with --luma or leave this row out: %w", err)
	}
	template, err := b.template(ctx, name, func(conn *pgx.Conn) error {
		for _, script := range []string{testdata.Schema, testdata.SchemaMore, string(catalog), addition} {
			if err := testbed.RunScript(ctx, conn, script); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		err = b.closeShop()
	}
	if err != nil {
		return nil, err
	}
	b.shop, err = b.copyOf(ctx, template)
	if err != nil {
		return nil, err
	}
	return b.shop, b.shop.buildFirst(ctx)
}

func (b *bench) lumaAgainstCeiling(ctx context.Context) error {
	s, err := b.luma(ctx, b.LumaCopies)
	if err != nil {
		return err
	}
	return b.againstCeiling(ctx, s, fmt.Sprintf("Rebuild of Luma times %d against the ceiling", b.LumaCopies))
}
