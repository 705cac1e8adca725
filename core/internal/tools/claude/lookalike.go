package claude

import (
	"slices"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/probe/spell"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/tool"
)

// Lookalikes implements tool.Tool.
func (Tool) Lookalikes(scene tool.Scene) []tool.Lookalike {
	var found []tool.Lookalike
	for _, f := range gather(scene, record.Union(recordedLogins(scene.Stored), discover(scene.Host)...)) {
		if f.err == nil && len(f.logins) > 0 {
			found = append(found, lookalikesIn(scene, f)...)
		}
	}
	return found
}

func lookalikesIn(scene tool.Scene, f *file) []tool.Lookalike {
	var found []tool.Lookalike
	past := f.history(scene.Stored)
	offer := func(text string, claimed entries) {
		found = append(found, tool.NewLookalike(f.path(), text, func(records *record.Records) {
			entry, known := records.ClaudeFiles[f.logins[0]]
			if !known {
				entry = record.ClaudeFile{FileExisted: true, FolderExisted: true, Target: f.target}
			} else if scene.SetUp {
				claimed.containers = nil // the record knows which are ours
			}
			store(records, f.logins[0], entry, f.history(*records).ours.union(claimed))
		}))
	}
	// Each record that could be read has the last word on its own kind of entry.
	if !scene.SetUp {
		for _, hook := range commandsUnder(gjson.GetBytes(f.text, hooksPath)) {
			if spell.ResemblesHook(hook) {
				offer(hook, entries{hooks: []string{hook}, containers: containerPaths[:2]})
			}
		}
	}
	// With the other record gone, a rule that is known to be ours is still shown with the rest.
	if !scene.SetUp || scene.Stored.Rules == nil {
		for _, rule := range rulesIn(gjson.GetBytes(f.text, allowPath)) {
			if spell.ResemblesRule(rule) || slices.Contains(past.ours.rules, rule) {
				offer(rule, entries{rules: []string{rule}, containers: containerPaths[2:]})
			}
		}
	}
	if !scene.SetUp && len(found) > 0 && gjson.GetBytes(f.text, inboundKey).Str == accept {
		offer(directEntry, entries{direct: true})
	}
	return found
}
