package main

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"tidelta/internal/control/rebuild"
	"tidelta/sql/state"
)

func (a *app) rebuildCommand() *cobra.Command {
	request := state.RunRequest{Operation: state.Rebuild, Reason: "`tidelta rebuild`"}
	command := &cobra.Command{
		Use:   "rebuild",
		Short: "Build new indexes beside the serving ones, and swap",
		Long: "Builds new indexes while the old ones serve, and returns after the swap. The running\n" +
			"instances do the work, so it goes on if this command is killed. Ctrl-C cancels it.",
		Example: "  tidelta rebuild\n  tidelta rebuild --store 1 --take-over",
		PreRunE: needs(a.database, a.installed, a.engineIfSet, a.sameClusters),
		RunE: func(command *cobra.Command, _ []string) error {
			if request.TakeOver {
				return a.takeOver(command.Context(), request)
			}
			return a.requestAndFollow(command.Context(), request)
		},
	}
	runFlags(command, &request)
	command.Flags().BoolVar(&request.TakeOver, "take-over", false, "take aliases from another indexer's indexes, which are kept")
	return command
}

// takeOver rebuilds, and then fails if any alias that a storefront may read still points to another indexer's indexes.
func (a *app) takeOver(ctx context.Context, request state.RunRequest) error {
	if a.Engine == nil {
		return a.engine(ctx) // returns why the engine's client could not be opened
	}
	if err := a.requestAndFollow(ctx, request); err != nil {
		return err
	}
	aliased, err := a.Engine.Aliases(ctx, a.Env)
	if err != nil {
		return err
	}
	left, err := rebuild.FindAssetAliases(ctx, a.DB, a.builder(), a.Env, aliased)
	if left != nil {
		return fmt.Errorf("the run is done, but %w", left)
	}
	return err
}

const rollbackKeepsEdits = "A rollback does not undo edits: the previous indexes are brought up to date with the database\n" +
	"before they serve. To take an edit back, undo it in the database."

func (a *app) rollbackCommand() *cobra.Command {
	request := state.RunRequest{Operation: state.Rollback, Reason: "`tidelta rollback`"}
	var handBack bool
	command := &cobra.Command{
		Use:   "rollback",
		Short: "Repair the previous indexes and swap back, or hand aliases back after --take-over",
		Long: "Swaps back to the indexes that served before the last rebuild. If those are another indexer's,\n" +
			"they get their aliases back as they are.\n\n" + rollbackKeepsEdits,
		Example: "  tidelta rollback --store 1",
		PreRunE: needs(a.database, a.installed, a.engineIfSet, a.sameClusters),
		RunE: func(command *cobra.Command, _ []string) error {
			if handBack {
				request.Operation = state.HandBack
			} else {
				fmt.Println(rollbackKeepsEdits)
			}
			return a.requestAndFollow(command.Context(), request)
		},
	}
	runFlags(command, &request)
	command.Flags().BoolVar(&handBack, "hand-back", false, "go back to the other indexer's indexes even if we have rebuilt since")
	return command
}

func runFlags(command *cobra.Command, request *state.RunRequest) {
	command.Flags().Int64SliceVar(&request.Stores, "store", nil, "only this store")
	command.Flags().BoolVar(&request.Force, "force", false, "go on even if the brake would hold a store")
}

func (a *app) requestAndFollow(ctx context.Context, request state.RunRequest) error {
	run, err := rebuild.Request(ctx, a.DB, a.builder(), request)
	if err != nil {
		return err
	}
	if flowing, err := a.Flowing(ctx); err == nil && !flowing {
		slog.Warn("the run waits until an instance of `tidelta run` is up and not paused")
	}
	fmt.Printf("Run %s\n", run.ID)
	err = rebuild.Follow(ctx, a.DB, run.ID, new(progress).show)
	if ctx.Err() == nil {
		return err
	}
	if _, err := rebuild.Cancel(context.WithoutCancel(ctx), a.DB, run.ID); err != nil {
		return err
	}
	return fmt.Errorf("run %s is cancelled, and the aliases are where they were", run.ID)
}

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "cancel [RUN]",
		Short:   "Cancel a run, by default the one under way",
		Example: "  tidelta cancel",
		Args:    cobra.MaximumNArgs(1),
		PreRunE: needs(a.database, a.installed),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				runs, err := state.UnfinishedRuns(command.Context(), a.DB)
				if err != nil || len(runs) == 0 {
					return say(err, "No run is under way.")
				}
				args = []string{runs[0].ID}
			}
			_, err := rebuild.Cancel(command.Context(), a.DB, args[0])
			return say(err, "Run %s is cancelled.", args[0])
		},
	}
}
