// Command tidelta keeps a shop's search indexes equal to its Commerce database.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"tidelta/internal/index"
	"tidelta/internal/retry"
	"tidelta/sql/shop"
)

// version is set by the linker.
var version = "dev"

// Exit codes are part of the interface.
const (
	exitNo          = 1 // the command ran, and the answer is no
	exitUsage       = 2 // a flag, argument or setting is wrong
	exitServer      = 3 // a server could not be reached or used
	exitInterrupted = 130
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second signal ends the process at once

	// The heap is small and turns over fast, so the default collects many times a second.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}

	a := &app{}
	err := a.rootCommand().ExecuteContext(ctx)
	a.close()
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "tidelta:", err)
	switch {
	case ctx.Err() != nil:
		os.Exit(exitInterrupted)
	case !a.parsed || errors.As(err, new(usageError)) || errors.As(err, new(*shop.FileError)) || errors.Is(err, index.ErrNoSuchStore):
		os.Exit(exitUsage)
	case retry.ServerOf(err) != "":
		os.Exit(exitServer)
	}
	os.Exit(exitNo)
}

// usageError is a mistake in how tidelta was called.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func asUsage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "tidelta",
		Short:         "Keep search indexes equal to an HCL Commerce database",
		Long:          "tidelta keeps a shop's search indexes equal to its HCL Commerce database.\n\nEach setting is a flag and a variable: --database-url is TIDELTA_DATABASE_URL.",
		Example:       "  tidelta run --deltas own\n  tidelta wait && tidelta verify",
		Version:       version,
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			if err := a.settings.load(command.Root().PersistentFlags()); err != nil {
				return err
			}
			a.parsed = true
			return nil
		},
	}
	a.settings.define(root.PersistentFlags())
	root.AddCommand(
		a.runCommand(),
		a.waitCommand(),
		a.statusCommand(),
		a.pauseCommand(),
		a.resumeCommand(),
		a.reindexCommand(),
		a.replayCommand(),
		a.rebuildCommand(),
		a.rollbackCommand(),
		a.cancelCommand(),
		a.reportCommand(),
		a.verifyCommand(),
		a.explainCommand(),
		a.exportCommand(),
		a.doctorCommand(),
		a.captureCommand(),
		a.deadCommand(),
		a.traceCommand(),
		a.sampleCommand(),
		versionCommand(),
	)
	return root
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

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  tidelta version",
		Args:    cobra.NoArgs,
		Run:     func(*cobra.Command, []string) { fmt.Println("tidelta", version) },
	}
}
