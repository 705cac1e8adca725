package core_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

func TestCommandsAreSpelledForThisProgram(t *testing.T) {
	const (
		built = "tmp/go-build123/b001/exe/relay"
		inNpm = "node_modules/agent-relay-setup-linux-x64/relay"
		probe = ".agent-relay-setup/bin/agent-relay-probe"
	)
	cached := "cache/ab/" + strings.Repeat("ab", 32) + "-d/relay"
	for name, c := range map[string]struct {
		running string
		others  map[string]string // their content; this program's is "ours"
		want    string
	}{
		"on the PATH":               {"bin/relay", nil, "relay"},
		"a copy on the PATH":        {"src/relay", map[string]string{"bin/relay": "ours"}, "relay"},
		"off the PATH":              {"my tools/relay", nil, "~/'my tools/relay'"},
		"behind another relay":      {"src/relay", map[string]string{"bin/relay": "theirs"}, "~/src/relay"},
		"go run, once set up":       {built, map[string]string{probe: "ours"}, "~/" + probe},
		"go run, of a newer build":  {built, map[string]string{probe: "older", "cmd/relay/main.go": ""}, "go run ./cmd/relay"},
		"installed with npm":        {inNpm, map[string]string{"bin/relay": "exec agent-relay-setup/relay"}, "relay"},
		"npm, behind another relay": {inNpm, map[string]string{"bin/relay": "theirs"}, "~/" + inNpm},
		"npx, once set up":          {inNpm, map[string]string{".bin/relay": "exec agent-relay-setup/relay", probe: "ours"}, "~/" + probe},
		"go run, from its cache":    {cached, nil, "go run agentrelay.invalid/relay/cmd/relay"},
	} {
		home := t.TempDir()
		put := func(path, content string) {
			testkit.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(home, path)), 0o755))
			testkit.Must(t, os.WriteFile(filepath.Join(home, path), []byte(content), 0o755))
		}
		put(c.running, "ours")
		for path, content := range c.others {
			put(path, content)
		}
		h := host.Host{Env: []string{"HOME=" + home, "PATH=" + home + "/.bin:" + home + "/bin"}, WorkDir: home, Executable: filepath.Join(home, c.running)}
		if got, want := core.AsTyped(h, "The relay is down. Run `relay status`."), "The relay is down. Run `"+c.want+" status`."; got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
