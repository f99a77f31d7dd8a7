package main

import (
	"fmt"
	"io"
	"os"

	"github.com/goccy/go-json"
)

// say prints a line unless err is set, and returns err.
func say(err error, format string, args ...any) error {
	if err == nil {
		fmt.Printf(format+"\n", args...)
	}
	return err
}

// show prints a report for a person, or as JSON.
func show(report interface{ Print(io.Writer) error }, asJSON bool) error {
	if asJSON {
		return printJSON(report)
	}
	return report.Print(os.Stdout)
}

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
