package kit

import (
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/files/jsonfile"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

func (t Tool) settingsFile(env tool.Env, choices record.Choices) jsonfile.File {
	slots := t.Settings(env.Speller(choices))
	return jsonfile.File{
		Env: env, Tool: t.Info(), Stored: t.load(env.State).Settings, Slots: slots, Dialect: t.Dialect,
		Review: func(path string, text []byte) (string, []problem.Finding) { return review(slots, path, text) },
	}
}

func (t Tool) updateSettings(part *record.Part, change func(jsonfile.State) jsonfile.State) {
	state := t.load(*part)
	state.Settings = change(state.Settings)
	*part = t.store(*part, state)
}

// review finds the settings that the person has given another value, which setup never changes.
func review(slots []jsonfile.Slot, path string, text []byte) (summary string, findings problem.Findings) {
	var nouns []string
	for _, slot := range slots {
		if len(slot.Want) == 0 {
			continue
		}
		nouns = append(nouns, slot.Noun)
		if slot.Kind == jsonfile.Setting && !slices.Equal(jsonfile.Texts(text, slot.Kind, slot.Path), slot.Want) {
			findings.Fault(slot.Code+"-overruled", path, "You have set "+slot.Path+" to another value, and relay needs "+slot.Value+".",
				"Delete that setting, then run `relay init --yes`.")
		}
	}
	return strings.Join(nouns, ", "), findings
}
