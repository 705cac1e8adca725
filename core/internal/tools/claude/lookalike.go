package claude

import (
	"slices"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/probe/spell"
	"agentrelay.invalid/relay/core/internal/tool"
)

// Lookalikes implements tool.Tool.
func (Tool) Lookalikes(env tool.Env, detected tool.Found) []tool.Lookalike {
	stored := tool.StateOf[state](env.State)
	var found []tool.Lookalike
	for _, f := range gather(env, stored, knownLogins(stored, detected)) {
		if f.err == nil && len(f.logins) > 0 {
			found = append(found, lookalikesIn(env, stored, f)...)
		}
	}
	return found
}

func lookalikesIn(env tool.Env, stored state, f *file) []tool.Lookalike {
	var found []tool.Lookalike
	past := f.history(stored)
	offer := func(text string, claimed entries) {
		found = append(found, tool.NewLookalike(ID, f.path(), text, func(records *state) {
			entry, known := records.Files[f.logins[0]]
			if !known {
				entry = loginState{FileExisted: true, FolderExisted: true, Target: f.target}
			} else if env.SetUp {
				claimed.containers = nil // the record knows which are ours
			}
			records.store(f.logins[0], entry, f.history(*records).ours.union(claimed))
		}))
	}
	// Each record that could be read has the last word on its own kind of entry.
	if !env.SetUp {
		for _, hook := range commandsUnder(gjson.GetBytes(f.text, hooksPath)) {
			if spell.ResemblesHook(hook) {
				offer(hook, entries{hooks: []string{hook}, containers: containerPaths[:2]})
			}
		}
	}
	// With the other record gone, a rule that is known to be ours is still shown with the rest.
	if !env.SetUp || stored.Rules == nil {
		for _, rule := range rulesIn(gjson.GetBytes(f.text, allowPath)) {
			if spell.ResemblesRule(rule) || slices.Contains(past.ours.rules, rule) {
				offer(rule, entries{rules: []string{rule}, containers: containerPaths[2:]})
			}
		}
	}
	if !env.SetUp && len(found) > 0 && gjson.GetBytes(f.text, inboundKey).Str == accept {
		offer(directEntry, entries{direct: true})
	}
	return found
}
