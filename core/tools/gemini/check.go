package gemini

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

const interactiveShell = "tools.shell.enableInteractiveShell"

// check is kit.Tool.Check.
func check(env tool.Env, want tool.Want, folder string, _ tool.Report) []problem.Finding {
	s := respell(env.Host, want.Choices.Speller())
	found := checkFolder(env.Host, s, folder)
	for _, file := range New().FilesIn(env, want.Choices, folder) {
		if file.Name == policyFile {
			found = append(found, unsafePolicy(s, file)...)
		}
	}
	c := configOf(env.Host, folder)
	if denial, denied := c.deniesCopy(filepath.Join(folder, "tmp/project/agent-relay"+copySuffix)); denied && !c.settings.Strongest(interactiveShell).IsFalse() {
		found.Warn("copies-denied", denial.file, denial.source+" denies read_file, so a message that Gemini CLI's shell damages, such as one with tabs, stays unread.",
			"Set "+interactiveShell+" to false.")
	}
	for _, key := range []string{"tools.sandbox", "security.toolSandboxing"} {
		if sandbox := c.settings.Strongest(key); isSet(sandbox.Result) {
			found.Warn("sandboxed", sandbox.Path, key+" runs commands in a sandbox, which may not reach the relay.",
				"Send a session a message. If it is not listed or cannot reply, start Gemini CLI without the sandbox.")
		}
	}
	return found
}

func isSet(value gjson.Result) bool {
	return !slices.Contains([]string{"", "false", "null", "[]"}, value.Raw)
}

// unsafePolicy finds a copy of our policy that leaves it to the hook to keep out what the shell expands.
func unsafePolicy(s grant.Speller, file ownfile.OnDisk) []problem.Finding {
	expanding := asMatched(map[string]any{"command": s.Agents() + ` "$HOME"`, "description": mark})
	if decider, _ := readPolicy(file.Path, userTier, shell).decider(expanding); decider.decision != allow {
		return nil
	}
	found := problem.Drift("policy-unsafe", file.Path,
		"The policy is unsafe: with relay's hook off, it lets a command with a variable or a glob run with no prompt.")
	if file.Author != ownfile.Setup {
		found.Hint, found.Repairable = ownfile.RestoreOurs, false
	}
	return []problem.Finding{found}
}

// checkFolder says what keeps messages from a folder's sessions, or makes their replies ask.
func checkFolder(h host.Host, s grant.Speller, folder string) (found problem.Findings) {
	if _, err := s.Rules(); err != nil {
		found.Fault("rules-withheld", folder, "Gemini CLI will ask before each read and reply: "+err.Error()+".", tool.PlainerPathsHint)
	}
	for _, path := range []string{s.Probe, s.Socket} {
		if s.Written(path) == path {
			found.Fault("outside-home", path, "Gemini CLI will ask before each reply, because this path is outside your home folder.",
				"Choose one inside it with AGENT_RELAY_HOME, AGENT_RELAY_INSTALL_DIR or --socket.")
		}
	}
	c := configOf(h, folder)
	c.checkExtension(&found)
	c.checkHooks(&found)
	c.checkPolicyPaths(&found)
	c.checkRules(&found, s)
	c.checkMode(&found)
	return found
}

func (c config) checkMode(found *problem.Findings) {
	mode := c.settings.Strongest("general.defaultApprovalMode")
	if mode.Str == "plan" && c.settings.Strongest("general.plan.enabled").Raw != "false" {
		found.Fault("commands-denied", mode.Path, "general.defaultApprovalMode is plan, which has no shell, so a session cannot read or reply until it leaves that mode.",
			"Remove that setting, or leave plan mode in each session that should answer.")
	}
}

