package claude

import (
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/grant"
)

// move carries permission rules from the installed paths over to the scratch ones.
type move struct {
	installed, moved grant.Speller
	paths            *strings.Replacer
	before, after    []BashCommand // each case, at the installed and the scratch paths
}

func newMove(installed, moved grant.Speller) move {
	pairs := []string{installed.Word(installed.Probe), moved.Word(moved.Probe), installed.Word(installed.Socket), moved.Word(moved.Socket)}
	if len(pairs[2]) > len(pairs[0]) { // one path may start with the other, and the first to fit wins
		pairs = slices.Concat(pairs[2:], pairs[:2])
	}
	commands := func(s grant.Speller) (all []BashCommand) {
		for _, t := range VerifyCases(s) {
			all = append(all, NewBashCommand(t.Command))
		}
		return all
	}
	return move{installed, moved, strings.NewReplacer(pairs...), commands(installed), commands(moved)}
}

// rule returns the rules that replace one rule in the copy. Most rules keep their text, with the paths
// swapped, and so are judged by Claude Code alone. But Bash(/home/me/*) would stop matching under the
// scratch folder, and Bash(/tmp/*) would start to. Such a rule is replaced by one exact rule for each case
// that it covers at the installed paths.
func (m move) rule(text string, covers func(BashRule, BashCommand) bool) []string {
	swapped := m.paths.Replace(text)
	before, after := ParseBashRule(text), ParseBashRule(swapped)
	var exact []string
	same := true
	for i := range m.before {
		covered := covers(before, m.before[i])
		if covered {
			exact = append(exact, ruleForOnly(m.after[i]))
		}
		same = same && covered == covers(after, m.after[i])
	}
	if same {
		return []string{swapped}
	}
	return exact
}
