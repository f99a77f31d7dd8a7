package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"tidelta/internal/control/instance"
	"tidelta/internal/control/verify"
	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/inspect/explain"
	"tidelta/internal/inspect/export"
	"tidelta/internal/retry"
	"tidelta/internal/telemetry/history"
)

func (a *app) statusCommand() *cobra.Command {
	return a.withJSONFlag(&cobra.Command{
		Use:     "status",
		Short:   "Show backlog, lag, indexes, runs and dead letters",
		Example: "  tidelta status\n  tidelta status --json | jq .ok",
		PreRunE: needs(a.database, a.kafka, a.engine),
		RunE: func(command *cobra.Command, _ []string) error {
			report, err := a.Read(command.Context())
			if err != nil {
				return err
			}
			return a.show(report)
		},
	})
}

func (a *app) explainCommand() *cobra.Command {
	var stores []int64
	var contract int64
	command := &cobra.Command{
		Use:   "explain SKU|NAME|ID",
		Short: "Say whether shoppers see an entry or a category, and why not",
		Long: "Gives a verdict, and then for each store, language and catalog: whether it is searchable and why not,\n" +
			"which offer set each price, and where the index differs from the database. Names and part numbers\n" +
			"may be in any case. Exits 1 if there is no such entry or category.",
		Example: "  tidelta explain MH01\n  tidelta explain MH01 --contract 31\n  tidelta explain 'storm jacket' --store 1 --json",
		Args:    cobra.ExactArgs(1),
		PreRunE: needs(a.database, a.kafka, a.engine, a.sameClusters),
		RunE: func(command *cobra.Command, args []string) error {
			from := explain.Sources{Env: a.Env, DB: a.DB, Kafka: a.Kafka, Engine: a.Engine, Builder: a.builder(), Contract: contract}
			report, err := explain.Entry(command.Context(), from, args[0], stores...)
			if err != nil {
				return err
			}
			if err := a.show(report); err != nil || len(report.Entries)+len(report.Categories) > 0 {
				return err
			}
			return fmt.Errorf("no entry or category has the name, part number or id %.200q", args[0])
		},
	}
	command.Flags().Int64SliceVar(&stores, "store", nil, "only this store")
	command.Flags().Int64Var(&contract, "contract", 0, "also say whether this contract allows the entry, and how its price is reached")
	return a.withJSONFlag(command)
}

func (a *app) traceCommand() *cobra.Command {
	const maxLast = 1000 // the time to merge the history's rows grows with the square of their number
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
			return a.show(trails)
		},
	}
	command.Flags().IntVar(&limit, "last", 3, "how many changes to show")
	return a.withJSONFlag(command)
}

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

// verifier returns a Verifier once the changes and builds under way have ended. It does not wait if tidelta is stopped or
// paused, since they could not end.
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
		if err := a.CatchUp(ctx); !retry.IsFatal(err) { // a failed rebuild shows in the findings, so verify goes on
			return err
		}
		return nil
	}
	return verifier, verifier.Settle(ctx)
}

func (a *app) exportCommand() *cobra.Command {
	var exporter export.Exporter
	var known, kinds []string
	for _, kind := range index.Kinds() {
		known = append(known, string(kind))
	}
	command := &cobra.Command{
		Use:   "export",
		Short: "Print documents as bulk NDJSON, from the database alone",
		Long: "Builds documents and prints them as the body of a bulk request, with each alias as _index.\n" +
			"It needs only SELECT on the Commerce tables: no Kafka, no engine, and no earlier `run`.",
		Example: "  tidelta export --store 1 --kind product > products.ndjson\n  tidelta export --kind category | jq -c 'select(.id) | .name.raw'",
		PreRunE: needs(a.database, a.tables, a.wholeMirror),
		RunE: func(command *cobra.Command, _ []string) error {
			for _, kind := range kinds {
				if !slices.Contains(known, kind) {
					return usagef("--kind must be one of %v, not %q", known, kind)
				}
			}
			exporter.Kinds = slices.DeleteFunc(slices.Clone(index.Kinds()), func(kind event.Kind) bool { return !slices.Contains(kinds, string(kind)) })
			exporter.Env, exporter.DB, exporter.Builder = a.Env, a.DB, a.builder()
			return exporter.Write(command.Context(), os.Stdout)
		},
	}
	command.Flags().Int64SliceVar(&exporter.Stores, "store", nil, "only this store")
	command.Flags().StringSliceVar(&kinds, "kind", known, "only this index type")
	_ = command.RegisterFlagCompletionFunc("kind", cobra.FixedCompletions(known, cobra.ShellCompDirectiveNoFileComp)) // fails only for an unknown flag
	return command
}
