package codex

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// checker finds what keeps Codex from running the probe, by reading the files of one Codex folder.
// The project is the host's working folder, if it has one.
type checker struct {
	Host    host.Host
	Speller grant.Speller
	Folder  string
	File    string // our rules file, if it may not have its usual name
	Writing bool   // our rules file is about to be written, so what is at its name does not count
}

// findings returns everything that defeats our rules, or lets other commands through.
func (s checker) findings() []problem.Finding {
	findings, _ := s.examine()
	return findings
}

// examine returns the findings and, for each of VerifyCases, the likely reason why it would fail,
// or a zero Finding.
func (s checker) examine() (findings, reasons []problem.Finding) {
	config := s.readConfig()
	policy := s.readPolicy(config)
	general := slices.Concat(s.checkPaths(), policy.findings, config.findings, s.checkSwitches(config))
	if overruled := policy.overruled(s.Speller.Probe); overruled.Code != "" {
		general = append(general, overruled)
	}
	leaks := config.checkOpenSandbox(s.Speller.Socket)

	obstacles := slices.DeleteFunc(slices.Clone(general), func(f problem.Finding) bool { return f.Code == codeDaemonOff })
	slices.SortStableFunc(obstacles, func(a, b problem.Finding) int { return cmp.Compare(a.Level, b.Level) }) // faults first
	findings = general
	for _, c := range VerifyCases(s.Speller) {
		reason := policy.judge(c)
		switch {
		case reason.Code != "":
			findings = record.Union(findings, reason)
		case c.MustRun && len(obstacles) > 0:
			reason = obstacles[0]
		case !c.MustRun && len(leaks) > 0:
			reason = leaks[0]
		}
		reasons = append(reasons, reason)
	}
	return append(findings, leaks...), reasons
}

func (s checker) checkPaths() (findings problem.Findings) {
	if culprit, found := needsQuotes(s.Speller.Probe); found {
		what := fmt.Sprintf("%q", culprit)
		if culprit == ' ' {
			what = "a space"
		}
		findings.Fault("probe-path-quoted", s.Speller.Probe,
			"The probe's path holds "+what+", and Codex matches no rule against a quoted program, so the sandbox stops each read and reply.",
			"Set AGENT_RELAY_INSTALL_DIR to a folder with a plain path, then run `relay init --yes`.")
	} else if !utf8.ValidString(s.Speller.Socket) {
		findings.Fault("socket-path-not-text", s.Speller.Socket,
			"The socket's path is not UTF-8, so Codex can neither be handed it nor match it.", tool.PlainerPathsHint)
	}
	return findings
}

// checkOtherFolder warns if a Codex started here would use a folder that is not connected.
func (s checker) checkOtherFolder(inUse string) (findings problem.Findings) {
	if s.Folder != inUse && !disk.SameFile(s.Folder, inUse) {
		findings.Warn("other-folder", inUse,
			"A Codex started here uses this folder, not the connected "+s.Host.Short(s.Folder)+", so it cannot be reached.",
			"To connect it too, start Codex once, then run `relay init --tools codex`.")
	}
	return findings
}

func warnUnreadable(findings *problem.Findings, path string, err error) {
	cause := fmt.Sprintf("It could not be checked: %v.", problem.New(path, err, "").Cause)
	findings.Warn("settings-unreadable", path, cause, "Make it a file that you can read.")
}

// check is kit.Tool.Check.
func check(env tool.Env, want tool.Want, folder string, report tool.Report) []problem.Finding {
	// The report is also that of the skill, which is written even if the person has edited the rules.
	isEdited := slices.ContainsFunc(report.Findings, func(f problem.Finding) bool { return f.Code == "rules-edited" })
	c := checker{Host: env.Host, Speller: want.Choices.Speller(), Folder: folder, File: report.Path, Writing: report.Outcome == tool.Connected && !isEdited}
	findings := c.findings()
	connected, _ := tool.SplitByTick(want.Targets)
	inUse := folderOf(env.Host)
	if folder == connected[0] && !slices.ContainsFunc(connected, func(folder string) bool { return disk.SameFile(folder, inUse) }) {
		findings = append(findings, c.checkOtherFolder(inUse)...)
	}
	return findings
}
