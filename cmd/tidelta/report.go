package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"tidelta/internal/inspect/report"
	"tidelta/sql/state"
)

func (a *app) reportCommand() *cobra.Command {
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
			return a.show(report.Read(command.Context(), a.DB, a.Env, run))
		},
	}
	command.Flags().BoolVar(&a.asJSON, "json", false, "print JSON, as the API gives it")
	return command
}

func (a *app) namedOrLatestRun(ctx context.Context, args []string) (state.Run, error) {
	if len(args) > 0 {
		return state.ReadRun(ctx, a.DB, args[0])
	}
	runs, err := state.RecentRuns(ctx, a.DB, 1)
	if len(runs) == 0 {
		return state.Run{}, cmp.Or(err, errors.New("there has been no run yet: `tidelta rebuild` starts one"))
	}
	return runs[0], err
}
