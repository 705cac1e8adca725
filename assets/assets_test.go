package assets

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPluginHoldsItsConfigurationAsData(t *testing.T) {
	before, after, _ := strings.Cut(bundle("opencode-plugin.js"), placeholder)
	for _, want := range []PluginConfig{
		{Probe: "/bin/probe", Socket: "/run/relay.sock", AllowPatterns: []string{}},
		{Probe: "/o'neil/\"; run(); \"", Socket: "/a\nb\u2028${c}`\\", AllowPatterns: []string{placeholder, "'/send?*"}},
	} {
		literal := strings.TrimSuffix(strings.TrimPrefix(string(OpenCodePlugin(want)), before), after)
		var got PluginConfig
		if err := json.Unmarshal([]byte(literal), &got); err != nil {
			t.Fatalf("%v in %s", err, literal)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestPluginIsRecognisable(t *testing.T) {
	text := string(OpenCodePlugin(PluginConfig{}))
	if strings.Contains(text, "AGENT_RELAY_OPENCODE_PLUGIN=") {
		t.Error("it would be taken for Agent Relay's own plugin")
	}
	if !strings.Contains(text, `"allow": []`) {
		t.Error("without patterns, allow is not an empty list")
	}
}

func TestInstalledFilesStandAlone(t *testing.T) {
	declared := regexp.MustCompile(`(?m)^(?:async function|function|class|const) (\w+)|^import \{ (.*) \}|^/\*\* @typedef .* (\w+) \*/$`)
	for header, render := range map[string]func(PluginConfig) []byte{OpenCodeHeader: OpenCodePlugin, KiloHeader: KiloPlugin, PiHeader: PiExtension, OmpHeader: OmpExtension, CopilotHeader: CopilotExtension} {
		text := string(render(PluginConfig{}))
		if !strings.HasPrefix(text, header+"\n") {
			t.Errorf("the first line is not %q", header)
		}
		if strings.Count(text, "\nexport ") > 1 || strings.Contains(text, `from ".`) || strings.Contains(text, placeholder) {
			t.Errorf("%s\nhas a second export, a local import or no configuration", header)
		}
		seen := map[string]bool{}
		for _, match := range declared.FindAllStringSubmatch(text, -1) {
			for name := range strings.SplitSeq(strings.Join(match[1:], ""), ", ") {
				if seen[name] {
					t.Errorf("%s\ndeclares %s twice", header, name)
				}
				seen[name] = true
			}
		}
	}
}
