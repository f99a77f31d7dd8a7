package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tidelta/delta/mirror"
	"tidelta/delta/mirror/debezium"
	"tidelta/producer"
	"tidelta/sql/mirrordb"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

func (s *settings) mirrorDefinition() mirrordb.Definition {
	extensions := s.documents.Extensions
	return mirrordb.Definition{Tables: shop.Tables, Custom: extensions.CustomQueries(), Script: extensions.MirrorScript}
}

func (a *app) mirrorCommand() *cobra.Command {
	command := parentCommand("mirror", "Follow Db2 or Oracle through Debezium", "  tidelta mirror config --source db2")
	command.AddCommand(
		a.withSetup(&cobra.Command{
			Use:     "config",
			Short:   "Print the connector's configuration, with HOST, USER and PASSWORD to fill in",
			Example: "  tidelta mirror config --source oracle --source-database ORCL --source-pdb MALL > connector.json",
		}, func(setup debezium.Setup) error { return printJSON(setup.Connector()) }),
		a.withSetup(&cobra.Command{
			Use:     "sql",
			Short:   "Print the statements with which a DBA readies the source",
			Example: "  tidelta mirror sql --source db2 --source-schema WCS > mirror-db2.sql",
		}, func(setup debezium.Setup) error { return setup.WriteSQL(os.Stdout) }),
		&cobra.Command{
			Use:   "refresh",
			Short: "Copy every row anew, to mend drift or to go on after a stop",
			Long: "Asks the connector for a snapshot of every table, and then removes the rows that it did not bring.\n" +
				"Changes flow meanwhile. A mirror that has stopped passes over the records that are on its topic instead,\n" +
				"and shows nothing new until it has every row.",
			Example: "  tidelta mirror refresh && tidelta wait --timeout 2h",
			PreRunE: needs(a.database, a.installed),
			RunE: func(command *cobra.Command, _ []string) error {
				isMirror, err := mirrordb.IsMirror(command.Context(), a.DB)
				if err != nil || !isMirror {
					return cmp.Or(err, errors.New("this database is no mirror: check TIDELTA_DATABASE_URL"))
				}
				_, err = state.Ask(command.Context(), a.DB, mirrordb.Refresh)
				return say(err, "A refresh is asked for. `tidelta status` shows how far it is, and `tidelta wait` returns after it.")
			},
		})
	return command
}

func (a *app) noMirror(ctx context.Context) error {
	isMirror, err := mirrordb.IsMirror(ctx, a.DB)
	if isMirror {
		return errors.New("this database is a mirror, which reports every change by itself")
	}
	return err
}

// wholeMirror fails if the database is a mirror that is missing rows, because documents built from it would be silently wrong.
func (a *app) wholeMirror(ctx context.Context) error {
	if isMirror, err := mirrordb.IsMirror(ctx, a.DB); !isMirror {
		return err
	}
	status, err := mirrordb.ReadStatus(ctx, a.DB)
	if status != nil && (status.Stopped || status.Incomplete || !status.Ready) {
		return errors.New(strings.Join(status.Problems, "; "))
	}
	return err
}

// sourceName matches the names that need no quotes in SQL or in the connector's patterns.
var sourceName = regexp.MustCompile(`^([A-Za-z_][A-Za-z0-9_$#]*)?$`)

var racNode = regexp.MustCompile(`^[\w.-]+(:\d{1,5})?$`)

// withSetup adds the flags that describe a mirror's source database, and a RunE that validates them and then calls write.
func (a *app) withSetup(command *cobra.Command, write func(debezium.Setup) error) *cobra.Command {
	var setup debezium.Setup
	sources := strings.Join(debezium.Sources, ", ")
	command.Flags().StringVar(&setup.Source, "source", "", "the kind of database: "+sources)
	command.Flags().StringVar(&setup.Database, "source-database", "MALL", "its name")
	command.Flags().StringVar(&setup.Schema, "source-schema", "", "the schema of the Commerce tables (WCS; in PostgreSQL, public)")
	command.Flags().StringVar(&setup.PDB, "source-pdb", "", "Oracle's pluggable database, if it has them")
	command.Flags().StringSliceVar(&setup.RACNodes, "source-rac-nodes", nil, "every node of an Oracle RAC, as HOST or HOST:PORT, with commas")
	command.RunE = func(*cobra.Command, []string) error {
		if !slices.Contains(debezium.Sources, setup.Source) {
			return usagef("--source must be one of %s", sources)
		}
		for _, name := range []string{setup.Database, setup.Schema, setup.PDB} {
			if !sourceName.MatchString(name) {
				return usagef("%q cannot be a name in the source: it may have only letters, digits, _, $ and #", name)
			}
		}
		for _, node := range setup.RACNodes {
			if setup.Source != debezium.Oracle || !racNode.MatchString(node) {
				return usagef("--source-rac-nodes needs --source oracle, and nodes written as HOST or HOST:PORT: it has %q", node)
			}
		}
		setup.Env = a.settings.env
		setup.Brokers = cmp.Or(strings.Join(a.settings.kafka.Brokers, ","), "KAFKA:9092")
		setup.SourceTopic, setup.SignalTopic = producer.MirrorTopics(setup.Env)
		setup.Tables = mirror.Followed(a.settings.mirrorDefinition())
		return write(setup)
	}
	return command
}
