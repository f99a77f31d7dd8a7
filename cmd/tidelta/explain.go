package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"tidelta/internal/inspect/explain"
)

func (a *app) explainCommand() *cobra.Command {
	var stores []int64
	var asJSON bool
	command := &cobra.Command{
		Use:   "explain SKU",
		Short: "Say why an entry is or is not searchable",
		Long: "For each store, language and catalog: whether the entry is searchable and why not, which offer\n" +
			"set each price, and where the index differs from the database. Exits 1 if there is no such entry.",
		Example: "  tidelta explain MH01\n  tidelta explain MH01 --store 1 --json",
		Args:    cobra.ExactArgs(1),
		PreRunE: needs(a.database, a.kafka, a.engine),
		RunE: func(command *cobra.Command, args []string) error {
			from := explain.Sources{Env: a.Env, DB: a.DB, Kafka: a.Kafka, Engine: a.Engine, Builder: a.builder()}
			report, err := explain.Entry(command.Context(), from, args[0], stores...)
			if err != nil {
				return err
			}
			if err := show(report, asJSON); err != nil || len(report.Entries) > 0 {
				return err
			}
			return fmt.Errorf("no entry has the part number %q", args[0])
		},
	}
	command.Flags().Int64SliceVar(&stores, "store", nil, "only this store")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}
