package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/edit/splice"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/claude/settings"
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

// relayEntries returns the hooks and rules in text that have the shape of ours, for any probe.
func relayEntries(text []byte) entries {
	return entries{
		hooks: slices.DeleteFunc(hooksIn(text), func(hook string) bool { return !spell.ResemblesHook(hook) }),
		rules: slices.DeleteFunc(rulesIn(gjson.GetBytes(text, allowPath)), func(rule string) bool {
			_, exact := spell.ParseRule(rule, "~") // one that the person reworded is theirs, and may hold a secret
			return !exact
		}),
	}
}

func lookalikesIn(env tool.Env, stored state, f *file) []tool.Lookalike {
	var ours entries
	if env.SetUp { // without the settings record, a rule that the other record lists is offered with the rest
		ours = f.history(stored).ours
	}
	onlyRulesLost := env.SetUp && stored.Rules == nil
	var found []tool.Lookalike
	offer := func(text string, claimed entries, list string) {
		if parent, _ := splice.Parent(list); list != "" && !onlyRulesLost {
			claimed.containers = []string{list, parent}
		}
		entry := tool.NewLookalike(ID, f.path(), text, func(s *state) { claim(env, s, f, claimed) })
		entry.Meaning = meaningOf(text)
		found = append(found, entry)
	}
	unowned := relayEntries(f.text).without(ours)
	for _, hook := range unowned.hooks {
		offer(hook, entries{hooks: []string{hook}}, listFor(hook))
	}
	for _, rule := range unowned.rules {
		offer(rule, entries{rules: []string{rule}}, allowPath)
	}
	if len(found) > 0 && !onlyRulesLost && !ours.direct && gjson.GetBytes(f.text, inboundKey).Str == accept {
		offer(directEntry, entries{direct: true}, "")
	}
	return found
}

func meaningOf(entry string) string {
	switch {
	case entry == directEntry:
		return "Setting: direct delivery"
	case isReplyHook(entry):
		return "Hook: let long replies run"
	case spell.ResemblesHook(entry):
		return "Hook: tell each session its name"
	}
	speller, _ := spell.ParseRule(entry, "~")
	rules, _ := speller.Rules() // it has just been parsed from one of them
	for _, rule := range rules {
		if rule.Text == entry {
			return "Rule: " + strings.ToLower(rule.Purpose[:1]) + strings.TrimSuffix(rule.Purpose[1:], ".")
		}
	}
	return ""
}

// claim records entries as ours, and with them the backup that the lost setup made.
func claim(env tool.Env, s *state, f *file, claimed entries) {
	login := f.logins[0]
	entry, known := s.Files[login]
	if !known {
		entry = loginState{FileExisted: true, FolderExisted: true, Target: f.target}
	}
	if digest := backupFromBeforeSetup(env, login); entry.Backup == "" && !entry.Created {
		entry.Backup = digest
		entry.Original = cmp.Or(digest, entry.Original)
	}
	// Setup backs up every file that it finds, so with no backup the lost setup made this one.
	if entry.Original == "" && env.View.Kind(backupIn(login)) == disk.Absent {
		entry.Created = true
	}
	s.store(login, entry, f.history(*s).ours.union(claimed))
}

// backupFromBeforeSetup returns the digest of a login's backup, if that holds nothing of ours.
// Such a backup is removed only once the settings file has its very bytes again.
func backupFromBeforeSetup(env tool.Env, login string) string {
	backup, err := env.View.Load(backupIn(login), settings.MaxSize)
	if err != nil || backup.Kind != disk.File {
		return ""
	}
	text, err := settings.Decode(backupIn(login), backup.Data)
	if err != nil || !relayEntries(text).empty() {
		return ""
	}
	return disk.Digest(backup.Data)
}
