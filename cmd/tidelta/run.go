package main

import (
	"errors"

	"github.com/spf13/cobra"

	"tidelta/internal/control/instance"
	"tidelta/internal/telemetry"
	"tidelta/internal/web/api"
	"tidelta/sql"
)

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
