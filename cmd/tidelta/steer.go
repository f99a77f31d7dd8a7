package main

import (
	"time"

	"github.com/spf13/cobra"

	"tidelta/delta"
	"tidelta/sql/state"
)

func (a *app) pauseCommand() *cobra.Command {
	return a.setPausedCommand("pause", "Hold all writes, on every instance", true,
		"Paused. Nothing committed from now on is indexed until `tidelta resume`.")
}

func (a *app) resumeCommand() *cobra.Command {
	command := a.setPausedCommand("resume", "End a pause; with --force, also release the brake", false, "Resumed.")
	force := command.Flags().Bool("force", false, "rebuild the stores that the brake holds from the database as it is, and then release them")
	named := command.Flags().Int64Slice("store", nil, "with --force, release only this store; may be repeated")
	command.Example += "\n  tidelta resume --force --store 1 && tidelta wait"
	resume := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		if !*force && len(*named) > 0 {
			return usagef("--store needs --force: a pause holds every store")
		}
		if err := resume(command, args); err != nil || !*force {
			return err
		}
		stores, err := state.ForceHeld(command.Context(), a.DB, *named)
		if len(stores) == 0 {
			return say(err, "The brake holds no store.")
		}
		return say(err, "The stores %v are being rebuilt from the database as it is. Search keeps what it has until that ends.", stores)
	}
	return command
}

func (a *app) setPausedCommand(name, short string, paused bool, done string) *cobra.Command {
	return &cobra.Command{
		Use:     name,
		Short:   short,
		Example: "  tidelta pause && propagate-staging && tidelta resume",
		PreRunE: needs(a.database, a.installed),
		RunE: func(command *cobra.Command, _ []string) error {
			return say(state.SetPaused(command.Context(), a.DB, paused), "%s", done)
		},
	}
}

func (a *app) reindexCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "reindex SKU...",
		Short:   "Index these entries now, with their dependents",
		Example: "  tidelta reindex MH01 MH02 && tidelta wait",
		Args:    cobra.MinimumNArgs(1),
		PreRunE: needs(a.database, a.installed),
		RunE: func(command *cobra.Command, partNumbers []string) error {
			count, err := delta.Reindex(command.Context(), a.DB, partNumbers)
			return say(err, "Entries put in the live lane: %d", count)
		},
	}
}

func (a *app) replayCommand() *cobra.Command {
	var since string
	command := &cobra.Command{
		Use:     "replay --since TIME",
		Short:   "Process the change topics again, as after restoring an index snapshot",
		Example: "  tidelta replay --since 2h && tidelta wait\n  tidelta replay --since 2026-03-01T06:00:00Z",
		PreRunE: needs(a.database, a.kafka, a.installed),
		RunE: func(command *cobra.Command, _ []string) error {
			from, err := time.Parse(time.RFC3339, since)
			if ago, durationErr := time.ParseDuration(since); durationErr == nil {
				from, err = time.Now().Add(-ago), nil
			}
			if err != nil || from.After(time.Now()) {
				return usagef("--since must be a duration such as 2h, or a past time such as 2026-03-01T06:00:00Z")
			}
			count, err := delta.Republish(command.Context(), a.DB, a.Kafka, from)
			return say(err, "Events published again: %d", count)
		},
	}
	command.Flags().StringVar(&since, "since", "", "a duration or an RFC 3339 time")
	return command
}
