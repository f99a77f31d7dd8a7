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
	return a.switchCommand("resume", "End a pause", false, "Resumed.")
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
