package main

import (
	"errors"

	"github.com/spf13/cobra"

	"tidelta/internal/inspect/doctor"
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
			if err := a.show(report, nil); err != nil || report.OK {
				return err
			}
			return errors.New("indexing is blocked until the findings marked so are mended")
		},
	})
}
