package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// libraryWords are what cobra, pflag and strconv put in their own errors.
var libraryWords = regexp.MustCompile(`\\n|\\t|arg\(s\)|unknown (command|flag)|strconv|invalid argument|were all set`)

func (m *machine) wantMisuse(line string, wants ...string) {
	m.t.Helper()
	output := m.run(exitUsage, m.command(strings.Fields(line)...))
	for _, want := range wants {
		if !strings.Contains(output, want) || libraryWords.MatchString(output) {
			m.t.Errorf("relay %s: want %q in plain words, got:\n%s", line, want, output)
		}
	}
}

func TestAMistypedCommandLineGetsASuggestionOrAnExample(t *testing.T) {
	m := newMachine(t)
	for line, wants := range map[string][]string{
		"sned":                         {`no command "sned"`, "Did you mean", "relay send`?"},
		"sned kim hi --wait":           {"relay send`?"},
		"help sned":                    {"relay send`?"},
		"config unste keep":            {"relay config unset`?"},
		"completion zhs":               {"relay completion zsh`?"},
		"send":                         {"needs NAME", "For example:", `"ping" --wait`},
		"rename kim":                   {"needs NEW", "For example:"},
		"send kim hello there":         {"3 arguments", "quotes"},
		"send kim hi --wiat":           {"Did you mean `--wait`?"},
		"send kim hi -wait":            {"Did you mean `--wait`?"},
		"send kim hi --as":             {"--as needs a value"},
		"send kim hi --timeout 5":      {`--timeout cannot be "5"`, "30s"},
		"send kim hi --reply-to x":     {"whole number"},
		"send kim hi --ask --progress": {"--ask and --progress cannot"},
		"send ---x":                    {`"---x"`},
	} {
		m.wantMisuse(line, wants...)
	}
}

func TestEveryCommandThatNeedsAnArgumentGivesAnExample(t *testing.T) {
	m := newMachine(t)
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		line := strings.TrimPrefix(cmd.CommandPath(), "relay")
		m.wantMisuse(line+" --frobnicate", "no flag --frobnicate")
		if cmd.ValidateArgs(nil) != nil {
			m.wantMisuse(line, "needs", "For example:")
		}
		for _, child := range cmd.Commands() {
			if !child.Hidden {
				check(child)
			}
		}
	}
	check((&app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}).rootCommand())
}
