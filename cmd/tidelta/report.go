package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"tidelta/internal/inspect/report"
	"tidelta/sql"
)

func (a *app) reportCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "report [RUN]",
		Short:   "Show a run's report, by default the latest run's",
		Example: "  tidelta report\n  tidelta report --json | jq .database",
		Args:    cobra.MaximumNArgs(1),
		PreRunE: needs(a.database, a.installed),
		RunE: func(command *cobra.Command, args []string) error {
			run, err := a.namedOrLatestRun(command.Context(), args)
			if err != nil {
				return err
			}
			r, err := report.Read(command.Context(), a.DB, a.Env, run)
			if err != nil {
				return err
			}
			return show(r, asJSON)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON, as the API gives it")
	return command
}

func (a *app) namedOrLatestRun(ctx context.Context, args []string) (sql.Run, error) {
	if len(args) > 0 {
		return a.DB.Run(ctx, args[0])
	}
	runs, err := a.DB.RecentRuns(ctx, 1)
	if err != nil {
		return sql.Run{}, err
	}
	if len(runs) == 0 {
		return sql.Run{}, errors.New("there has been no run yet: `tidelta rebuild` starts one")
	}
	return runs[0], nil
}
