package qwen_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/qwen"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/tools/tooltest"
	"agentrelay.invalid/relay/core/verify"
)

const (
	manifest = ".qwen/extensions/agent-relay/qwen-extension.json"
	settings = ".qwen/settings.json"
)

var setUp = core.Job{Operation: record.Setup, Request: tool.Request{Tools: []string{qwen.ID}}}

func read(h *tooltest.Home, name string) string { return testkit.Read(h, filepath.Join(h.Dir, name)) }

func replace(name, old, with string) func(*tooltest.Home) {
	return func(h *tooltest.Home) { h.Write(name, strings.Replace(read(h, name), old, with, 1)) }
}

func findingsOf(h *tooltest.Home) (all problem.Findings) {
	result, err := setUp.Apply(h.Context(), h.Host)
	testkit.Must(h, err)
	for _, report := range result.Reports {
		all = append(all, report.Findings...)
	}
	return all
}

func TestWhatDefeatsTheSetupIsNamed(t *testing.T) {
	policy := func(text string) func(*tooltest.Home) {
		return func(h *tooltest.Home) {
			h.Write(".qwen/extension-store/state.json", `{"extensions":{"1":{"name":"other"},"2":{"name":"agent-relay",`+text+`}}}`)
		}
	}
	set := func(text string) func(*tooltest.Home) { return func(h *tooltest.Home) { h.Write(settings, text) } }
	inProject := func(text string) func(*tooltest.Home) {
		return func(h *tooltest.Home) { h.Write("../"+settings, text) }
	}
	for name, c := range map[string]struct {
		change      func(*tooltest.Home)
		code, names string
	}{
		"another version":           {replace(manifest, "1.0.0", "1.0.1"), "", ""},
		"a broken manifest":         {replace(manifest, `"hooks": {`, `"hooks": `), "hook-missing", "hook"},
		"hooks off":                 {set(`{"disableAllHooks": true}`), "hooks-disabled", "disableAllHooks"},
		"hooks off in a project":    {inProject(`{"disableAllHooks": true}`), "hooks-disabled", "disableAllHooks"},
		"the execution sandbox":     {set(`{"tools": {"executionSandbox": {"network": "open"}}}`), "hooks-disabled", "tools.executionSandbox"},
		"a container":               {set(`{"tools": {"sandbox": "docker"}}`), "sandbox-on", "tools.sandbox"},
		"no sandbox":                {set(`{"tools": {"sandbox": false}}`), "", ""},
		"disabled":                  {policy(`"defaultActivation":"disabled"`), "extension-disabled", "extension"},
		"disabled in a home":        {policy(`"legacyPathRules":["!/home/*"]`), "extension-disabled", "extension"},
		"disabled in one":           {policy(`"workspaceOverrides":{"/src/a.b":"disabled"}`), "extension-disabled", "extension"},
		"enabled again":             {policy(`"defaultActivation":"enabled","legacyPathRules":["/home/*"]`), "", ""},
		"an inbox on hold":          {set(`{"agents": {"crossSessionInbound": "hold"}}`), "inbox-closed", "crossSessionInbound"},
		"the shell denied":          {set(`{"permissions": {"deny": ["Bash"]}}`), "shell-denied", "permissions.deny has Bash"},
		"a project's deny":          {inProject(`{"permissions": {"deny": ["Shell(* relay send *)"]}}`), "shell-denied", "relay send"},
		"fetching denied":           {set(`{"permissions": {"deny": ["Bash(* fetch-attachment *)"]}}`), "shell-denied", "fetch-attachment"},
		"listing asks":              {set(`{"permissions": {"ask": ["Bash(* relay agents *)"]}}`), "shell-asks", "relay agents"},
		"other things denied":       {set(`{"permissions": {"deny": ["Bash(rm *)", "WebFetch"]}}`), "", ""},
		"the shell excluded":        {set(`{"tools": {"exclude": ["ShellTool"]}}`), "shell-denied", "tools.exclude"},
		"the shell disabled":        {set(`{"tools": {"disabled": ["run_shell_command"]}}`), "shell-denied", "tools.disabled"},
		"a list without it":         {set(`{"tools": {"core": ["read_file"]}}`), "shell-denied", "tools.core"},
		"a list with it":            {set(`{"tools": {"core": ["run_shell_command(ls)"]}}`), "", ""},
		"the shell asks":            {set(`{"permissions": {"ask": ["Bash(*)"]}}`), "shell-asks", "permissions.ask"},
		"excluded, by the old name": {inProject(`{"excludeTools": ["ShellTool"], "tools": {"exclude": []}}`), "shell-denied", "excludeTools has"},
		"a list, by the old name":   {inProject(`{"$version": 1, "coreTools": ["read_file"]}`), "shell-denied", "coreTools leaves"},
		"plan, by the old name":     {inProject(`{"approvalMode": "plan"}`), "shell-asks", "approvalMode is"},
		"sandbox, by the old name":  {inProject(`{"sandbox": true}`), "sandbox-on", "sandbox is"},
		"an old name, ignored":      {inProject(`{"$version": 4, "excludeTools": ["ShellTool"]}`), "", ""},
		"plan mode":                 {set(`{"tools": {"approvalMode": "plan"}}`), "shell-asks", "tools.approvalMode"},
	} {
		t.Run(name, func(t *testing.T) {
			h := tooltest.NewHome(t)
			h.Write(settings, "{}")
			h.Run(setUp)
			c.change(h)
			found := slices.DeleteFunc(findingsOf(h), func(f problem.Finding) bool { return f.Code == "extension-edited" })
			isExpected := func(f problem.Finding) bool { return f.Code == c.code && strings.Contains(f.Cause, c.names) }
			if len(found) != len(strings.Fields(c.code)) || c.code != "" && !isExpected(found[0]) {
				t.Errorf("the findings are %+v", found)
			}
		})
	}
}

