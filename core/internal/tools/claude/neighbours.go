package claude

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/tool"
)

// A settings file may also hold relay entries that are not this setup's: those of another
// machine, of another setup in this home, or of Agent Relay itself.

// checkOtherSetup refuses a login that another relay folder has set up. Each would take the
// other's entries for the person's, and neither could restore the file.
func (p *planner) checkOtherSetup(f *file) error {
	for _, hook := range hooksIn(f.text) {
		named, _ := spell.ParseHook(hook, p.Host.Home())
		folder, other, found := p.OtherSetup(named.Probe)
		if !found {
			continue
		}
		for login := range tool.StateOf[state](other.Parts[ID]).Files {
			sameLogin := slices.ContainsFunc(f.logins, func(ours string) bool { return disk.SameFile(login, ours) })
			if sameLogin || p.leadsBeside(f, login) {
				return tool.SetUpElsewhere(f.path(), folder)
			}
		}
	}
	return nil
}

// leadsBeside reports whether a link carries the file out of this home, and into the one that
// holds another setup's login.
func (p *planner) leadsBeside(f *file, login string) bool {
	ours, _ := p.View.Resolve(p.Host.Home())
	theirs, _ := p.View.Resolve(filepath.Dir(login))
	return disk.Within(f.target, theirs) && !disk.Within(f.target, ours)
}

// checkOtherEntries reports the relay entries that this setup does not want, once for each probe.
func (p *planner) checkOtherEntries(f *file, text []byte) (findings []finding.Finding) {
	others := relayEntries(text).without(p.want)
	reported := map[string]bool{"": true}
	for _, entry := range slices.Concat(others.hooks, others.rules) {
		named, isHook := spell.ParseHook(entry, p.Host.Home())
		if !isHook {
			named, _ = spell.ParseRule(entry, p.Host.Home())
		}
		unguarded := isHook && strings.HasSuffix(entry, spell.VerbSessionHook)
		missing := named.Probe != p.Choices.Probe && !host.IsProgram(named.Probe)
		if reported[named.Probe] || !missing && !unguarded {
			continue
		}
		reported[named.Probe] = true
		if missing {
			findings = append(findings, missingProbe(f.path(), named.Probe, unguarded))
		} else if named.Probe != p.Choices.Probe {
			findings = append(findings, agentRelayHook(f.path(), named.Probe))
		}
	}
	return findings
}

// checkExternalHook says when Agent Relay has already written the very hook that setup would.
func (p *planner) checkExternalHook(f *file, ours entries) []finding.Finding {
	if p.Choices.ExternalProbe && len(record.Without(p.want.hooks, ours.hooks...)) > 0 {
		return []finding.Finding{agentRelayHook(f.path(), p.Choices.Probe)}
	}
	return nil
}

func missingProbe(path, probe string, fails bool) finding.Finding {
	found := finding.Finding{
		Level: finding.Warning, Code: "entry-without-probe", Path: path,
		Cause: fmt.Sprintf("A relay hook or rule names %s, which is not on this machine.", probe),
		Fix:   "If another machine shares this file, run `relay init --portable` there. If not, `relay init --adopt` removes those entries.",
	}
	if fails {
		found.Level = finding.Fault
		found.Cause = fmt.Sprintf("A relay hook runs %s, which is not on this machine, so Claude Code shows an error at every start.", probe)
	}
	return found
}

func agentRelayHook(path, probe string) finding.Finding {
	return finding.Finding{
		Level: finding.Warning, Code: "agent-relay-hook", Path: path,
		Cause: fmt.Sprintf("Agent Relay's own hook is already installed (%s). It stays, and Agent Relay may write rules of its own.", probe),
		Fix:   "If Agent Relay does all that you need in Claude Code, run `relay disable claude`.",
	}
}

// noteWhatStays lists the relay entries that a removal leaves in text.
func noteWhatStays(text []byte, report *tool.Report) {
	stay := relayEntries(text)
	if stay.empty() {
		return
	}
	report.Summary += "; relay entries from before setup stay"
	report.Notes = append(report.Notes, "These stay, as no record says that this setup added them. If they are relay's, `relay uninstall --adopt` removes them:")
	report.Notes = slices.Concat(report.Notes, stay.hooks, stay.rules)
	if gjson.GetBytes(text, inboundKey).Str == accept {
		report.Notes = append(report.Notes, directEntry)
	}
}

// noteCommands tells the planner which hooks stay in a file. A portable hook of ours is left
// out: it is there for every machine, and does nothing where the probe is missing.
func (p *planner) noteCommands(f *file, text []byte) {
	gjson.GetBytes(text, "hooks").ForEach(func(_, groups gjson.Result) bool {
		for _, command := range commandsUnder(groups) {
			named, _ := spell.ParseHook(command, p.Host.Home())
			if named.Home == "" || strings.HasSuffix(command, spell.VerbSessionHook) {
				p.commands[command] = f.path()
			}
		}
		return true
	})
}

// leaveToOriginalHome handles a link that a copied home still has into the home it was copied
// from. The entries there are that home's.
func (p *planner) leaveToOriginalHome(f *file, wanted bool, report *tool.Report) error {
	p.disown(f)
	if wanted {
		return problem.New(f.path(), errors.New("it leads into "+p.CopiedFrom+", which this home is a copy of"),
			"Point the link at this home's own file, then run the command again.")
	}
	report.Outcome, report.Summary = tool.Skipped, "left alone: it leads into "+p.CopiedFrom
	return nil
}

func (p *planner) sharesSettings(login string) bool { return p.SharedWithOriginal(settingsIn(login)) }

// disown forgets what a copied record says of a file, whose entries are the original home's.
func (p *planner) disown(f *file) {
	for _, login := range f.logins {
		for _, s := range []*state{&p.Intent, &p.Final} {
			delete(s.Files, login)
			delete(s.Rules, settingsIn(login))
		}
	}
}
