package copilot

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

const soItAsks = ", so reading or answering a message asks."

// check finds what keeps the extension from loading, the hook from allowing anything, or our commands from running.
func check(env tool.Env, want tool.Want, folder string, _ tool.Report) []problem.Finding {
	findings := slices.Concat(tool.RulesWithheld("Copilot CLI", want.Choices.Speller()), checkHooks(env.Host, folder), checkManaged(env.Host))
	path := filepath.Join(folder, settingsName)
	settings := settingsIn(path)
	disabled := settings.Get("extensions.disabledExtensions").Array()
	isOurs := func(id gjson.Result) bool { return id.String() == "user:agent-relay" }
	if settings.Get("extensions.mode").String() == "disabled" || slices.ContainsFunc(disabled, isOurs) {
		findings.Fault("extension-disabled", path, "The extension is turned off, so no session will join.", "Turn it on with /extensions in Copilot CLI.")
	}
	return append(findings, checkSandbox(env.Host, folder, want.Choices.Probe, want.Choices.Socket)...)
}

func checkHooks(h host.Host, folder string) (faults problem.Findings) {
	all := settingsFormat.ReadLayers(tool.NoScope, settingsPaths(h, folder)...)
	for _, layer := range all {
		// Its entries are digests that only Copilot can match to a hook.
		if len(layer.Get("disabledHooks").Array()) > 0 {
			faults.Warn("hook-disabled", layer.Path, "disabledHooks turns some hooks off. If relay's is one, reading or answering a message asks.",
				"Turn relay's hook on in Copilot CLI, or remove that setting.")
		}
	}
	if off := all.Strongest("disableAllHooks"); off.Bool() {
		faults.Fault("hooks-disabled", off.Path, "disableAllHooks is on"+soItAsks, "Remove that setting, then restart Copilot CLI.")
	}
	if path := earlierHook(folder); path != "" && disk.Exists(path) {
		faults.Fault("hook-yields", path, "relay's hook says nothing, as it could overrule a permissionRequest hook here"+soItAsks,
			"Give that file a name that sorts before "+filepath.Base(hooksFile.Name)+". Its hook then has the last word.")
	}
	return faults
}

// checkManaged covers the organization's settings on this machine. Those that come with a sign-in cannot be seen.
func checkManaged(h host.Host) (faults problem.Findings) {
	const hint = "Ask whoever manages Copilot on this machine."
	path := managedPath(h)
	managed := settingsIn(path)
	if managed.Get("allowManagedHooksOnly").Bool() {
		faults.Fault("hooks-disabled", path, "allowManagedHooksOnly is on"+soItAsks, hint)
	}
	denied := managed.Get("permissions.deny").Array()
	isWholeShell := func(rule gjson.Result) bool {
		return slices.Contains([]string{"shell", "bash"}, strings.ToLower(strings.TrimSuffix(rule.Str, "(*)")))
	}
	switch {
	case slices.ContainsFunc(denied, isWholeShell):
		faults.Fault("shell-denied", path, "permissions.deny covers the shell, so a session cannot read or answer a message.", hint)
	case len(denied)+len(managed.Get("permissions.ask").Array()) > 0:
		faults.Warn("shell-asks", path, "With rules in permissions.deny or permissions.ask, Copilot disregards a hook's allow"+soItAsks, hint)
	}
	return faults
}

func checkSandbox(h host.Host, folder, probe, socket string) (faults problem.Findings) {
	path := sandboxedBy(h, folder)
	if path == "" {
		return nil
	}
	filesystem := settingsIn(filepath.Join(folder, settingsName)).Get("sandbox.userPolicy.filesystem")
	granted := slices.Concat(filesystem.Get("readwritePaths").Array(), filesystem.Get("readonlyPaths").Array())
	for _, needed := range []string{probe, socket} {
		if !slices.ContainsFunc(granted, func(dir gjson.Result) bool { return disk.Within(needed, h.Abs(dir.Str)) }) {
			faults.Fault("sandbox-on", path, "sandbox.enabled is on and the sandbox hides "+needed+", so a session cannot read or answer a message.",
				"Add "+filepath.Dir(probe)+" and "+filepath.Dir(socket)+" to sandbox.userPolicy.filesystem.readonlyPaths.")
			return faults
		}
	}
	faults.Warn("shell-asks", path, "sandbox.enabled is on, where relay's hook may not see Copilot's --deny-tool rules"+soItAsks,
		"Approve those prompts, or turn the sandbox off.")
	return faults
}
