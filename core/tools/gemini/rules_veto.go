package gemini

import (
	"errors"
	"os"
	"regexp"
	"strings"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/sys/proc"
)

// waiver ends a command that is left to the person's rules. Our rule matches no command with a comment,
// so if one runs, the person or one of their rules allowed it. A model gains nothing by writing the waiver.
const waiver = " # left to your own rules"

// Veto implements tool.Vetoer.
//
// With the hook gone, a model that writes the mark itself gets past the person's rules that rank below
// ours. The probe sees neither the mark nor a prompt, but it does see the command's text, and our rule takes
// no other argument. So it refuses any text that our rule could have allowed over one of theirs.
func (Tool) Veto(h host.Host, installed func() grant.Speller, args []string) error {
	if h.Getenv("GEMINI_CLI_IN_SHELL") == "" {
		return nil
	}
	s := respell(h, installed())
	command, found := runningCommand()
	if !found { // take it for one that our rule matches
		command = s.Word(s.Probe) + " relay"
		for _, argument := range args {
			command += " " + s.Word(argument)
		}
	} else if !fitsPolicy(s, command) {
		return nil
	}
	if theirs, overruled := runningConfig(h).rulesFor(shell).overruled(command); overruled {
		return problem.New(theirs.file, errors.New("a rule of the user's may deny this command or ask about it, and relay's hook did not check it, so nothing was done"),
			"Tell the user to run `relay status`.")
	}
	return nil
}

// vetoes reports whether the probe would refuse a command.
func (all rules) vetoes(s grant.Speller, command string) bool {
	command = strings.TrimSpace(command) // as Gemini CLI does before it runs one
	_, overruled := all.overruled(command)
	return overruled && fitsPolicy(s, command)
}

// fitsPolicy reports whether our rule matches a command that has the mark.
func fitsPolicy(s grant.Speller, command string) bool {
	fits, err := regexp.MatchString(pattern(s), withMark(command))
	return fits || err != nil
}

func withMark(command string) string {
	return asMatched(map[string]any{"command": command, "description": mark})
}

// overruled returns a deny or ask rule that may match a marked command, in a mode in which no rule above ours decides it.
func (all rules) overruled(command string) (rule, bool) {
	call := withMark(command)
	for _, mode := range []approvalMode{defaultMode, autoEditMode} {
		highest, found := all.first(func(r rule) bool {
			decides := r.rank > ourRank && !r.uncertain
			return (decides || r.isOutrankedObjection()) && r.matches(call, mode)
		})
		if found && highest.isOutrankedObjection() {
			return highest, true
		}
	}
	return rule{}, false
}

// runningCommand returns the text of the shell command that this process is part of.
func runningCommand() (string, bool) {
	for process := range proc.Lineage(os.Getpid()) {
		// The probe's own arguments are the model's words, and could look like a script.
		if arguments := process.Arguments(); process.PID != os.Getpid() && len(arguments) > 0 {
			if command, found := commandIn(arguments[len(arguments)-1]); found {
				return command, true
			}
		}
	}
	return "", false
}

// commandIn takes a command out of the script in which Gemini CLI hands it to bash.
func commandIn(script string) (string, bool) {
	const before, after = "\n(\n  trap 'jobs -p > \"$_bgpids_file\"' EXIT\n", "\n)\n__code=$?\nexit $__code"
	_, rest, _ := strings.Cut(script, before)
	return strings.CutSuffix(rest, after)
}
