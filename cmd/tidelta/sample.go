package main

import (
	"context"

	"github.com/spf13/cobra"

	"tidelta/internal/sample"
)

func (a *app) sampleCommand() *cobra.Command {
	shape := sample.Default
	command := &cobra.Command{
		Use:   "sample",
		Short: "Fill an empty database with a generated catalog",
		Long: "Generates products with about 12 items each, with their categories, attributes, prices and stock.\n" +
			"It creates the Commerce tables if they are missing, and refuses a database that has data.\n" +
			"The same flags always give the same rows.",
		Example: "  tidelta sample --entries 100000 --seed 7\n  tidelta sample --store-count 3 --languages 4",
		PreRunE: needs(func(context.Context) error { return asUsage(sample.Check(shape)) }, a.database),
		RunE: func(command *cobra.Command, _ []string) error {
			return say(sample.Fill(command.Context(), a.DB, shape), "The database now has a catalog of %d entries.", shape.Entries)
		},
	}
	flags := command.Flags()
	flags.IntVar(&shape.Entries, "entries", shape.Entries, "products, items and bundles in all")
	flags.Int64Var(&shape.Seed, "seed", shape.Seed, "another seed gives another catalog")
	flags.IntVar(&shape.Stores, "store-count", shape.Stores, "stores that sell the catalog")
	flags.IntVar(&shape.Languages, "languages", shape.Languages, "of English, German, French and Spanish")
	flags.IntVar(&shape.Catalogs, "catalogs", shape.Catalogs, "the master catalog and sales catalogs, each with half of the products")
	flags.IntVar(&shape.Contracts, "contracts", shape.Contracts, "contracts of store 1, with a filter for every five and a price rule for every hundred")
	return command
}
