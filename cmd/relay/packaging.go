//go:build packaging

package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"
)

// With this build tag the program only writes the manual pages and completions that packages install, into
// the folder that it is given. The released program is spared the libraries for that.
func init() {
	if err := writeSharedFiles(os.Args[1]); err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}

func writeSharedFiles(folder string) error {
	man, completions := filepath.Join(folder, "man"), filepath.Join(folder, "completions")
	if err := errors.Join(os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755)); err != nil {
		return err
	}
	root := (&app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}).rootCommand()
	root.DisableAutoGenTag = true
	prepareForMarkdown(root)
	return errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "relay", Manual: "relay manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "relay.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "relay.zsh")),
		root.GenFishCompletionFile(filepath.Join(completions, "relay.fish"), true),
	)
}

// prepareForMarkdown makes each manual page read as the command's --help does. The pages are made by way of
// Markdown, which would run indented lines together. The library would list each flag with its default in place of
// its argument's name, and the subcommands without their summaries.
func prepareForMarkdown(cmd *cobra.Command) {
	var summaries string
	for _, subcommand := range cmd.Commands() {
		if subcommand.IsAvailableCommand() {
			summaries += fmt.Sprintf("  %-10s %s\n", subcommand.Name(), subcommand.Short)
		}
	}
	cmd.InitDefaultHelpFlag()
	text := cmp.Or(cmd.Long, cmd.Short)
	if summaries != "" {
		text += "\n\n# COMMANDS\n" + summaries
	}
	text += "\n\n# OPTIONS\n" + cmd.LocalFlags().FlagUsagesWrapped(pageWidth) + cmd.InheritedFlags().FlagUsagesWrapped(pageWidth)
	cmd.Long = regexp.MustCompile(`(?m)(^  .*\n?)+`).ReplaceAllString(text, "\n```\n$0\n```\n\n")
	for _, subcommand := range cmd.Commands() {
		prepareForMarkdown(subcommand)
	}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = true }) // last, since subcommands inherit some
}

// pageWidth leaves room for man's indent in a terminal of 80 columns.
const pageWidth = 72
