package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"tidelta/internal/control/instance"
	"tidelta/internal/control/verify"
	"tidelta/internal/retry"
)

func (a *app) verifyCommand() *cobra.Command {
	var options verify.Options
	var timeout time.Duration
	command := &cobra.Command{
		Use:   "verify",
		Short: "Compare the indexes with the database",
		Long: "Builds every document from the database and compares it with the index. Exits 0 if the index\n" +
			"is right, or has been repaired, and 1 if not. A change that is merely in flight is not a fault.",
		Example: "  tidelta verify\n  tidelta verify --store 1 --repair --json",
		PreRunE: needs(a.database, a.kafka, a.engine, a.installed),
		RunE: func(command *cobra.Command, _ []string) error {
			verifier, err := a.verifier(command.Context(), options.Repair, timeout)
			if err != nil {
				return err
			}
			printer := &verify.Printer{Out: os.Stdout, JSON: a.asJSON}
			options.Report = printer.Finding
			summary, err := verifier.Run(command.Context(), options)
			printer.End(summary, err)
			if err == nil && summary.Wrong > summary.Repaired {
				err = fmt.Errorf("the index is not right: %d wrong", summary.Wrong-summary.Repaired)
			}
			return err
		},
	}
	command.Flags().BoolVar(&options.Repair, "repair", false, "mend what is wrong")
	command.Flags().BoolVar(&options.Force, "force", false, "repair even what the brake would hold")
	command.Flags().Int64SliceVar(&options.Stores, "store", nil, "only this store")
	command.Flags().DurationVar(&timeout, "timeout", 30*time.Minute, "how long to wait, each time, for changes and builds under way")
	return a.withJSONFlag(command)
}

// The verifier method returns a Verifier. It first waits for pending changes and rebuilds, unless tidelta is stopped or paused.
func (a *app) verifier(ctx context.Context, repair bool, timeout time.Duration) (*verify.Verifier, error) {
	verifier := instance.Verifier(a.Pipeline, a.builder(), a.settings.instance.Brake)
	flowing, err := a.Flowing(ctx)
	switch {
	case err != nil:
		return nil, err
	case !flowing && repair:
		return nil, errors.New("--repair needs an instance of `tidelta run` that is up and not paused")
	case !flowing:
		slog.Warn("tidelta is stopped or paused, so changes that are waiting count as differences")
		verifier.Settle = nil
		return verifier, a.wholeMirror(ctx)
	}
	if err := errors.Join(a.Kafka.Ping(ctx), a.Engine.Ping(ctx)); err != nil {
		return nil, err
	}
	verifier.Settle = func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		// Ignore a fatal error from CatchUp, such as a failed rebuild. Verify still runs, and reports any wrong documents.
		if err := a.CatchUp(ctx); !retry.IsFatal(err) {
			return err
		}
		return nil
	}
	return verifier, verifier.Settle(ctx)
}
