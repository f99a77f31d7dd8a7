package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"tidelta/internal/inspect/explain"
)

func (a *app) explainCommand() *cobra.Command {
	var stores []int64
	var contract int64
	command := &cobra.Command{
		Use:   "explain SKU|NAME|ID",
		Short: "Say whether shoppers see an entry or a category, and why not",
		Long: "Gives a verdict, and then for each store, language and catalog: whether it is searchable and why not,\n" +
			"which offer set each price, and where the index differs from the database. Names and part numbers\n" +
			"may be in any case. Exits 1 if there is no such entry or category.",
		Example: "  tidelta explain MH01\n  tidelta explain MH01 --contract 31\n  tidelta explain 'storm jacket' --store 1 --json",
		Args:    cobra.ExactArgs(1),
		PreRunE: needs(a.database, a.kafka, a.engine, a.sameClusters),
		RunE: func(command *cobra.Command, args []string) error {
			from := explain.Sources{Env: a.Env, DB: a.DB, Kafka: a.Kafka, Engine: a.Engine, Builder: a.builder(), Contract: contract}
			report, err := explain.Entry(command.Context(), from, args[0], stores...)
			if err := a.show(report, err); err != nil || len(report.Entries)+len(report.Categories) > 0 {
				return err
			}
			return fmt.Errorf("no entry or category has the name, part number or id %.200q", args[0])
		},
	}
	command.Flags().Int64SliceVar(&stores, "store", nil, "only this store")
	command.Flags().Int64Var(&contract, "contract", 0, "also say whether this contract allows the entry, and how its price is reached")
	return a.withJSONFlag(command)
}
