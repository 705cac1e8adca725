//go:build packaging

package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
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
	fenceTables(root)
	return errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "relay", Manual: "relay manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "relay.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "relay.zsh")),
		root.GenFishCompletionFile(filepath.Join(completions, "relay.fish"), true),
	)
}

// fenceTables keeps the indented lines of each description as they are. The manual pages are made by way of
// Markdown, which would run them together.
func fenceTables(cmd *cobra.Command) {
	cmd.Long = regexp.MustCompile(`(?m)(^  .*\n?)+`).ReplaceAllString(cmd.Long, "\n```\n$0\n```\n\n")
	for _, subcommand := range cmd.Commands() {
		fenceTables(subcommand)
	}
}