func (c config) checkExtension(found *problem.Findings) {
	if slices.ContainsFunc(c.overrides(extensionName), func(override string) bool { return strings.HasPrefix(override, "!") }) {
		found.Fault("extension-disabled", c.enablementFile(), "The extension is disabled, in some folders or all, so no session joins there.",
			"Run `gemini extensions enable agent-relay`, with --scope workspace in a project where it is off. Or run `relay disable gemini`.")
	}
	ours := filepath.Join(c.folder, extension)
	source, err := filepath.EvalSymlinks(tool.LenientJSON.Read(filepath.Join(ours, installInfoFile)).Get("source").Str)
	allowsOurs := func(pattern gjson.Result) bool {
		matches, _ := regexp.MatchString(pattern.Str, source) // one that is not valid allows nothing
		return matches && err == nil && filepath.IsAbs(source)
	}
	if allowed := c.settings.Strongest("security.allowedExtensions"); len(allowed.Array()) > 0 && !slices.ContainsFunc(allowed.Array(), allowsOurs) {
		found.Fault("extension-not-allowed", allowed.Path, "security.allowedExtensions keeps Gemini CLI from loading relay's extension, so no session joins.",
			`Remove it. Or add "/extensions/agent-relay$" to it, and save {"type": "local", "source": `+quote(ours)+`} as `+installInfoFile+` in that folder.`)
	}
}

func (c config) checkHooks(found *problem.Findings) {
	var file string
	if enabled := c.settings.Strongest("hooksConfig.enabled"); enabled.IsFalse() {
		file = enabled.Path
	}
	for _, disabled := range c.settings.Union("hooksConfig.disabled") {
		if disabled.Str == hookName {
			file = disabled.Path
		}
	}
	if file != "" {
		found.Fault("hooks-disabled", file, "hooksConfig turns relay's hooks off, so no session joins.", "Type /hooks enable-all in Gemini CLI, and remove hooksConfig.enabled.")
	}
}

func (c config) checkPolicyPaths(found *problem.Findings) {
	ours := filepath.Join(c.folder, policyFile)
	loadsOurs := func(path string) bool {
		return path == filepath.Dir(ours) || disk.SameFile(path, filepath.Dir(ours)) || disk.SameFile(path, ours)
	}
	if !slices.ContainsFunc(c.userPolicyPaths(), loadsOurs) {
		found.Fault("policy-not-loaded", c.settings.Strongest("policyPaths").Path, "policyPaths replaces the folder that holds relay's policy, so each read and reply asks.",
			"Add "+c.host.Short(filepath.Dir(ours))+" to it.")
	} else if isSymlink(ours) && !slices.Contains(c.userPolicyPaths(), ours) {
		found.Fault("policy-not-loaded", ours, "Gemini CLI skips a symbolic link in its policies folder, so each read and reply asks.",
			"Put the file itself there, or link the whole folder.")
	}
}

// checkRules names each of the person's rules and settings that stops an ordinary command of ours.
func (c config) checkRules(found *problem.Findings, s grant.Speller) {
	all := c.rulesFor(shell)
	for _, command := range s.Examples() {
		call := asMatched(map[string]any{"command": command})
		stopper, stops := all.decider(call)
		if !stops {
			stopper, stops = all.outranked(call)
		}
		if stops && stopper.decision != allow && !slices.Contains(*found, stopper.fault()) {
			*found = append(*found, stopper.fault())
		}
	}
}

func (r rule) fault() problem.Finding {
	found := problem.Finding{
		Level: problem.Fault, Code: "commands-ask", Path: r.file, Cause: r.source + " makes Gemini CLI ask before relay's commands.",
		Hint: "Change it so that it leaves them out, or run `relay disable gemini`.",
	}
	if r.decision == deny && !r.uncertain {
		found.Code, found.Cause = "commands-denied", r.source+" denies relay's commands, so sessions cannot read or reply."
	}
	if r.source == "tools.allowed" || r.source == "tools.core" {
		// Listing the probe there would also allow its commands with variables in them.
		found.Cause = r.source + " denies every shell command that it does not list, so sessions cannot read or reply."
		found.Hint = "Write its entries as rules in a file in Gemini CLI's policies folder, and take them out of the setting."
	}
	return found
}
