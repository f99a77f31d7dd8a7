package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"tidelta/internal/telemetry/history"
)

func (a *app) traceCommand() *cobra.Command {
	const maxLast = 1000 // limits --last, because merging the history's rows takes quadratic time
	var limit int
	command := &cobra.Command{
		Use:   "trace SKU|ID",
		Short: "Show where the recent changes of an entry or category spent their time",
		Long: "Takes a part number, a category's identifier, or the id of either. Says where its changes are held\n" +
			"up now, and draws the latest ones as waterfalls, newest first.",
		Example: "  tidelta trace MH01\n  tidelta trace 10016 --last 20 --json",
		Args:    cobra.ExactArgs(1),
		PreRunE: needs(a.database, a.kafka, a.installed),
		RunE: func(command *cobra.Command, args []string) error {
			if limit < 1 || limit > maxLast {
				return usagef("--last must be from 1 to %d", maxLast)
			}
			things, err := history.Find(command.Context(), a.DB, args[0])
			if err != nil {
				return err
			}
			if len(things) == 0 {
				return fmt.Errorf("no entry or category has the part number, identifier or id %.200q", args[0])
			}
			trails := make(history.Trails, len(things))
			for i, thing := range things {
				trails[i], err = history.Follow(command.Context(), a.DB, a.Kafka, thing, limit)
				if err != nil {
					return err
				}
			}
			return a.show(trails, nil)
		},
	}
	command.Flags().IntVar(&limit, "last", 3, "how many changes to show")
	return a.withJSONFlag(command)
}
