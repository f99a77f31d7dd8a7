package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const helpWidth = 120

type heading struct {
	title    string
	commands []listedCommand
}

type section struct {
	group groups
	title string
	flags *pflag.FlagSet
}

// sections has all the settings, in the order of --help and docs/reference/settings.md.
type sections []section

func (s *sections) add(group groups, title string) *pflag.FlagSet {
	flags := pflag.NewFlagSet(title, pflag.ContinueOnError)
	flags.SortFlags = false
	*s = append(*s, section{group, title, flags})
	return flags
}

// Every command accepts every setting, so that a script can pass the same flags to all. Help shows only the relevant settings.
func arrange(root *cobra.Command, headings []heading, settings sections) {
	cobra.EnableCommandSorting = false
	for _, section := range settings {
		root.PersistentFlags().AddFlagSet(section.flags)
	}
	uses := map[*cobra.Command]groups{}
	for _, heading := range headings {
		root.AddGroup(&cobra.Group{ID: heading.title, Title: heading.title})
		for _, entry := range heading.commands {
			entry.command.GroupID = heading.title
			uses[entry.command] = entry.uses | generalGroup
			root.AddCommand(entry.command)
		}
	}
	refuseArgumentsByDefault(root)
	root.SetUsageFunc(func(command *cobra.Command) error {
		used := uses[command] | uses[command.Parent()]
		_, err := fmt.Fprint(command.OutOrStderr(), usage(command, settings, used))
		return err
	})
}

func refuseArgumentsByDefault(parent *cobra.Command) {
	for _, command := range parent.Commands() {
		if command.Args == nil {
			command.Args = cobra.NoArgs
		}
		refuseArgumentsByDefault(command)
	}
}

func usage(command *cobra.Command, settings sections, used groups) string {
	var blocks []string
	block := func(title, lines string) {
		if lines != "" {
			blocks = append(blocks, title+":\n"+strings.TrimRight(lines, "\n")+"\n")
		}
	}
	isParent := command.HasAvailableSubCommands()
	if isParent {
		block("Usage", "  "+command.CommandPath()+" COMMAND [flags]")
	} else {
		block("Usage", "  "+command.UseLine())
	}
	block("Examples", command.Example)
	for _, group := range command.Groups() {
		block(group.Title, commandLines(command, group.ID))
	}
	if len(command.Groups()) > 0 {
		block("Other commands", commandLines(command, ""))
	} else {
		block("Commands", commandLines(command, ""))
	}
	block("Flags", command.LocalNonPersistentFlags().FlagUsagesWrapped(helpWidth))
	if isParent {
		return strings.Join(blocks, "\n") + "\nSee `" + command.CommandPath() + " COMMAND --help` for a command's flags and settings.\n"
	}
	for _, section := range settings {
		if used&section.group != 0 {
			block(section.title, section.flags.FlagUsagesWrapped(helpWidth))
		}
	}
	return strings.Join(blocks, "\n")
}

func commandLines(parent *cobra.Command, groupID string) string {
	var lines strings.Builder
	for _, command := range parent.Commands() {
		if command.GroupID == groupID && command.IsAvailableCommand() {
			fmt.Fprintf(&lines, "  %-*s %s\n", command.NamePadding(), command.Name(), command.Short)
		}
	}
	return lines.String()
}
