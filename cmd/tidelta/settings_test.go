package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/reference/settings.md")

func TestSettingsPageListsEveryFlagAsTheBinaryDoes(t *testing.T) {
	const path, firstHeading = "../../docs/reference/settings.md", "\n## Database\n"
	var want strings.Builder
	for _, section := range new(settings).define() {
		fmt.Fprintf(&want, "\n## %s\n\n| Variable | Default | Meaning |\n|---|---|---|\n", section.title)
		section.flags.VisitAll(func(f *pflag.Flag) {
			value := strings.Trim(f.DefValue, "[]")
			if value != "" {
				value = "`" + value + "`"
			}
			fmt.Fprintf(&want, "| `%s` | %s | %s |\n", variable(f.Name), value, strings.ReplaceAll(f.Usage, "*", `\*`))
		})
	}

	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	prose, tables, _ := strings.Cut(string(page), firstHeading)
	if *update {
		if err := os.WriteFile(path, []byte(prose+want.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want.String(), firstHeading+tables); diff != "" {
		t.Errorf("run `go test ./cmd/tidelta -update`; the page differs from the flags:\n%s", diff)
	}
}

func TestWrongValuesAreNamedBeforeAnyServerIsAsked(t *testing.T) {
	for says, args := range map[string][]string{
		"--limit must be": {"dead", "list", "--limit", "0"},
		"not tidelta":     {"version", "--env", "tidelta"},
	} {
		root := new(app).rootCommand()
		root.SetArgs(args)
		if err := root.Execute(); !errors.As(err, new(usageError)) || !strings.Contains(err.Error(), says) {
			t.Errorf("%v: want a usage error with %q, got %v", args, says, err)
		}
	}
}
