package grant_test

import (
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/testkit"
)

const verb = "claude-session-hook"

func resemblesHook(command string) bool {
	_, ours := grant.ParseHook(command, "~")
	return ours
}

func TestEverySpellingIsRecognized(t *testing.T) {
	name := rapid.StringOfN(rapid.RuneFrom([]rune(`aé '"\$;~#`)), 1, 6, -1)
	testkit.Property(t, func(t *rapid.T) {
		home := "/home/" + name.Draw(t, "home")
		s := grant.Speller{
			Probe:  home + "/" + name.Draw(t, "probe"),
			Socket: rapid.SampledFrom([]string{home, "/tmp"}).Draw(t, "folder") + "/" + name.Draw(t, "socket"),
			Home:   rapid.SampledFrom([]string{home, ""}).Draw(t, "portable"),
			Plain:  rapid.Bool().Draw(t, "plain"),
		}
		for _, hook := range []string{s.BareHook(verb), s.QuietHook(verb), s.PermissionHook(verb)} {
			if got, ours := grant.ParseHook(hook, home); !ours || got.Probe != s.Probe || got.Home != s.Home {
				t.Fatalf("%s gives %+v", hook, got)
			}
			if resemblesHook(hook+"; x") || resemblesHook("x "+hook) {
				t.Fatalf("a longer command than %s passes for ours", hook)
			}
		}
		rules, err := s.Rules()
		testkit.Must(t, err)
		for i, rule := range rules {
			want := s
			want.Plain = s.Plain && i > 0
			if got, ours := grant.ParseRule(rule.Text, home); !ours || got != want {
				t.Fatalf("%s gives %+v", rule.Text, got)
			}
		}
	})
}

func TestOtherEntriesAreNotRecognized(t *testing.T) {
	for _, text := range []string{"", "'", "Bash(ls *)", "probe relay claude-session-hook", "'~/p' relay claude-session-hook", "Bash(/p relay *)"} {
		_, hook := grant.ParseHook(text, "/h")
		_, rule := grant.ParseRule(text, "/h")
		if hook || rule {
			t.Errorf("%q passes for ours", text)
		}
	}
}

func TestPortablePlainRules(t *testing.T) {
	s := grant.Speller{Probe: "/h (x)/p", Socket: "/h (x)/a b/s", Home: "/h (x)", Plain: true}
	rules, err := s.Rules()
	testkit.Must(t, err)
	var got []string
	for _, rule := range rules {
		got = append(got, rule.Text)
	}
	got = append(got, s.Send("hi", "address", "al@direct", "reply_to", "4"), s.Send("hi", "channel", "c", "thread_id", "1"))
	const want = `Bash(~/p relay read --socket ~/'a b/s' *)
Bash(~/p relay send --socket ~/'a b/s' *)
Bash(~/p relay connect-send --socket ~/'a b/s' *)
Bash(~/p relay fetch-attachment --socket ~/'a b/s' *)
Bash(~/p relay agents --socket ~/'a b/s')
Bash(~/p relay whoami --socket ~/'a b/s')
~/p relay send --socket ~/'a b/s' --to al --reply-to 4 --body 'hi'
~/p relay send --socket ~/'a b/s' --channel c --thread 1 --body 'hi'`
	if strings.Join(got, "\n") != want {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestHooksAreSilentWithoutTheProbe(t *testing.T) {
	home := t.TempDir()
	for _, s := range []grant.Speller{{Probe: home + "/it's gone"}, {Probe: home + "/gone", Home: home}, {Probe: home}} {
		for _, hook := range []string{s.QuietHook(verb), s.PermissionHook(verb)} {
			input := strings.NewReader(strings.Repeat("x", 1<<20))
			cmd := exec.Command("sh", "-c", hook)
			cmd.Env = []string{"HOME=" + home, "PATH=/usr/bin:/bin"}
			cmd.Stdin = input
			if output, err := cmd.CombinedOutput(); err != nil || len(output) > 0 || input.Len() > 0 {
				t.Errorf("%s: %v, printed %q and left %d bytes unread", hook, err, output, input.Len())
			}
		}
	}
}