func TestAllowRulesThatCannotBeRemovedKeepTheirManifest(t *testing.T) {
	h := tooltest.NewHome(t)
	h.Write(settings, "{}")
	h.Run(setUp)
	// A list of the wrong type is refused, as a read-only file is.
	h.Write(settings, strings.NewReplacer(`"ask"`, `"ask": 1, "allow"`, "Shell(", "Bash(").Replace(read(h, settings)))
	testkit.Must(t, os.RemoveAll(filepath.Join(h.Dir, ".qwen/extensions"))) // so that a write of the manifest would show
	before := testkit.Snapshot(t, filepath.Join(h.Dir, ".qwen"))
	if found := findingsOf(h); len(found) != 1 || found[0].Code != "rules-unsafe" {
		t.Errorf("the findings are %+v", found)
	}
	before.Check(t, filepath.Join(h.Dir, ".qwen"))
}

func TestNotesOfSessionsGoWithTheirInboxesOrAnUninstall(t *testing.T) {
	h := tooltest.NewHome(t)
	h.Write(settings, "{}")
	found := testkit.Snapshot(t, h.Dir)
	h.Run(setUp)
	folder := host.FolderOf(h.Host)
	start := func(inbox string) {
		session := h.Host
		session.Env = []string{"QWEN_CODE_MESSAGING_SOCKET=" + inbox}
		qwen.New().Hooks()["qwen-session-hook"](tool.HookRun{
			Host: session, Folder: folder, Stdin: strings.NewReader(`{"hook_event_name":"SessionStart"}`), Introduce: func() string { return "" },
		})
	}
	gone, open := t.TempDir(), t.TempDir()
	start(gone)
	testkit.Must(t, os.Remove(gone))
	start(open)
	if notes := disk.List(folder.Run()); len(notes) != 1 || !strings.Contains(testkit.Read(t, notes[0]), open) {
		t.Errorf("the notes are %q", notes)
	}
	_, err := core.Job{Operation: record.Uninstall}.Apply(t.Context(), h.Host)
	testkit.Must(t, err)
	found.Check(t, h.Dir)
}

func TestAnUpgradeConnectsItOnlyWhenAsked(t *testing.T) {
	h := tooltest.NewHome(t)
	h.Write(settings, "{}")
	found := testkit.Snapshot(t, filepath.Join(h.Dir, ".qwen"))
	h.Run(core.Job{Operation: record.Setup, Request: tool.Request{Tools: []string{"pi"}}})
	h.Run(core.Job{Operation: record.Setup})
	found.Check(t, filepath.Join(h.Dir, ".qwen"))
}

func prepared(t *testing.T, h *tooltest.Home) *verify.Trial {
	stored, err := record.Load(host.FolderOf(h.Host))
	testkit.Must(t, err)
	verifier := qwen.New().Verifier(tool.EnvOf(h.Host, host.FolderOf(h.Host), stored, qwen.ID))
	moved := verifier.Installed
	moved.Socket = "/scratch/stand-in.sock"
	trial := &verify.Trial{Scratch: verify.Scratch{Host: h.Host, Installed: verifier.Installed, Moved: moved}, Folder: verifier.Folders[0], Files: map[string][]byte{}}
	testkit.Must(t, verifier.Prepare(trial))
	return trial
}

func TestTheTrialHasTheRulesThatQwenReads(t *testing.T) {
	const deny = `"permissions":{"deny":["Bash(*)"]}`
	for _, text := range []string{`{"permissions": {}, ` + deny + `}`, `{"large": 1e999, ` + deny + `}`} {
		h := tooltest.NewHome(t)
		h.Write(settings, "{}")
		h.Run(setUp)
		h.Write(settings, text)
		if copied := string(prepared(t, h).Files[settings]); !strings.Contains(copied, deny) {
			t.Errorf("%s is tried as %s", text, copied)
		}
	}
}

func TestWhatTheTrialLeavesOutIsALimit(t *testing.T) {
	write := func(name, text string) func(*tooltest.Home) { return func(h *tooltest.Home) { h.Write(name, text) } }
	const other = ".qwen/extensions/other/"
	for name, c := range map[string]struct {
		change func(*tooltest.Home)
		limit  string
	}{
		"a harmless extension":           {write(other+"qwen-extension.json", `{"hooks": {"Stop": [{}]}}`), ""},
		"another extension's hook":       {write(other+"qwen-extension.json", `{"hooks": {"PreToolUse": [{}]}}`), other + "qwen-extension.json"},
		"the same in a file of its own":  {write(other+"hooks/hooks.json", `{"PermissionRequest": [{}]}`), other + "hooks/hooks.json"},
		"a rule about the socket's name": {write(settings, `{"permissions": {"allow": ["Bash(*relay.sock*)"]}}`), settings},
		"rules that need no moving":      {write(settings, `{"permissions": {"allow": ["Bash(* relay *)", "Bash(git:*)", "Read(*relay.sock*)"]}}`), ""},
		"our manifest less one hook":     {replace(manifest, "StopFailure", "Never"), manifest},
	} {
		t.Run(name, func(t *testing.T) {
			h := tooltest.NewHome(t)
			h.Write(settings, "{}")
			h.Run(setUp)
			c.change(h)
			trial := prepared(t, h)
			var named string
			for _, limit := range trial.Limits {
				named += strings.TrimPrefix(limit.Path, h.Dir+"/")
			}
			if named != c.limit {
				t.Errorf("the limits are %v", trial.Limits)
			}
		})
	}
}
