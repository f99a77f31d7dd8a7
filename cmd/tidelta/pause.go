package main

import (
	"github.com/spf13/cobra"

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
