package claude

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"
	"strconv"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/edit"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/claude/diagnose"
	"agentrelay.invalid/relay/core/internal/tools/claude/settings"
)

// planner plans every settings file.
type planner struct {
	*tool.Draft[state]
	want     entries
	checker  *diagnose.Checker
	commands map[string]string // see tool.Result
	released map[string]bool   // logins whose file is free of our entries, and whether it is as found
	blocked  bool              // some file that holds our entries cannot be edited
}

// Plan implements tool.Tool.
func (Tool) Plan(env tool.Env, want tool.Want) tool.Result {
	p := planner{Draft: tool.NewDraft[state](env, want), commands: map[string]string{}, released: map[string]bool{}}
	var wanted []string
	if want.Connected {
		wanted = p.Stored.Logins
		p.want = wantedEntries(env.Host, want.Choices)
		p.checker = diagnose.New(env.Host, settings.Speller(env.Host, want.Choices))
	}
	// Logins that were never ours are read too: a hook of theirs may name our probe.
	files := gather(env, p.Stored, record.Union(wanted, knownLogins(p.Stored, want.Found)...))
	for _, f := range files {
		p.planFile(f, slices.ContainsFunc(f.logins, func(login string) bool { return slices.Contains(wanted, login) }))
	}
	p.forget(files)
	result := p.Result(grant(env.Host, want.Choices))
	result.Commands = p.commands
	return result
}

func (p *planner) planFile(f *file, wanted bool) {
	past := f.history(p.Stored)
	if slices.ContainsFunc(f.logins, p.sharesSettings) && !p.InOriginalHome(f.target) {
		p.disown(f) // the copy is to it what a second machine is
		past = history{}
	}
	report := tool.Report{Tool: ID, Title: title, Path: f.path()}
	elsewhere := p.InOriginalHome(f.target)
	if !elsewhere {
		p.Sweep(f.place)
	}
	if !wanted && !past.known {
		p.noteCommands(f, f.text)
		if p.Operation == record.Uninstall && !relayEntries(f.text).empty() {
			report.Outcome, report.Summary = tool.Skipped, "not connected"
			noteWhatStays(f.text, &report)
			p.Reports = append(p.Reports, report)
		}
		return
	}
	for _, login := range f.logins {
		p.Sweep(backupIn(login))
	}
	err := f.err
	if err == nil && slices.ContainsFunc(past.ours.union(p.want).hooks, isReplyHook) {
		err = settings.CheckReplyHookShape(f.path(), f.text)
	}
	switch {
	case elsewhere:
		err = p.leaveToOriginalHome(f, wanted, &report)
	case wanted && err == nil:
		err = p.connect(f, past, &report)
	case !wanted && (err == nil || errors.Is(err, disk.ErrDangling)): // gone is all that a removal asks
		err = p.release(f, past, &report)
	}
	if err != nil {
		report.Refuse(err)
		p.blocked = p.blocked || past.known
		for _, login := range f.former { // so that the retry finds this file again
			entry := p.Final.Files[login]
			entry.Target = f.target
			p.Final.setLogin(login, entry)
		}
	}
	p.Reports = append(p.Reports, report)
}

// editable refuses a write that would fail, or that Claude Code would then ignore.
func (f *file) editable(after []byte, byHand string) error {
	if len(after) > settings.MaxSize {
		return problem.New(f.path(), errors.New("too large: over 2 MiB with the new entries"), hintFor(disk.ErrTooLarge))
	}
	if !disk.Writable(f.target) {
		return problem.New(f.path(), errors.New("read-only"), "Make it writable, or "+byHand)
	}
	if !disk.Writable(filepath.Dir(f.target)) {
		return problem.New(f.path(), errors.New("its folder is read-only"), "Make it writable, or "+byHand)
	}
	if err := disk.Replaceable(f.target); err != nil {
		return problem.New(f.path(), err, "Make it an ordinary file, or "+byHand)
	}
	return nil
}

// edited returns the bytes that the file should hold: with no edit, the very same, in their own encoding.
func (f *file) edited(result revision) []byte {
	if bytes.Equal(result.text, f.text) {
		return f.state.Data
	}
	return result.text
}

// originalOf returns the bytes that setup first found and their decoded text, or nil text.
func (p *planner) originalOf(f *file, past history) (data, text []byte) {
	data, found := p.Original(past.original)
	if !found && past.original == disk.Digest(f.state.Data) {
		data, found = f.state.Data, true
	}
	for _, login := range f.logins { // an adopted setup has only its backup
		if backup, ours := p.ourBackup(login); !found && ours && disk.Digest(backup.Data) == past.original {
			data, found = backup.Data, true
		}
	}
	if found {
		text, _ = settings.Decode(f.path(), data) // it decoded when it was saved
	}
	return data, text
}

// format shows our own entries in a preview, and masks every other value.
func (p *planner) format(past history) edit.Format {
	ours := past.ours.union(p.want)
	around := []string{"command", "Bash", strconv.Itoa(hookSeconds), accept, settings.Speller(p.Host, p.Choices).ReplyHookCondition()}
	return edit.JSONWith(slices.Concat(ours.hooks, ours.rules, around)...)
}
