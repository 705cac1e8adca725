package claude

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/edit"
	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/claude/settings"
)

// connect plans a settings file that should hold our entries.
func (p *planner) connect(f *file, past history, report *tool.Report) error {
	if !past.known {
		if err := p.checkOtherSetup(f); err != nil {
			return err
		}
	}
	_, original := p.originalOf(f, past)
	result, err := reconcile(f.text, original, past.ours, p.want)
	if err != nil {
		return problem.New(f.path(), err, "Nothing was written. Please report this, with the file's layout.")
	}
	after := disk.NewFile(result.text, 0o600)
	if f.state.Exists() {
		after = f.state.With(f.edited(result))
	}
	report.Outcome, report.Summary = tool.Unchanged, p.describe(result)
	if !after.Same(f.state) {
		if err := f.editable(after.Data, p.byHand()); err != nil {
			return err
		}
		report.Outcome = tool.Connected
		report.Notes = p.caveats(f)
		report.Findings = p.drift(f, past, result)
		past = p.preserve(f, past)
		p.Put(f.place, f.state, after, p.format(past), report.Summary)
	}
	report.Findings = slices.Concat(report.Findings, checkGrant(p.Host, p.Choices), p.checker.Check(f.path(), result.text),
		p.checkHookEntries(f, result.text), p.checkOtherEntries(f, result.text), p.checkExternalHook(f, result.ours))
	p.noteCommands(f, result.text)

	for _, login := range f.logins {
		entry := p.entryFor(f, login)
		entry.Original, entry.Created = past.original, past.created
		p.Intent.store(login, entry, past.ours.union(result.ours))
		entry.Target = f.target
		p.Final.store(login, entry, result.ours)
	}
	return nil
}

// entryFor returns a login's entry. What was first found is never noted a second time.
func (p *planner) entryFor(f *file, login string) loginState {
	if entry, known := p.Intent.Files[login]; known {
		return entry
	}
	return loginState{
		FileExisted:   f.state.Exists(),
		BackupExisted: p.View.Kind(backupIn(login)) != disk.Absent,
		FolderExisted: p.View.Kind(login) != disk.Absent,
		Target:        f.target,
	}
}

// preserve plans the saved original and the person's backup, ahead of the file's first edit.
func (p *planner) preserve(f *file, past history) history {
	if !f.state.Exists() {
		past.created = true
		return past
	}
	hooks := hooksIn(f.text)
	if _, saved := p.Original(past.original); !saved && !past.created && !past.ours.anyIn(f.text) {
		past.original = p.SaveOriginal(f.state.Data)
	}
	login := f.logins[0]
	holdsHook := slices.ContainsFunc(slices.Concat(past.ours.hooks, p.want.hooks), func(hook string) bool { return slices.Contains(hooks, hook) })
	if !holdsHook && past.original == disk.Digest(f.state.Data) && p.View.Kind(backupIn(login)) == disk.Absent && disk.Writable(login) {
		backup := disk.NewFile(f.state.Data, f.state.Mode&0o600)
		backup.Owner = f.state.Owner
		p.Put(backupIn(login), disk.State{}, backup, edit.Opaque, "an exact copy of settings.json as it is now, for you")
		entry := p.entryFor(f, login)
		entry.Backup = past.original
		p.Intent.setLogin(login, entry)
	}
	return past
}

// anyIn reports whether text holds one of the hooks or rules.
func (e entries) anyIn(text []byte) bool {
	there := slices.Concat(hooksIn(text), rulesIn(gjson.GetBytes(text, allowPath)))
	return slices.ContainsFunc(slices.Concat(e.hooks, e.rules), func(entry string) bool { return slices.Contains(there, entry) })
}

func (p *planner) describe(result revision) string {
	summary := fmt.Sprintf("hook, %d rules", len(p.want.rules))
	if slices.ContainsFunc(p.want.hooks, isReplyHook) {
		summary += ", reply hook"
	}
	if gjson.GetBytes(result.text, inboundKey).Str == accept {
		summary += ", direct delivery"
	}
	return summary
}

// caveats are what the person should know before this file is written.
func (p *planner) caveats(f *file) (notes []string) {
	if f.isLinked(p.Env) {
		note := fmt.Sprintf("A link leads to %s. The link stays and that file is edited", p.Host.Short(f.target))
		if !p.Choices.Options[portable.ID] || p.Choices.ExternalProbe {
			note += ", so this machine's paths go into what may be shared dotfiles"
		}
		notes = append(notes, note+".")
	}
	for _, login := range f.logins[1:] {
		notes = append(notes, fmt.Sprintf("The login %s shares this file, which is edited once.", p.Host.Short(login)))
	}
	if f.state.Names > 1 {
		notes = append(notes, "This file has other hard links. It is replaced atomically, so they keep the old content.")
	}
	if !bytes.HasSuffix(f.text, f.state.Data) && len(f.state.Data) > 0 {
		notes = append(notes, "This file has a byte-order mark. It is plain UTF-8 while relay is set up.")
	}
	return notes
}

// drift names what a file lacks, for `relay status`.
func (p *planner) drift(f *file, past history, result revision) (found []finding.Finding) {
	add := func(code, cause string) { found = append(found, finding.Drift(code, f.path(), cause)) }
	if !past.known {
		add("login-not-connected", "This login is neither connected nor declined.")
		return found
	}
	for _, hook := range []struct{ list, code, name string }{{sessionHooksPath, "hook", "SessionStart"}, {replyHooksPath, "reply-hook", "reply"}} {
		inList := func(command string) bool { return listFor(command) == hook.list }
		switch {
		case slices.ContainsFunc(result.removed.hooks, inList):
			add(hook.code+"-outdated", "The "+hook.name+" hook is not as this setup would write it.")
		case slices.ContainsFunc(result.added.hooks, inList):
			add(hook.code+"-missing", "The "+hook.name+" hook is gone.")
		}
	}
	total := "five"
	if settings.Speller(p.Host, p.Choices).Plain {
		total = "six"
	}
	switch {
	case len(result.removed.rules) > 0:
		add("rules-outdated", "The permission rules name another probe or socket.")
	case len(result.added.rules) > 0:
		add("rules-missing", fmt.Sprintf("Permission rules are missing: %d of the %s.", len(result.added.rules), total))
	}
	if result.added.direct || result.removed.direct {
		add("direct-delivery-changed", inboundKey+" is not as you chose.")
	}
	return found
}

// byHand tells someone whose settings are generated, as under Nix, what to put in them.
func (p *planner) byHand() string {
	fresh, _ := reconcile([]byte("{}"), nil, entries{}, p.want) // `{}` always takes an edit
	return "merge this into it by hand; then run the command again:\n" + string(fresh.text)
}
