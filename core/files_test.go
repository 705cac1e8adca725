package core

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/claude"
	"agentrelay.invalid/relay/core/tools/tool"
)

func utf16(t *testing.T, order unicode.Endianness, bom unicode.BOMPolicy, text string) string {
	encoded, err := unicode.UTF16(order, bom).NewEncoder().String(text)
	testkit.Must(t, err)
	return encoded
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const text = "{\n  \"language\": \"Zoë\"\n}\n"
	for name, content := range map[string]string{
		"empty":            "",
		"blank":            " \r\n",
		"only a mark":      "\ufeff",
		"UTF-8 with mark":  "\ufeff" + text,
		"UTF-16 LE":        utf16(t, unicode.LittleEndian, unicode.UseBOM, text),
		"UTF-16 BE":        utf16(t, unicode.BigEndian, unicode.UseBOM, text),
		"Latin-1":          strings.Replace(text, "ë", "\xeb", 1),
		"old Mac line end": strings.ReplaceAll(text, "\n", "\r"),
		"deep, but legal":  `{"a":` + strings.Repeat("[", 9000) + strings.Repeat("]", 9000) + "}",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.write(settingsFile, content)
			found := w.snapshot()
			wantContains(t, w.run(install).Changes[0].Diff(), "claude-session-hook")
			if installed := w.read(settingsFile); !testkit.OnlyInserts(content, installed) {
				t.Errorf("setup did more than insert: %q", installed)
			}
			if !w.status().Healthy || len(w.plan(install).Changes) > 0 {
				t.Errorf("not settled: %+v", w.status())
			}
			w.run(uninstall)
			found.Check(t, w.home)
		})
	}
}

