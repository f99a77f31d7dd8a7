package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"tidelta/internal/inspect/status"
	"tidelta/sql"
	"tidelta/sql/state"
)

func (a *app) deadCommand() *cobra.Command {
	command := parentCommand("dead", "List, retry or drop the records that failed", "  tidelta dead list")
	command.AddCommand(
		a.deadListCommand(),
		a.deadChoiceCommand("retry", "Try dead letters again now", "Dead letters queued for a retry: %d", state.RetryDeadLetters),
		a.deadChoiceCommand("drop", "Stop retrying dead letters, leaving their documents as they are", "Dead letters dropped: %d", state.DropDeadLetters),
	)
	return command
}

func (a *app) deadListCommand() *cobra.Command {
	var limit int
	checkLimit := func(context.Context) error {
		if limit < 1 {
			return usagef("--limit must be at least 1")
		}
		return nil
	}
	command := &cobra.Command{
		Use:     "list",
		Short:   "List dead letters, the oldest first",
		Example: "  tidelta dead list --json",
		PreRunE: needs(checkLimit, a.database, a.installed),
		RunE: func(command *cobra.Command, _ []string) error {
			letters, err := state.DeadLetters(command.Context(), a.DB, limit)
			switch {
			case err != nil || len(letters) == 0 && !a.asJSON:
				return say(err, "There are no dead letters.")
			case a.asJSON:
				return printJSON(letters)
			}
			_, err = os.Stdout.WriteString(status.DeadLetterTable(letters))
			return err
		},
	}
	command.Flags().IntVar(&limit, "limit", 10_000, "the most to list")
	return a.withJSONFlag(command)
}

func (a *app) deadChoiceCommand(name, short, done string, apply func(context.Context, *sql.DB, []string) (int64, error)) *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:     name + " [SKU|ID|#NUMBER]...",
		Short:   short,
		Example: "  tidelta dead " + name + " MH01\n  tidelta dead " + name + " --all",
		Args:    cobra.ArbitraryArgs,
		PreRunE: needs(a.database, a.installed),
		RunE: func(command *cobra.Command, chosen []string) error {
			if len(chosen) == 0 {
				chosen = nil
			}
			// Retrying every dead letter is harmless, so only `drop` requires --all.
			if all && chosen != nil || !all && chosen == nil && name == "drop" {
				return usagef("name dead letters or give --all, one or the other")
			}
			count, err := apply(command.Context(), a.DB, chosen)
			if err == nil && count == 0 && chosen != nil {
				return errors.New("no such dead letter: see `tidelta dead list`")
			}
			if err := say(err, done, count); err != nil || name != "retry" || count == 0 {
				return err
			}
			waitsFor, err := a.WaitsFor(command.Context())
			if waitsFor == "" {
				return err
			}
			return say(err, "It waits for %s", waitsFor)
		},
	}
	command.Flags().BoolVar(&all, "all", false, "every dead letter")
	return command
}
