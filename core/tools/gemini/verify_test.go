package gemini

import (
	"path/filepath"
	"testing"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/verify"
)

// prepared returns the trial of a setup that has one more file, by its path under root.
func prepared(t *testing.T, name, text string) (trial *verify.Trial, root string) {
	root = t.TempDir()
	h := host.Host{WorkDir: filepath.Join(root, "api"), ManagedDir: filepath.Join(root, "managed")}
	trial = &verify.Trial{Scratch: verify.Scratch{Root: "/scratch", Host: h, Installed: atHome}, Folder: filepath.Join(root, "own")}
	for _, file := range files {
		testkit.Write(t, filepath.Join(trial.Folder, file.Name), string(file.Text(atHome)))
	}
	testkit.Write(t, filepath.Join(root, name), text)
	testkit.Must(t, prepare(trial))
	return trial, root
}

func TestWhatTheTrialLeavesOutIsALimit(t *testing.T) {
	for _, c := range []struct {
		name, text string
		isLimit    bool
	}{
		{"own/settings.json", "{} // mine", false},
		{"own/settings.json", `{"tools": }`, true},
		{"managed/gemini-cli/settings.json", `{"tools": {"sandbox": true}}`, true},
		{"managed/gemini-cli/system-defaults.json", `{"tools": {"sandbox": true}}`, true},
		{"own/extensions/other/hooks/hooks.json", `{"hooks": {"BeforeTool": [{}]}}`, true},
		{"own/extensions/other/hooks/hooks.json", `{"hooks": {"AfterAgent": [{}]}}`, false},
		{"own/extensions/other/policies/strict.toml", "", true},
	} {
		trial, root := prepared(t, c.name, c.text)
		named := len(trial.Limits) == 1 && trial.Limits[0].Path == filepath.Join(root, c.name)
		if named != c.isLimit || !named && len(trial.Limits) > 0 {
			t.Errorf("%s with %s gives %v", c.name, c.text, trial.Limits)
		}
	}
}

func TestSettingsThatCannotBeOpenedAreALimit(t *testing.T) {
	trial, root := prepared(t, "own/settings.json/a-file", "") // a folder has the file's name
	if len(trial.Limits) != 1 || trial.Limits[0].Path != filepath.Join(root, "own/settings.json") {
		t.Errorf("the limits are %v", trial.Limits)
	}
}

func TestHooksOrAShellThatAreOffAnywhereAreAFault(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"api/.gemini/settings.json", `{"hooksConfig": {"enabled": true, "disabled": ["other"]}}`, ""},
		{"api/.gemini/settings.json", `{"hooksConfig": {"disabled": ["agent-relay"]}}`, "hooks-disabled"},
		{"managed/gemini-cli/settings.json", `{"hooksConfig": {"enabled": false}}`, "hooks-disabled"},
		{"own/settings.json", `{"hooksConfig": {"enabled": true}, "hooksConfig": {"enabled": false}}`, "hooks-disabled"},
		{"own/settings.json", `{"hooksConfig": {"enabled": false}, "hooksConfig": {}}`, ""},
		{"api/.gemini/settings.json", `{"general": {"defaultApprovalMode": "plan"}}`, "commands-denied"},
		{"own/settings.json", `{"general": {"defaultApprovalMode": "plan", "plan": {"enabled": false}}}`, ""},
	} {
		trial, _ := prepared(t, c.name, c.text)
		var got string
		for _, fault := range checkFolder(trial.Host, atHome, trial.Folder) {
			got += fault.Code
		}
		if got != c.want {
			t.Errorf("%s with %s gives %q, want %q", c.name, c.text, got, c.want)
		}
	}
}
