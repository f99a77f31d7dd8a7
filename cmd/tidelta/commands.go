package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"tidelta/sql"
)

type listedCommand struct {
	command *cobra.Command
	uses    groups
}

func (a *app) commands() []heading {
	const servers = databaseGroup | kafkaGroup | engineGroup
	return []heading{
		{"Get started", []listedCommand{
			{a.doctorCommand(), servers | documentGroup | attachmentGroup | indexingGroup},
			{a.runCommand(), servers | documentGroup | attachmentGroup | indexingGroup | httpGroup},
			{a.waitCommand(), databaseGroup | kafkaGroup},
			{a.sampleCommand(), databaseGroup},
		}},
		{"Serve a storefront", []listedCommand{
			{a.queryCommand(), engineGroup | queryGroup},
		}},
		{"Look", []listedCommand{
			{a.statusCommand(), servers | documentGroup},
			{a.explainCommand(), servers | documentGroup},
			{a.traceCommand(), databaseGroup | kafkaGroup},
			{a.verifyCommand(), servers | documentGroup},
			{a.exportCommand(), databaseGroup | documentGroup},
		}},
		{"Steer", []listedCommand{
			{a.pauseCommand(), databaseGroup},
			{a.resumeCommand(), databaseGroup},
			{a.reindexCommand(), databaseGroup},
			{a.replayCommand(), databaseGroup | kafkaGroup},
			{a.deadCommand(), databaseGroup},
		}},
		{"Rebuild", []listedCommand{
			{a.rebuildCommand(), databaseGroup | engineGroup | documentGroup},
			{a.rollbackCommand(), databaseGroup | documentGroup},
			{a.cancelCommand(), databaseGroup},
			{a.reportCommand(), databaseGroup},
		}},
		{"Sources of changes", []listedCommand{
			{a.captureCommand(), databaseGroup | documentGroup},
			{a.mirrorCommand(), databaseGroup | kafkaGroup | documentGroup},
		}},
	}
}

// readOnlyCommands says whether each read-only command needs the primary database or accepts a standby. `verify` is not listed,
// because it asks the instances to catch up, which is a write, and because a standby's rows may be outdated.
var readOnlyCommands = map[string]sql.Access{
	"tidelta status": sql.ReadPrimary, "tidelta explain": sql.ReadPrimary, "tidelta trace": sql.ReadPrimary,
	"tidelta doctor": sql.ReadAny, "tidelta export": sql.ReadAny, "tidelta report": sql.ReadAny, "tidelta dead list": sql.ReadAny,
	"tidelta capture sql": sql.ReadAny, "tidelta mirror config": sql.ReadAny, "tidelta mirror sql": sql.ReadAny,
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "tidelta",
		Short: "Keep search indexes equal to an HCL Commerce database",
		Long: "tidelta keeps a shop's search indexes equal to its HCL Commerce database.\n\n" +
			"Each setting is a flag and a variable: --database-url is TIDELTA_DATABASE_URL.\n" +
			"A command's help lists the settings that it uses. It accepts the others too.",
		Example:       "  tidelta run --deltas own\n  tidelta wait && tidelta verify",
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			if err := a.settings.load(command.Root().PersistentFlags()); err != nil {
				return err
			}
			a.parsed = true
			a.settings.database.Access = readOnlyCommands[command.CommandPath()]
			return nil
		},
	}
	root.AddCommand(versionCommand())
	arrange(root, a.commands(), a.settings.define())
	return root
}

// parentCommand only groups subcommands. Without its RunE, Cobra would exit with code 0 for a mistyped subcommand.
func parentCommand(name, short, example string) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: short, Example: example,
		RunE: func(*cobra.Command, []string) error {
			return usagef("%s needs a subcommand: see `tidelta %[1]s --help`", name)
		},
	}
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  tidelta version",
		Run:     func(*cobra.Command, []string) { fmt.Println("tidelta", buildVersion()) },
	}
}

// version is set with the linker's -X flag when a release archive or image is built, since the source may lack a .git folder.
var version string

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
