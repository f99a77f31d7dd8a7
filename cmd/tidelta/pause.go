package main

import (
	"github.com/spf13/cobra"

	"tidelta/sql/state"
)

func (a *app) pauseCommand() *cobra.Command {
	return a.switchCommand("pause", "Hold all writes, on every instance", true,
		"Paused. Nothing committed from now on is indexed until `tidelta resume`.")
}

func (a *app) resumeCommand() *cobra.Command {
	command := a.switchCommand("resume", "End a pause; with --force, also release the brake", false, "Resumed.")
	force, resume := command.Flags().Bool("force", false, "let through what the brake holds, and rebuild those stores"), command.RunE
	command.Example += "\n  tidelta resume --force && tidelta wait"
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := resume(command, args); err != nil || !*force {
			return err
		}
		stores, err := state.ForceHeld(command.Context(), a.DB)
		if len(stores) == 0 {
			return say(err, "The brake holds no store.")
		}
		return say(err, "The brake is off for the stores %v until they have been rebuilt from the database as it is.", stores)
	}
	return command
}

func (a *app) switchCommand(name, short string, paused bool, done string) *cobra.Command {
	return &cobra.Command{
		Use:     name,
		Short:   short,
		Example: "  tidelta pause && propagate-staging && tidelta resume",
		Args:    cobra.NoArgs,
		PreRunE: needs(a.database, a.installed),
		RunE: func(command *cobra.Command, _ []string) error {
			return say(state.SetPaused(command.Context(), a.DB, paused), "%s", done)
		},
	}
}
