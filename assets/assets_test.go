package assets

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPluginHoldsItsConfigurationAsData(t *testing.T) {
	before, after, _ := strings.Cut(bundle("agent-relay.js"), placeholder)
	for _, want := range []PluginConfig{
		{Probe: "/bin/probe", Socket: "/run/relay.sock", AllowPatterns: []string{}},
		{Probe: "/o'neil/\"; run(); \"", Socket: "/a\nb\u2028${c}`\\", AllowPatterns: []string{placeholder, "'/send?*"}},
	} {
		literal := strings.TrimSuffix(strings.TrimPrefix(string(Plugin(want)), before), after)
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
	text := string(Plugin(PluginConfig{}))
	if !strings.HasPrefix(text, PluginHeader+"\n") {
		t.Error("the first line is not PluginHeader")
	}
	if strings.Contains(text, "AGENT_RELAY_OPENCODE_PLUGIN=") {
		t.Error("it would be taken for Agent Relay's own plugin")
	}
	if !strings.Contains(text, `"allow": []`) {
		t.Error("without patterns, allow is not an empty list")
	}
}