func TestAnEditedFileKeepsItsEncoding(t *testing.T) {
	for name, encode := range map[string]func(string) string{
		"UTF-8 with mark": func(text string) string { return "\ufeff" + text },
		"UTF-16 LE":       func(text string) string { return utf16(t, unicode.LittleEndian, unicode.UseBOM, text) },
		"UTF-16 BE":       func(text string) string { return utf16(t, unicode.BigEndian, unicode.UseBOM, text) },
	} {
		const original = "{\r\n  \"language\": \"Zoë 🙂\"\r\n}\r\n"
		w := newWorld(t)
		w.write(settingsFile, encode(original))
		w.run(install)
		mark := encode("")
		withoutMark := func(text string) string { return strings.TrimPrefix(encode(text), mark) }
		w.write(settingsFile, strings.Replace(w.read(settingsFile), withoutMark("Zoë"), withoutMark("Åsa"), 1))
		w.run(uninstall)
		if got := w.read(settingsFile); got != encode(strings.Replace(original, "Zoë", "Åsa", 1)) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestEmptyContainersKeepTheirSpellingBesideAnEdit(t *testing.T) {
	const original = `{"model": "opus", "hooks": { }, "permissions": {"allow": [  ]}}`
	w := newWorld(t)
	w.write(settingsFile, original)
	w.run(install)
	w.write(settingsFile, strings.Replace(w.read(settingsFile), "opus", "mine", 1))
	w.run(uninstall)
	if got := w.read(settingsFile); got != strings.Replace(original, "opus", "mine", 1) {
		t.Errorf("got %s", got)
	}
}

func TestHostileFilesAreRefused(t *testing.T) {
	content := func(text string) func(*world) { return func(w *world) { w.write(settingsFile, text) } }
	padded := func(size int) string { return `{"a":"` + strings.Repeat("x", size-8) + `"}` }
	for want, prepare := range map[string]func(*world){
		"too large: over 2 MiB":                   content(padded(claude.MaxSettingsSize + 1)),
		"over 2 MiB with the new entries":         content(padded(claude.MaxSettingsSize - 10)),
		"10,000 levels":                           content(`{"a":` + strings.Repeat("[", 1<<20)),
		"without a byte-order mark":               content(utf16(t, unicode.LittleEndian, unicode.IgnoreBOM, "{}")),
		`line 2: not strict JSON: unexpected '“'`: content("{\n“model”: 1}"),
		"not a regular file":                      func(w *world) { testkit.Must(t, syscall.Mkfifo(w.path(settingsFile), 0o600)) },
		"a loop":                                  func(w *world) { testkit.Must(t, os.Symlink("settings.json", w.path(settingsFile))) },
		"settings.json: too large": func(w *world) {
			w.write(settingsFile, "")
			testkit.Must(t, os.Truncate(w.path(settingsFile), 1<<40)) // sparse: reading it would never end
		},
	} {
		t.Run(want, func(t *testing.T) {
			w := newWorld(t)
			w.write(".claude/history.jsonl", "")
			prepare(w)
			p := w.plan(install)
			if p.OK() || len(p.steps)+len(p.cleanup) > 0 {
				t.Fatalf("planned %+v", p.Changes)
			}
			wantContains(t, p.Reports[0].Error.Error(), want)
		})
	}
}

func TestAccountInALargeOrOddFile(t *testing.T) {
	w := newWorld(t)
	w.write(".claude/history.jsonl", "")
	details := func() string {
		choices, err := w.survey().Choices()
		testkit.Must(t, err)
		return strings.Join(choices.Targets[0].Details, ",")
	}
	const head = `{"note":"\"oauthAccount\":{\"emailAddress\":\"quoted@example.com\"}`
	for _, padding := range []int{0, 128<<10 - len(head) - 8, 144<<10 - len(head) - 30, 40 << 20} {
		w.write(".claude.json", head+strings.Repeat("x", padding)+`","oauthAccount":{"emailAddress":"me@example.com"}}`)
		if got := details(); got != "me@example.com" {
			t.Errorf("after %d bytes: %q", padding, got)
		}
	}
	testkit.Must(t, os.Remove(w.path(".claude.json")))
	testkit.Must(t, syscall.Mkfifo(w.path(".claude.json"), 0o600))
	if got := details(); got != "" {
		t.Errorf("from a FIFO: %q", got)
	}
}

func TestHomeBehindALink(t *testing.T) {
	w := newWorld(t)
	testkit.Must(t, os.Symlink("home", w.root+"/link"))
	w.setenv("HOME", w.root+"/link")
	w.setenv("CLAUDE_CONFIG_DIR", w.root+"/link/.config/claude")
	found := w.snapshot()
	for _, j := range []job{setup(tool.Request{Tools: tools.IDs()}), uninstall} {
		result, err := w.plan(j).Apply(t.Context(), nil)
		testkit.Must(t, err)
		if len(result.Reports[0].Notes) > 0 || !result.OK() {
			t.Errorf("got %+v", result.Reports[0])
		}
	}
	found.Check(t, w.home)
}

func TestSudoInAnotherUsersHome(t *testing.T) {
	w := newWorld(t)
	w.setenv("SUDO_USER", "someone")
	w.survey() // in one's own home it is fine
	w.host.UID++
	if _, err := Detect(w.host, tool.Request{}); err == nil || !strings.Contains(err.Error(), "sudo") {
		t.Errorf("got %v", err)
	}
}

func TestALongHomeGetsAShortSocket(t *testing.T) {
	w := newWorld(t)
	w.write(settingsFile, "{}")
	w.setenv("AGENT_RELAY_HOME", w.path(strings.Repeat("long", 30)))
	socket := w.run(install).Grant.Socket
	folder := strings.TrimSuffix(socket, "/relay.sock")
	if info, err := os.Stat(folder); err != nil || info.Mode().Perm() != 0o700 || len(socket) >= 104 {
		t.Errorf("%s: %v %v", socket, info, err)
	}
	w.run(uninstall)
	if _, err := os.Stat(folder); err == nil {
		t.Errorf("%s is left", folder)
	}
}

func TestOutdatedPluginIsReplaced(t *testing.T) {
	w := newWorld(t)
	w.write(".config/opencode/opencode.json", "{}")
	found := w.snapshot()
	w.run(install)
	w.setenv("AGENT_RELAY_INSTALL_DIR", w.path("elsewhere"))
	if got := w.status().Reports[0].Findings; len(got) != 1 || got[0].Code != "plugin-outdated" {
		t.Errorf("got %+v", got)
	}
	w.run(install)
	if !w.status().Healthy {
		t.Errorf("got %+v", w.status())
	}
	w.run(uninstall)
	found.Check(t, w.home)
}

func TestARefusedOpenCodeSavesNoOriginal(t *testing.T) {
	const plugin = ".config/opencode/plugins/agent-relay.js"
	w := newWorld(t)
	w.write(settingsFile, "{}")
	w.run(install)
	w.write(plugin, "// a stranger's")
	w.write(plugin+".relay-desktop-backup", "// so that it cannot be set aside")
	w.write(plugin+".off", "the marker")
	p := w.plan(setup(tool.Request{Tools: []string{"opencode"}}))
	if p.OK() {
		t.Fatalf("OpenCode is not refused: %+v", p.Reports)
	}
	for _, change := range p.Changes {
		if strings.Contains(change.Path, "originals") {
			t.Errorf("%s %s", change.Action, change.Path)
		}
	}
}
