package main

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/inspect/export"
)

func (a *app) exportCommand() *cobra.Command {
	var exporter export.Exporter
	var known, kinds []string
	for _, kind := range index.Kinds() {
		known = append(known, string(kind))
	}
	command := &cobra.Command{
		Use:   "export",
		Short: "Print documents as bulk NDJSON, from the database alone",
		Long: "Builds documents and prints them as the body of a bulk request, with each alias as _index.\n" +
			"It needs only SELECT on the Commerce tables: no Kafka, no engine, and no earlier `run`.",
		Example: "  tidelta export --store 1 --kind product > products.ndjson\n  tidelta export --kind category | jq -c 'select(.id) | .name.raw'",
		PreRunE: needs(a.database, a.tables, a.wholeMirror),
		RunE: func(command *cobra.Command, _ []string) error {
			for _, kind := range kinds {
				if !slices.Contains(known, kind) {
					return usagef("--kind must be one of %v, not %q", known, kind)
				}
			}
			exporter.Kinds = slices.DeleteFunc(index.Kinds(), func(kind event.Kind) bool { return !slices.Contains(kinds, string(kind)) })
			exporter.Env, exporter.DB, exporter.Builder = a.Env, a.DB, a.builder()
			return exporter.Write(command.Context(), os.Stdout)
		},
	}
	command.Flags().Int64SliceVar(&exporter.Stores, "store", nil, "only this store")
	command.Flags().StringSliceVar(&kinds, "kind", known, "only this index type")
	_ = command.RegisterFlagCompletionFunc("kind", cobra.FixedCompletions(known, cobra.ShellCompDirectiveNoFileComp))
	return command
}
