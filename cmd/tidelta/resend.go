package main

import (
	"time"

	"github.com/spf13/cobra"

	"tidelta/delta"
)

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
