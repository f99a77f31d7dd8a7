package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"
)

func (a *app) waitCommand() *cobra.Command {
	var timeout time.Duration
	command := &cobra.Command{
		Use:   "wait",
		Short: "Wait until every change reported so far is searchable",
		Long: "Exits 0 once every change that was reported before the call is searchable, with its dependents and\n" +
			"any build under way. Otherwise it says what is outstanding.\n\n" +
			"A delta row, capture or the mirror reports a change when it commits. It does not wait for the sweep to find\n" +
			"any other change to entries, categories, prices or stock, or for a change that was undone unreported.",
		Example: "  load-prices && tidelta wait --timeout 10m",
		PreRunE: needs(a.database, a.kafka, a.engineIfSet),
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, cancel := context.WithTimeout(command.Context(), timeout)
			defer cancel()
			if err := a.Servers().Await(ctx); err != nil {
				return err
			}
			if err := a.Wait(ctx); err != nil {
				return err
			}
			// Check again that this is the right Kafka cluster. A wrong cluster has no backlog, so the wait would pass falsely.
			return a.Servers().Confirm(command.Context())
		},
	}
	command.Flags().DurationVar(&timeout, "timeout", 5*time.Minute, "how long to wait")
	return command
}

func (a *app) statusCommand() *cobra.Command {
	return a.withJSONFlag(&cobra.Command{
		Use:     "status",
		Short:   "Show backlog, lag, indexes, runs and dead letters",
		Example: "  tidelta status\n  tidelta status --json | jq .ok",
		PreRunE: needs(a.database, a.kafka, a.engine),
		RunE: func(command *cobra.Command, _ []string) error {
			return a.show(a.Read(command.Context()))
		},
	})
}
