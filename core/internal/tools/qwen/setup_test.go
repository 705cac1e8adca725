package qwen_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/internal/finding"
	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/record"
	"agentrelay.invalid/relay/core/internal/testkit"
	"agentrelay.invalid/relay/core/internal/tool"
	"agentrelay.invalid/relay/core/internal/tools/qwen"
	"agentrelay.invalid/relay/core/internal/tools/tooltest"
)

const (
	manifest = ".qwen/extensions/agent-relay/qwen-extension.json"
	settings = ".qwen/settings.json"
)

var setUp = core.Job{Operation: core.Setup, Request: core.Request{Tools: []string{qwen.ID}}}

func read(h *tooltest.Home, name string) string { return testkit.Read(h, filepath.Join(h.Dir, name)) }

func replace(name, old, with string) func(*tooltest.Home) {
	return func(h *tooltest.Home) { h.Write(name, strings.Replace(read(h, name), old, with, 1)) }
}

func TestRulesDoNotStayWithoutTheirGuard(t *testing.T) {
	policy := func(text string) func(*tooltest.Home) {
		return func(h *tooltest.Home) {
			h.Write(".qwen/extension-store/state.json", `{"extensions":{"1":{"name":"other"},"2":{"name":"agent-relay",`+text+`}}}`)
		}
	}
	for name, c := range map[string]struct {
		change    func(*tooltest.Home)
		fault     string
		rulesStay bool
	}{
		"another version":    {replace(manifest, "1.0.0", "1.0.1"), "", true},
		"another matcher":    {replace(manifest, "|monitor", ""), "guard-missing", false},
		"a broken manifest":  {replace(manifest, `"hooks": {`, `"hooks": `), "guard-missing", false},
		"hooks off":          {replace(settings, "{", `{"disableAllHooks": true,`), "hooks-disabled", false},
		"disabled":           {policy(`"defaultActivation":"disabled"`), "extension-disabled", false},
		"disabled in a home": {policy(`"legacyPathRules":["!/home/*"]`), "extension-disabled", false},
		"disabled in one":    {policy(`"workspaceOverrides":{"/src/a.b":"disabled"}`), "extension-disabled", false},
		"enabled again":      {policy(`"defaultActivation":"enabled","legacyPathRules":["/home/*"]`), "", true},
		"an inbox on hold":   {replace(settings, "{", `{"agents": {"crossSessionInbound": "hold"},`), "inbox-closed", true},
		"hooks off in a project": {
			func(h *tooltest.Home) { h.Write("../"+settings, `{"disableAllHooks": true}`) }, "hooks-disabled", true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := tooltest.NewHome(t)
			h.Write(settings, "{}")
			h.Run(setUp)
			c.change(h)
			for range 2 {
				result, err := setUp.Apply(t.Context(), h.Host)
				testkit.Must(t, err)
				var faults []string
				for _, report := range result.Reports {
					for _, found := range report.Findings {
						if found.Level == finding.Fault && !found.Repairable {
							faults = append(faults, found.Code)
						}
					}
				}
				if !slices.Equal(faults, strings.Fields(c.fault)) {
					t.Errorf("the faults are %q", faults)
				}
				if strings.Contains(read(h, settings), " relay read ") != c.rulesStay {
					t.Errorf("the settings are %s", read(h, settings))
				}
			}
		})
	}
}

func TestAnUpgradeConnectsItOnlyWhenAsked(t *testing.T) {
	h := tooltest.NewHome(t)
	h.Write(settings, "{}")
	found := testkit.Snapshot(t, filepath.Join(h.Dir, ".qwen"))
	h.Run(core.Job{Operation: core.Setup, Request: core.Request{Tools: []string{"pi"}}})
	h.Run(core.Job{Operation: core.Setup})
	found.Check(t, filepath.Join(h.Dir, ".qwen"))
}

func prepared(t *testing.T, h *tooltest.Home) *proof.Trial {
	stored, err := record.Load(host.FolderOf(h.Host))
	testkit.Must(t, err)
	prover := qwen.New().Prover(tool.EnvOf(h.Host, host.FolderOf(h.Host), stored, qwen.ID))
	moved := prover.Installed
	moved.Socket = "/scratch/stand-in.sock"
	trial := &proof.Trial{Scratch: proof.Scratch{Host: h.Host, Installed: prover.Installed, Moved: moved}, Folder: prover.Folders[0], Files: map[string][]byte{}}
	testkit.Must(t, prover.Prepare(trial))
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
		"a rule about the socket's name": {write(settings, `{"permissions": {"ask": ["Bash(*relay.sock*)"]}}`), settings},
		"rules that need no moving":      {write(settings, `{"permissions": {"ask": ["Bash(* relay *)", "Bash(git:*)", "Read(*relay.sock*)"]}}`), ""},
		"our manifest less one hook":     {replace(manifest, "PermissionRequest", "Never"), manifest},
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
