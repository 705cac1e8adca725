package codex

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

type files map[string]string

const (
	ours        = "home/" + RulesFileName
	forbid      = `prefix_rule(["/bin/probe", "relay"], "forbidden")`
	trusted     = "[projects.\"ROOT/repo\"]\ntrust_level = \"trusted\"\n"
	denying     = "[permissions.base.filesystem.\":workspace_roots\"]\n\"**/*.env\" = \"deny\"\n[permissions.mine]\nextends = \"base\"\n"
	proxied     = "features.network_proxy = true\n" + useMine + "[permissions.mine.network]\nenabled = true\n"
	linked      = "gitdir: ROOT/main/.git/worktrees/repo\n"
	trustedMain = "projects.\"ROOT/main\".trust_level = \"trusted\"\n"
	noSandbox   = "sandbox_mode = \"danger-full-access\"\n"
	ignoring    = `auto_review.ignore_rules = ["gpt-5.5"]`
	useMine     = "default_permissions = \"mine\"\n"
)

// newSetup makes a connected folder, with a working folder inside a repository.
func newSetup(t *testing.T, with files) (setup checker, root string) {
	root = testkit.ShortTempDir(t)
	setup = checker{
		Host:    host.Host{WorkDir: filepath.Join(root, "repo/src"), ManagedDir: filepath.Join(root, "etc")},
		Speller: grant.Speller{Probe: "/bin/probe", Socket: "/run/it's here.sock"},
		Folder:  filepath.Join(root, "home"),
	}
	testkit.Write(t, filepath.Join(root, ours), string(RulesText(setup.Speller)))
	testkit.Write(t, filepath.Join(root, "repo/.git"), "")
	for name, text := range with {
		testkit.Write(t, filepath.Join(root, name), strings.ReplaceAll(text, "ROOT", root))
	}
	return setup, root
}

func summary(t *testing.T, setup checker, root string) string {
	var found []string
	for _, f := range setup.findings() {
		found = append(found, string(f.Level)+" "+f.Code+" "+strings.TrimPrefix(f.Path, root+"/"))
		if f.Hint == "" || strings.Contains(f.Cause, "s3cret") {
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
		"a ban by base name":      {files{"home/rules/a.rules": `prefix_rule(["probe", "relay", ["x", "send"]], "forbidden")`}, "fault rule-overruled home/rules/a.rules"},
		"a ban on another verb":   {files{"home/rules/a.rules": `prefix_rule(["probe", "relay", "x"], "forbidden")`}, ""},
		"a required lack of a shell": {
			files{"home/config.toml": "features.shell_tool = true", "etc/codex/requirements.toml": "features.shell_tool = false"}, "fault shell-off etc/codex/requirements.toml",
		},
		"no code mode, with a chosen model": {files{"home/config.toml": "model = \"gpt-5.5\"\nfeatures.code_mode_host = false"}, "warning shell-off home/config.toml"},
		"another kind of file":              {files{"home/rules/a.rules.off": forbid}, ""},
		"a syntax error":                    {files{"home/rules/a.rules": "prefix_rule([s3cret"}, "fault rules-invalid home/rules/a.rules"},
		"a computed rule":                   {files{"home/rules/a.rules": "prefix_rule(s3cret)"}, "warning rules-computed home/rules/a.rules"},
		"our file, emptied":                 {files{ours: ""}, "fault rules-incomplete " + ours},
		"an untrusted project":              {files{"repo/.codex/rules/a.rules": forbid}, ""},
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
		"a proxy":                  {files{"home/config.toml": proxied + `unix_sockets = {"/run/other" = "allow", "/run" = "deny"}`}, ""},
		"a proxy for every socket": {files{"home/config.toml": proxied + "dangerously_allow_all_unix_sockets = true"}, "warning sandbox-open home/config.toml"},
		"a proxy for our socket":   {files{"home/config.toml": proxied + `unix_sockets."/run/it's here.sock" = "allow"`}, "warning sandbox-open home/config.toml"},
		"a proxy that is itself open": {
			files{"home/config.toml": "sandbox_workspace_write.network_access = true\nfeatures.network_proxy = {enabled = true, dangerously_allow_all_unix_sockets = true}"},
			"warning sandbox-open home/config.toml",
		},
		"a proxy that is required to be open": {
			files{"home/config.toml": proxied, "etc/codex/requirements.toml": "experimental_network.dangerously_allow_all_unix_sockets = true"},
			"warning sandbox-open etc/codex/requirements.toml",
		},
		"a proxy that the project turns off": {
			files{"home/config.toml": proxied + trusted, "repo/.codex/config.toml": "features.network_proxy = false"}, "warning sandbox-open home/config.toml",
		},
		"a security model": {files{"home/config.toml": `model = "openai/gpt-daybreak-red-latest"`}, "fault model-ignores-rules home/config.toml"},
		"a listed model": {
			files{"home/config.toml": `model = "gpt-5.5"`, "etc/codex/requirements.toml": ignoring}, "fault model-ignores-rules etc/codex/requirements.toml",
		},
		"an unlisted model":   {files{"home/config.toml": `model = "gpt-6-sol"`, "etc/codex/requirements.toml": ignoring}, ""},
		"a list and no model": {files{"etc/codex/requirements.toml": ignoring}, "warning model-ignores-rules etc/codex/requirements.toml"},
		"a managed opening": {
			files{"home/config.toml": `sandbox_mode = "read-only"`, "etc/codex/managed_config.toml": noSandbox}, "warning sandbox-open etc/codex/managed_config.toml",
		},
		"a managed sandbox over the project's": {
			files{"home/config.toml": trusted, "repo/.codex/config.toml": noSandbox, "etc/codex/managed_config.toml": `sandbox_mode = "read-only"`}, "",
		},
		"a byte-order mark":          {files{"home/config.toml": "\ufeff" + noSandbox}, "warning sandbox-open home/config.toml"},
		"UTF-16":                     {files{"home/config.toml": "\xff\xfe#\x00"}, "fault config-invalid home/config.toml"},
		"a byte-order mark in rules": {files{"home/rules/a.rules": "\ufeff" + forbid}, "fault rules-invalid home/rules/a.rules"},
		"a worktree of a trusted repository": {
			files{"repo/.git": linked, "home/config.toml": trustedMain, "repo/.codex/rules/a.rules": forbid}, "fault forbidden-rule repo/.codex/rules/a.rules",
		},
		"the main checkout's own settings": {files{"repo/.git": linked, "home/config.toml": trustedMain, "main/.codex/rules/a.rules": forbid}, ""},
		"a worktree that is itself distrusted": {
			files{"repo/.git": linked, "home/config.toml": trustedMain + `projects."ROOT/repo".trust_level = "untrusted"`, "repo/.codex/rules/a.rules": forbid}, "",
		},
		"no root markers":      {files{"home/config.toml": "project_root_markers = []\n" + trusted, "repo/.codex/rules/a.rules": forbid}, ""},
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
