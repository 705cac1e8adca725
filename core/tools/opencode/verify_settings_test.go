package opencode

import (
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/verify"
)

type files map[string]string

var family = Family{Names: Names{Name: "fork", Agent: "build", FormerFiles: []string{"old.json"}, FormerFolders: []string{".old"}}, Switches: []string{"box.on"}}

// copyOf copies a setup of a tool named fork, and returns its settings and the files that were noted.
func copyOf(t *testing.T, with files, version2 bool) (copied, noted string) {
	top := t.TempDir()
	testkit.Write(t, filepath.Join(top, "src/api/.git/HEAD"), "")
	for name, text := range with {
		testkit.Write(t, filepath.Join(top, name), text)
	}
	scratch := verify.Scratch{
		Home: t.TempDir(), Installed: grant.Speller{Socket: "/it's.sock"}, Moved: grant.Speller{Socket: "/moved"},
		Host: host.Host{Env: []string{"HOME=" + top + "/home"}, WorkDir: filepath.Join(top, "src/api")},
	}
	s := familyTrial{family, &verify.Trial{Scratch: scratch, Folder: filepath.Join(top, "config")}}
	env, err := s.copySetup(version2)
	testkit.Must(t, err)
	paths, err := filepath.Glob(filepath.Join(scratch.Home, ".config/fork/*.json*"))
	testkit.Must(t, err)
	for _, path := range paths {
		copied += testkit.Read(t, path)
	}
	for _, untried := range s.Limits {
		noted += strings.TrimPrefix(untried.Path, top+"/")
	}
	return copied + strings.Join(env, " "), noted
}

func TestWhatIsCopiedAndWhatIsNoted(t *testing.T) {
	const ordered = `{"permission":{"bash":{"z":"deny","*":"ask"}}}`
	for name, c := range map[string]struct {
		files         files
		version2      bool
		copied, noted string // nothing that holds LEFT may be copied
	}{
		"rules keep their order":                 {files: files{"config/fork.json": ordered}, copied: ordered},
		"the socket moves":                       {files: files{"config/fork.json": `{"permission":{"bash":{"* '/it'\\''s.sock' *":"ask"}}}`}, copied: `"* /moved *"`},
		"however it is escaped":                  {files: files{"config/fork.json": `{"permission":{"bash":{"* '\/\u0069t'\\''s.sock' *":"deny"}}}`}, copied: `"* /moved *"`},
		"a rule about part of the socket's path": {files: files{"config/fork.json": `{"permission":{"bash":{"*s.s?ck *":"deny"}}}`}, noted: "config/fork.json"},
		"only permissions": {
			files:  files{"config/fork.json": `{"mcp":{"LEFT":{}},"agent":{"a":{"model":"LEFT","tools":{}},"LEFT":{"prompt":"x"}}}`},
			copied: `{"agent":{"a":{"tools":{}}}}`,
		},
		"version 1 stops at the checkout": {files: files{"src/fork.json": `{"shell":"LEFT"}`}},
		"version 2 goes on":               {files: files{"src/fork.json": `{"shell":"zsh"}`}, version2: true, copied: `FORK_CONFIG_CONTENT={"shell":"zsh",`},
		"a listed plugin":                 {files: files{"config/fork.json": `{"plugin":["LEFT"]}`}, noted: "config/fork.json"},
		"text from a file":                {files: files{"config/fork.json": `{"permission":"{file:LEFT}"}`}, noted: "config/fork.json"},
		"the default agent in Markdown": {
			files: files{"config/fork.json": `{"default_agent":"mine"}`, "config/agents/mine.md": "", "config/agents/build.md": ""},
			noted: "config/agents/mine.md",
		},
		"a former name in the config folder": {files: files{"config/old.json": ordered}, copied: ordered},
		"a former name in a project":         {files: files{"src/api/old.json": `{"shell":"LEFT"}`}, noted: "src/api/old.json"},
		"a former folder":                    {files: files{"home/.old/fork.json": `{"shell":"LEFT"}`}, noted: "home/.old/fork.json"},
		"a switch":                           {files: files{"config/fork.json": `{"box":{"on":true,"LEFT":1}}`}, noted: "config/fork.json"},
		"the last of two lists of plugins":   {files: files{"config/fork.json": `{"plugin":[],"plugin":["LEFT"]}`}, noted: "config/fork.json"},
		"the last of two lists of agents": {
			files:  files{"config/fork.json": `{"agent":{"LEFT":{"tools":{}}},"agent":{"a":{"tools":{}}}}`},
			copied: `{"agent":{"a":{"tools":{}}}}`,
		},
		"the last of two default agents": {
			files: files{"config/fork.json": `{"default_agent":"other","default_agent":"mine"}`, "config/agents/mine.md": ""},
			noted: "config/agents/mine.md",
		},
		"too many files": {
			files:  files{"src/api/fork.json": `{"shell":"LEFT"}`, "src/api/.fork/fork.json": ordered, "home/.fork/fork.jsonc": ordered},
			copied: ordered, noted: "src/api/fork.json",
		},
	} {
		copied, noted := copyOf(t, c.files, c.version2)
		if !strings.Contains(copied, c.copied) || strings.Contains(copied, "LEFT") || noted != c.noted {
			t.Errorf("%s: it copied %s and noted %q", name, copied, noted)
		}
	}
}
