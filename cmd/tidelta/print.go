package main

import (
	"fmt"
	"os"

	"github.com/goccy/go-json"
	"github.com/spf13/cobra"
)

func say(err error, format string, args ...any) error {
	if err == nil {
		fmt.Printf(format+"\n", args...)
	}
	return err
}

func (a *app) withJSONFlag(command *cobra.Command) *cobra.Command {
	command.Flags().BoolVar(&a.asJSON, "json", false, "print JSON")
	return command
}

func (a *app) show(report interface{ Text() string }, err error) error {
	if err != nil {
		return err
	}
	if a.asJSON {
		return printJSON(report)
	}
	_, err = fmt.Print(report.Text())
	return err
}

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
