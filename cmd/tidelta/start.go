package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"tidelta/internal/control/instance"
	"tidelta/internal/inspect/doctor"
	"tidelta/internal/sample"
	"tidelta/internal/telemetry"
	"tidelta/internal/web/api"
	"tidelta/sql"
)

func (a *app) doctorCommand() *cobra.Command {
	return a.withJSONFlag(&cobra.Command{
		Use:   "doctor",
		Short: "Check servers, rights, tables and data before a first run",
		Long: "Checks whichever servers can be reached, and says what to do about each finding. It tries what\n" +
			"`run` needs, with an index that it deletes again, and leaves nothing behind.\nExits 1 if something blocks indexing.",
		Example: "  tidelta doctor --deltas share\n  tidelta doctor --json | jq -r '.findings[].sql[]?'",
		RunE: func(command *cobra.Command, _ []string) error {
			var unset []error
			for _, meet := range []need{a.database, a.kafka, a.engine, a.deltas, a.attachments} {
				if err := meet(command.Context()); err != nil {
					unset = append(unset, err)
				}
			}
			report := doctor.Doctor{
				Env: a.settings.env, Deltas: a.settings.deltas, Indexes: a.settings.instance.Indexes,
				DB: a.DB, Kafka: a.Kafka, Engine: a.Engine, Custom: a.Custom, Builder: a.builder(), Unset: unset,
			}.Examine(command.Context())
			if err := a.show(report); err != nil || report.OK {
				return err
			}
			return errors.New("indexing is blocked until the findings marked so are mended")
		},
	})
}

func (a *app) runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run",
		Short: "Build any missing index, then follow changes",
		Long: "Migrates the tidelta schema, creates topics, builds any missing index and follows changes.\n" +
			"Start as many as you like: they share the work. SIGTERM drains; a second signal exits at once.",
		Example: "  tidelta run --deltas own\n  tidelta run --deltas share --roles consumers",
		PreRunE: needs(a.database, a.kafka, a.engine, a.deltas, a.attachments),
		RunE: func(command *cobra.Command, _ []string) error {
			server, err := api.Listen(a.settings.server)
			if err != nil {
				return asUsage(err)
			}
			recorder := telemetry.New(command.Context(), a.telemetryConfig(), a.DB, a.Kafka)
			running := &instance.Instance{Config: a.settings.instance, Pipeline: a.Pipeline, Builder: a.builder(), Recorder: recorder}
			running.Mount(server)
			stop := server.Start()
			defer stop()
			err = running.Run(command.Context())
			if errors.Is(err, sql.ErrTimeZone) {
				return asUsage(err)
			}
			return err
		},
	}
	command.Flags().BoolVar(&a.settings.instance.TakeOver, "take-over", false, "let the first build take aliases that point at other indexes, which are kept")
	return command
}

func (a *app) telemetryConfig() telemetry.Config {
	return telemetry.Config{Instance: instance.ID(), Version: buildVersion(), Env: a.settings.env}
}

func (a *app) waitCommand() *cobra.Command {
	var timeout time.Duration
	command := &cobra.Command{
		Use:   "wait",
		Short: "Wait until every change reported so far is searchable",
		Long: "Exits 0 once every change that was reported before the call is searchable, with its dependents and\n" +
			"any build under way. Otherwise it says what is outstanding.\n\n" +
			"A delta row, capture or the mirror reports a change when it commits. It does not wait for the sweep to find\n" +
			"any other change to entries, categories, prices or stock, or for a change that was undone unreported.",
		Example: "  load-prices && tidelta wait --timeout 10m",
		PreRunE: needs(a.database, a.kafka, a.engineIfSet),
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, cancel := context.WithTimeout(command.Context(), timeout)
			defer cancel()
			if err := a.Servers().Await(ctx); err != nil {
				return err
			}
			if err := a.Wait(ctx); err != nil {
				return err
			}
			return a.Servers().Confirm(command.Context()) // another cluster's topics would falsely show no backlog
		},
	}
	command.Flags().DurationVar(&timeout, "timeout", 5*time.Minute, "how long to wait")
	return command
}

func (a *app) sampleCommand() *cobra.Command {
	shape := sample.Default
	command := &cobra.Command{
		Use:   "sample",
		Short: "Fill an empty database with a generated catalog",
		Long: "Generates products with about 12 items each, with their categories, attributes, prices and stock.\n" +
			"It creates the Commerce tables if they are missing, and refuses a database that has data.\n" +
			"The same flags always give the same rows.",
		Example: "  tidelta sample --entries 100000 --seed 7\n  tidelta sample --store-count 3 --languages 4",
		PreRunE: needs(func(context.Context) error { return asUsage(sample.Check(shape)) }, a.database),
		RunE: func(command *cobra.Command, _ []string) error {
			return say(sample.Fill(command.Context(), a.DB, shape), "The database now has a catalog of %d entries.", shape.Entries)
		},
	}
	flags := command.Flags()
	flags.IntVar(&shape.Entries, "entries", shape.Entries, "products, items and bundles in all")
	flags.Int64Var(&shape.Seed, "seed", shape.Seed, "another seed gives another catalog")
	flags.IntVar(&shape.Stores, "store-count", shape.Stores, "stores that sell the catalog")
	flags.IntVar(&shape.Languages, "languages", shape.Languages, "of English, German, French and Spanish")
	flags.IntVar(&shape.Catalogs, "catalogs", shape.Catalogs, "the master catalog and sales catalogs, each with half of the products")
	flags.IntVar(&shape.Contracts, "contracts", shape.Contracts, "contracts of store 1, with a filter for every five and a price rule for every hundred")
	return command
}
