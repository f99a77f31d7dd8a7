package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"tidelta/delta"
	"tidelta/sql/changes"
)

func (a *app) captureCommand() *cobra.Command {
	command := parentCommand("capture", "Manage the triggers for changes that write no delta row", "  tidelta capture install")
	command.AddCommand(&cobra.Command{
		Use:     "install",
		Short:   "Put triggers on every table that documents are built from",
		Example: "  tidelta capture install",
		PreRunE: needs(a.database, a.noMirror, a.tables),
		RunE: func(command *cobra.Command, _ []string) error {
			return say(delta.InstallCapture(command.Context(), a.Capture(), a.Env), "Capture is on.")
		},
	}, &cobra.Command{
		Use:     "remove",
		Short:   "Take the triggers off",
		Example: "  tidelta capture remove",
		PreRunE: needs(a.database),
		RunE: func(command *cobra.Command, _ []string) error {
			return say(delta.RemoveCapture(command.Context(), a.Capture()), "Capture is off.")
		},
	}, &cobra.Command{
		Use:     "sql",
		Short:   "Print what install runs, for a DBA to run once tidelta has made its schema",
		Example: "  tidelta capture sql > capture.sql",
		Run: func(*cobra.Command, []string) {
			fmt.Print(changes.Capture{Custom: a.settings.documents.Extensions.CustomQueries()}.SQL(a.settings.database.Schema))
		},
	})
	return command
}
