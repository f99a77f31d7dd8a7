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
		Short: "Wait until every change committed so far is searchable",
		Long: "Exits 0 once every change committed before the call is searchable, with its dependents and\n" +
			"any build under way. Otherwise it says what is outstanding. A change to a large table that\n" +
			"neither a delta row nor capture reported counts from when the sweep has found it.",
		Example: "  load-prices && tidelta wait --timeout 10m",
		Args:    cobra.NoArgs,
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
			return a.Servers().Confirm(command.Context()) // the topics of another cluster would seem to have no backlog
		},
	}
	command.Flags().DurationVar(&timeout, "timeout", 5*time.Minute, "how long to wait")
	return command
}

func (a *app) statusCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "status",
		Short:   "Show backlog, lag, indexes, runs and dead letters",
		Example: "  tidelta status\n  tidelta status --json | jq .ok",
		Args:    cobra.NoArgs,
		PreRunE: needs(a.database, a.kafka, a.engine),
		RunE: func(command *cobra.Command, _ []string) error {
			report, err := a.Read(command.Context())
			if err != nil {
				return err
			}
			return show(report, asJSON)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}
