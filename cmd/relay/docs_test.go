package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agentrelay.invalid/relay/core/testkit"
)

var (
	shellBlock  = regexp.MustCompile("(?s)```sh\n(.*?)```")
	relayCall   = regexp.MustCompile(`^(?:[^#]*\| )?relay [^…]*$`) // a line with an ellipsis is a synopsis
	lineComment = regexp.MustCompile(`  +# .*`)
	inlineCall  = regexp.MustCompile("`relay ([^`]+)`")
	flagTable   = regexp.MustCompile(`(?m)^\| Flag.*\n((?:\|.*\n)+)`)
	flagName    = regexp.MustCompile("`(--[a-z-]+)")
	codeBlock   = regexp.MustCompile("(?s)```.*?```")
	linkTarget  = regexp.MustCompile(`\]\(([^):\s]+)\)`) // a target with a colon is not relative
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// manual returns the text of each page by its path. The changelog is left out, since it names what is gone.
func manual(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"README.md", "docs/*.md", "docs/tools/*.md"} {
		paths, err := filepath.Glob(filepath.Join("..", "..", pattern))
		testkit.Must(t, err)
		for _, path := range paths {
			if filepath.Base(path) != "changelog.md" {
				pages[strings.TrimPrefix(path, "../../")] = testkit.Read(t, path)
			}
		}
	}
	return pages
}

func examplesIn(page string) (examples []string) {
	for _, block := range shellBlock.FindAllStringSubmatch(page, -1) {
		for line := range strings.SplitSeq(block[1], "\n") {
			if line = lineComment.ReplaceAllString(line, ""); relayCall.MatchString(line) {
				examples = append(examples, line)
			}
		}
	}
	return examples
}

// What the manual shows is promised to scripts, so each page's examples are run in order, by a shell.
func TestTheManualsExamplesRun(t *testing.T) {
	found := 0
	for path, page := range manual(t) {
		examples := examplesIn(page)
		if found += len(examples); len(examples) == 0 {
			continue
		}
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			reader := newReadersMachine(t)
			for _, example := range examples {
				reader.try(example)
			}
		})
	}
	if found < 40 {
		t.Errorf("only %d examples were found", found)
	}
}

func TestTheCommandsInTheManualsSentencesExist(t *testing.T) {
	probeCommands := []string{"read", "socket-request"}
	for path, page := range manual(t) {
		for _, call := range inlineCall.FindAllStringSubmatch(page, -1) {
			words := strings.Fields(call[1])
			if slices.Contains(probeCommands, words[0]) {
				continue
			}
			cmd, args, err := commandTree().Find(words)
			if err == nil {
				err = cmd.ParseFlags(args)
			}
			if err != nil {
				t.Errorf("%s: %s: %v", path, call[0], err)
			}
		}
	}
}

func TestTheFlagsInTheManualsTablesExist(t *testing.T) {
	known := map[string]bool{}
	for commands := []*cobra.Command{commandTree()}; len(commands) > 0; commands = append(commands[1:], commands[0].Commands()...) {
		commands[0].Flags().VisitAll(func(flag *pflag.Flag) { known["--"+flag.Name] = true })
	}
	found := 0
	for path, page := range manual(t) {
		for _, table := range flagTable.FindAllStringSubmatch(page, -1) {
			for row := range strings.Lines(table[1]) {
				for _, flag := range flagName.FindAllStringSubmatch(strings.Split(row, "|")[1], -1) {
					if found++; !known[flag[1]] {
						t.Errorf("%s: no command takes %s", path, flag[1])
					}
				}
			}
		}
	}
	if found < 30 {
		t.Errorf("only %d flags were found", found)
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	for path, page := range manual(t) {
		for _, link := range linkTarget.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
			file, anchor, _ := strings.Cut(link[1], "#")
			if file == "" {
				file = filepath.Base(path)
			}
			target, err := os.ReadFile(filepath.Join("..", "..", filepath.Dir(path), file))
			if err != nil {
				t.Errorf("%s: %v", path, err)
			} else if anchor != "" && !slices.Contains(anchorsIn(string(target)), anchor) {
				t.Errorf("%s: %s has no heading for #%s", path, file, anchor)
			}
		}
	}
}

// anchorsIn spells a page's headings as GitHub does in a link.
func anchorsIn(page string) (anchors []string) {
	for _, title := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
	}
	return anchors
}

func commandTree() *cobra.Command {
	root := (&app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}).rootCommand()
	root.InitDefaultCompletionCmd()
	return root
}
