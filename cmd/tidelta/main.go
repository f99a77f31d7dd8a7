// Command tidelta keeps a shop's search indexes equal to its Commerce database.
//
//	main.go, commands.go, app.go: exit codes, the list of commands, and the server clients that commands use
//	settings.go, environment.go, security.go, signin.go: flags and environment variables
//	help.go, print.go: output
//
// Every other file defines one command, or a few related ones.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"tidelta/internal/index"
	"tidelta/internal/retry"
	"tidelta/sql/shop"
)

// Scripts rely on these exit codes.
const (
	exitNo          = 1 // the command ran and failed, as when verify finds a difference
	exitUsage       = 2 // a flag, argument or setting is wrong
	exitServer      = 3 // a server could not be reached or used
	exitInterrupted = 130
)

// gcPercent is the default for GOGC. With Go's own default of 100, tidelta's small, busy heap is collected many times a second.
const gcPercent = 125

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal then ends the process at once

	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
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

type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func asUsage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}
