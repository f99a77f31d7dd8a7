package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"tidelta/delta"
	"tidelta/sql"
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
			return say(a.DB.SetPaused(command.Context(), paused), "%s", done)
		},
	}
}

// say prints a line unless err is set, and returns err.
func say(err error, format string, args ...any) error {
	if err == nil {
		fmt.Printf(format+"\n", args...)
	}
	return err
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
		Args:    cobra.NoArgs,
		PreRunE: needs(a.database, a.kafka, a.installed),
		RunE: func(command *cobra.Command, _ []string) error {
			from, err := time.Parse(time.RFC3339, since)
			if ago, durationErr := time.ParseDuration(since); durationErr == nil {
				from, err = time.Now().Add(-ago), nil
			}
			if err != nil || from.After(time.Now()) {
				return usagef("--since must be a duration such as 2h, or a past time such as 2026-03-01T06:00:00Z")
			}
			count, err := delta.Replay(command.Context(), a.DB, a.Kafka, from)
			return say(err, "Events published again: %d", count)
		},
	}
	command.Flags().StringVar(&since, "since", "", "a duration or an RFC 3339 time")
	return command
}

func (a *app) captureCommand() *cobra.Command {
	command := parentCommand("capture", "Manage the triggers for changes that write no delta row", "  tidelta capture install")
	command.AddCommand(&cobra.Command{
		Use:     "install",
		Short:   "Put triggers on every table that documents are built from",
		Example: "  tidelta capture install",
		Args:    cobra.NoArgs,
		PreRunE: needs(a.database, a.tables),
		RunE: func(command *cobra.Command, _ []string) error {
			return say(delta.InstallCapture(command.Context(), a.DB, a.Env), "Capture is on.")
		},
	}, &cobra.Command{
		Use:     "remove",
		Short:   "Take the triggers off",
		Example: "  tidelta capture remove",
		Args:    cobra.NoArgs,
		PreRunE: needs(a.database),
		RunE: func(command *cobra.Command, _ []string) error {
			return say(delta.RemoveCapture(command.Context(), a.DB), "Capture is off.")
		},
	}, &cobra.Command{
		Use:     "sql",
		Short:   "Print what install runs, for a DBA to run once tidelta has made its schema",
		Example: "  tidelta capture sql > capture.sql",
		Args:    cobra.NoArgs,
		Run:     func(*cobra.Command, []string) { fmt.Print(sql.CaptureSQL(a.settings.database)) },
	})
	return command
}

// parentCommand only holds subcommands. Cobra would answer a mistyped one with help and exit 0.
func parentCommand(name, short, example string) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: short, Example: example, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return usagef("%s needs a subcommand: see `tidelta %[1]s --help`", name)
		},
	}
}
