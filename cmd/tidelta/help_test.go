package main

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func help(t *testing.T, path ...string) string {
	t.Helper()
	var text strings.Builder
	root := new(app).rootCommand()
	root.SetOut(&text)
	root.SetArgs(append(path, "--help"))
	if err := root.Execute(); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func leaves(command *cobra.Command) (all []*cobra.Command) {
	if !command.HasSubCommands() {
		return []*cobra.Command{command}
	}
	for _, child := range command.Commands() {
		all = append(all, leaves(child)...)
	}
	return all
}

func TestHelpShowsOnlyTheSettingsThatACommandUses(t *testing.T) {
	for path, want := range map[string]struct{ shown, hidden string }{
		"":          {"Rebuild:\n  rebuild", "--kafka-brokers"},
		"run":       {"--listen", "--entries"},
		"pause":     {"--database-url", "--kafka-brokers"},
		"wait":      {"--kafka-sasl", "--search-url"},
		"dead list": {"--database-url", "--shards"},
		"version":   {"--help", "--env"},
	} {
		if text := help(t, strings.Fields(path)...); !strings.Contains(text, want.shown) || strings.Contains(text, want.hidden) {
			t.Errorf("the help of %q should have %q and not %q:\n%s", path, want.shown, want.hidden, text)
		}
	}
}

func TestEveryCommandAcceptsEverySetting(t *testing.T) {
	for _, command := range leaves(new(app).rootCommand()) {
		if err := command.ParseFlags([]string{"--kafka-sasl=plain", "--shards=2", "--listen=:1", "--search-user=u"}); err != nil {
			t.Errorf("%s: %v", command.CommandPath(), err)
		}
	}
}

func TestAServerThatACommandAsksForIsInItsHelp(t *testing.T) {
	// The context is cancelled so that the commands contact no server. Creating a client does not connect it.
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	servers := map[string]string{"database-url": "postgres://127.0.0.1:0/none", "kafka-brokers": "127.0.0.1:0", "search-url": "http://127.0.0.1:0"}
	asked := 0
	for omitted := range servers {
		a := new(app)
		root := a.rootCommand()
		root.SetOut(io.Discard)
		for flag, value := range servers {
			if flag != omitted {
				_ = root.PersistentFlags().Set(flag, value) // these flags accept any text
			}
		}
		for _, command := range leaves(root) {
			if command.PreRunE == nil {
				continue
			}
			command.SetContext(ctx)
			err := command.PreRunE(command, nil)
			a.close()
			if err == nil || !strings.Contains(err.Error(), "--"+omitted) {
				continue
			}
			asked++
			if !strings.Contains(command.UsageString(), "--"+omitted) {
				t.Errorf("%s needs --%s, which its help leaves out", command.CommandPath(), omitted)
			}
		}
	}
	if asked < 20 {
		t.Errorf("commands asked for a server only %d times", asked)
	}
}
