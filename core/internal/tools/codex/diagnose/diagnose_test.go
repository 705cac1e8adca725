package diagnose_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/internal/host"
	"agentrelay.invalid/relay/core/internal/spell"
	"agentrelay.invalid/relay/core/internal/testkit"
	"agentrelay.invalid/relay/core/internal/tools/codex/diagnose"
	"agentrelay.invalid/relay/core/internal/tools/codex/rules"
)

type files map[string]string

const (
	ours    = "home/" + rules.FileName
	forbid  = `prefix_rule(["/bin/probe", "relay"], "forbidden")`
	trusted = "[projects.\"ROOT/repo\"]\ntrust_level = \"trusted\"\n"
	denying = "[permissions.base.filesystem.\":workspace_roots\"]\n\"**/*.env\" = \"deny\"\n[permissions.mine]\nextends = \"base\"\n"
	useMine = "default_permissions = \"mine\"\n"
)

// newSetup makes a connected folder, with a working folder inside a repository.
func newSetup(t *testing.T, with files) (setup diagnose.Setup, root string) {
	root = testkit.ShortTempDir(t)
	setup = diagnose.Setup{
		Host:    host.Host{WorkDir: filepath.Join(root, "repo/src"), ManagedDir: filepath.Join(root, "etc")},
		Speller: spell.Speller{Probe: "/bin/probe", Socket: "/run/it's here.sock"},
		Folder:  filepath.Join(root, "home"),
	}
	testkit.Write(t, filepath.Join(root, ours), string(rules.Text(setup.Speller)))
	testkit.Write(t, filepath.Join(root, "repo/.git"), "")
	for name, text := range with {
		testkit.Write(t, filepath.Join(root, name), strings.ReplaceAll(text, "ROOT", root))
	}
	return setup, root
}

func summary(t *testing.T, setup diagnose.Setup, root string) string {
	var found []string
	for _, f := range setup.Findings() {
		found = append(found, string(f.Level)+" "+f.Code+" "+strings.TrimPrefix(f.Path, root+"/"))
		if f.Fix == "" || strings.Contains(f.Cause, "s3cret") {
			t.Errorf("the finding is %+v", f)
		}
	}
	return strings.Join(found, "; ")
}

func TestFindings(t *testing.T) {
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"nothing of the person's": {},
		"a forbidden rule":        {files{"home/rules/a.rules": forbid}, "fault forbidden-rule home/rules/a.rules"},
		"a prompt rule":           {files{"home/rules/a.rules": `prefix_rule(["/bin/probe"], "prompt")`}, "fault prompt-rule home/rules/a.rules"},
		"a broad rule":            {files{"home/rules/a.rules": `prefix_rule(["probe"])`}, "warning broad-allow home/rules/a.rules"},
		"another kind of file":    {files{"home/rules/a.rules.off": forbid}, ""},
		"a syntax error":          {files{"home/rules/a.rules": "prefix_rule([s3cret"}, "fault rules-invalid home/rules/a.rules"},
		"a computed rule":         {files{"home/rules/a.rules": "prefix_rule(s3cret)"}, "warning rules-computed home/rules/a.rules"},
		"our file, emptied":       {files{ours: ""}, "fault rules-incomplete " + ours},
		"an untrusted project":    {files{"repo/.codex/rules/a.rules": forbid}, ""},
		"a trusted project": {
			files{"repo/.codex/rules/a.rules": forbid, "home/config.toml": trusted}, "fault forbidden-rule repo/.codex/rules/a.rules",
		},
		"a system rule": {files{"etc/codex/rules/a.rules": forbid}, "fault forbidden-rule etc/codex/rules/a.rules"},
		"a required rule": {
			files{"etc/codex/requirements.toml": `rules.prefix_rules = [{pattern = [{any_of = ["/bin/probe"]}, {token = "relay"}], decision = "prompt"}]`},
			"fault prompt-rule etc/codex/requirements.toml",
		},
		"a required denial": {
			files{"etc/codex/requirements.toml": `permissions.filesystem.deny_read = ["/srv"]`}, "fault reading-denied etc/codex/requirements.toml",
		},
		"an inherited denial":   {files{"home/config.toml": useMine + denying}, "fault reading-denied home/config.toml"},
		"an unused profile":     {files{"home/config.toml": denying}, ""},
		"profiles in a loop":    {files{"home/config.toml": useMine + `permissions.mine.extends = "mine"`}, ""},
		"a denial with network": {files{"home/config.toml": useMine + denying + "network.enabled = true"}, "warning sandbox-open home/config.toml"},
		"a denial with a proxy": {
			files{"home/config.toml": "features.network_proxy = true\n" + useMine + denying + "network.enabled = true"},
			"fault reading-denied home/config.toml",
		},
		"a project that picks the profile": {
			files{"home/config.toml": trusted + denying, "repo/src/.codex/config.toml": useMine}, "fault reading-denied home/config.toml",
		},
		"no sandbox":           {files{"home/config.toml": `sandbox_mode = "danger-full-access"`}, "warning sandbox-open home/config.toml"},
		"network for no mode":  {files{"home/config.toml": "sandbox_mode = \"read-only\"\nsandbox_workspace_write.network_access = true"}, ""},
		"no daemon":            {files{"home/config.toml": "features.daemon_auto_start = false"}, "fault daemon-off home/config.toml"},
		"no shell":             {files{"home/config.toml": "features.shell_tool = false"}, "fault shell-off home/config.toml"},
		"a broken config.toml": {files{"home/config.toml": "key = s3cret"}, "fault config-invalid home/config.toml"},
		"a folder in its way":  {files{"home/config.toml/a": ""}, "warning settings-unreadable home/config.toml"},
	} {
		t.Run(name, func(t *testing.T) {
			setup, root := newSetup(t, c.files)
			if got := summary(t, setup, root); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestCodexIgnoresLinkedRules(t *testing.T) {
	setup, root := newSetup(t, files{"elsewhere": forbid})
	testkit.Must(t, os.Remove(filepath.Join(root, ours)))
	testkit.Must(t, os.Symlink(filepath.Join(root, "elsewhere"), filepath.Join(root, ours)))
	if got, want := summary(t, setup, root), "fault rules-linked "+ours; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyAProbePathThatNeedsQuotesIsAFault(t *testing.T) {
	setup, root := newSetup(t, nil)
	setup.Writing = true
	for probe, isFault := range map[string]bool{"/a b/p": true, "/o'neil/p": true, "/a~/p": true, "/\xff/p": true, "/jörg@a+b/日本/p": false} {
		setup.Speller.Probe = probe
		if got := summary(t, setup, root); strings.HasPrefix(got, "fault probe-path-quoted") != isFault {
			t.Errorf("%q: got %q", probe, got)
		}
	}
}
