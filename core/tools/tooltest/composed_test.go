package tooltest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/files/jsonfile"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/kit"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/tools/tooltest"
)

// Lark is a made-up tool with a piece of every kind: two files of ours, rules and a setting.
func init() {
	file := func(name, noun string, onePerMachine bool) ownfile.File {
		text := func(s grant.Speller) []byte { return fmt.Appendf(nil, "# relay\nrun = %q\n", s.Written(s.Probe)) }
		return ownfile.File{Name: name, Noun: noun, Code: noun, Header: "# relay", Text: text, OnePerMachine: onePerMachine}
	}
	tools.All = append(tools.All, kit.Tool{
		About: tool.Info{
			ID: "lark", Title: "Lark", Program: "lark", Joins: "A Lark session joins when it starts.", Polls: true,
			Output: tool.Output{Bytes: 8000, Lines: 100},
		},
		Folder: func(h host.Host) string { return filepath.Join(h.Home(), ".lark") },
		Files:  []ownfile.File{file("extensions/relay/main.toml", "extension", false), file("policies/relay.toml", "policy", true)},
		Settings: func(s grant.Speller) []jsonfile.Slot {
			rules, _ := s.Rules()
			return []jsonfile.Slot{
				{Kind: jsonfile.Rule, Path: "permissions.allow", Want: []string{rules[0].Text}, Noun: "rule", Code: "rules"},
				{Kind: jsonfile.Setting, Path: "flags.EXTENSIONS", Value: "true", Want: []string{"true"}, Noun: "flag", Code: "flag"},
			}
		},
		Grant: func(tool.Env, record.Choices) tool.Grant { return tool.Grant{Runs: "Reading", Asks: "The rest"} },
	})
}

var setUpLark = core.Job{Operation: record.Setup, Request: tool.Request{Tools: []string{"lark"}}}

func larkHome(t *testing.T, settings string) *tooltest.Home {
	h := tooltest.NewHome(t)
	h.Write(".lark/settings.json", settings)
	return h
}

func TestAToolOfSeveralPiecesPassesTheContract(t *testing.T) {
	tooltest.Contract(t, tooltest.Subject{ID: "lark", Prepare: func(h *tooltest.Home) { h.Write(".lark/settings.json", "{\n\t\"flags\": { }\n}\n") }})
}

func TestRulesNeverStandWithoutOurFiles(t *testing.T) {
	h := larkHome(t, "{}")
	h.Write(".lark/policies/relay.toml", "mine")
	found := testkit.Snapshot(t, h.Dir)
	if result, err := setUpLark.Apply(t.Context(), h.Host); err != nil || result.OK() {
		t.Fatalf("a file in the way was not refused: %v", err)
	}
	found.Check(t, h.Dir)

	testkit.Must(t, os.Remove(filepath.Join(h.Dir, ".lark/policies/relay.toml")))
	h.Run(setUpLark)
	testkit.Must(t, os.Chmod(filepath.Join(h.Dir, ".lark/settings.json"), 0o444))
	found = testkit.Snapshot(t, filepath.Join(h.Dir, ".lark"))
	if result, err := (core.Job{Operation: record.Uninstall}).Apply(t.Context(), h.Host); err != nil || result.OK() {
		t.Fatalf("read-only settings were not refused: %v", err)
	}
	found.Check(t, filepath.Join(h.Dir, ".lark"))
}

func TestThePersonsOwnValueStaysAndIsAFault(t *testing.T) {
	h := larkHome(t, `{"flags": {"EXTENSIONS": false}}`)
	reports := h.Run(setUpLark).Reports
	overruled := func(r tool.Report) bool { return !r.OK() && r.Findings[0].Code == "flag-overruled" }
	if !slices.ContainsFunc(reports, overruled) || reports[0].Summary != "extension, policy" {
		t.Errorf("the reports are %+v", reports)
	}
	if settings := testkit.Read(t, filepath.Join(h.Dir, ".lark/settings.json")); !strings.Contains(settings, `"EXTENSIONS": false`) {
		t.Errorf("the settings are %s", settings)
	}
}
