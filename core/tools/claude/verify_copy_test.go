package claude

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/testkit"
)

var (
	installed = grant.Speller{Probe: "/home/me/relay", Socket: "/home/me/relay.sock"}
	moved     = grant.Speller{Probe: "/tmp/x/probe/home/me/relay", Socket: "/tmp/x/with space/home/me/relay.sock"}
)

func TestTheCopyKeepsEveryTypeAndNamesNothing(t *testing.T) {
	for original, want := range map[string]string{
		`{"apiKeyHelper":"get-key","awsAuthRefresh":"aws sso login","novelHelper":"/bin/x"}`:  `{"apiKeyHelper":"true","awsAuthRefresh":"true","novelHelper":"true"}`,
		`{"statusLine":{"type":"command","command":"starship","padding":1e999}}`:              `{"statusLine":{"type":"command","command":"true","padding":1e999}}`,
		`{"hooks":{"Stop":[{"hooks":[{"command":"a","args":["b"]},{"url":"https://c/d"}]}]}}`: `{"hooks":{"Stop":[{"hooks":[{"command":"true","args":["true"]},{"url":"https://127.0.0.1:1/"}]}]}}`,
		`{"env":{"ANTHROPIC_BASE_URL":"https://example.com"}}`:                                `{"env":{}}`,
		`{"autoMemoryDirectory":"/home/me/notes","plansDirectory":"..","x":"~/plans"}`:        `{"autoMemoryDirectory":"/nowhere","plansDirectory":"true","x":"true"}`,
		`{"permissions":{"defaultMode":"typo","ask":[7,"Read(~/a b)"],"deny":"Bash"}}`:        `{"permissions":{"defaultMode":"typo","ask":[7,"Read(~/a b)"],"deny":"Bash"}}`,
		`{"env":[],"hooks":null,"apiKeyHelper":7,"statusLine":"a b"}`:                         `{"env":[],"hooks":null,"apiKeyHelper":7,"statusLine":"true"}`,
		`{"model":7,"model":"opus"}`: `{"model":"opus"}`,
		`{"enabledPlugins":{"a@market":true},"extraKnownMarketplaces":{"market":{}}}`: `{"enabledPlugins":{"plugin0":false},"extraKnownMarketplaces":{}}`,
		`{"enabledPlugins":{"a@market":"yes"}}`:                                       `{"enabledPlugins":{"plugin0":"yes"}}`,
		// A key with a dot in its name is not the nested key that it resembles.
		`{"permissions.allow":["rm -r x"]}`: `{"permissions.allow":["true"]}`,
	} {
		got, err := copier{newMove(installed, moved), "/nowhere", "127.0.0.1:1"}.copy([]byte(original))
		testkit.Must(t, err)
		if !json.Valid(got) || !edit.Equal(got, []byte(want)) {
			t.Errorf("%s\n got %s\nwant %s", original, got, want)
		}
	}
}

func TestOurRulesMoveByTheirTextAlone(t *testing.T) {
	before, err := installed.Rules()
	testkit.Must(t, err)
	after, err := moved.Rules()
	testkit.Must(t, err)
	for i, rule := range before {
		if got := newMove(installed, moved).rule(rule.Text, BashRule.Allows); !slices.Equal(got, []string{after[i].Text}) {
			t.Errorf("%s became %q", rule.Text, got)
		}
	}
}

func TestAMovedRuleCoversTheSameTrials(t *testing.T) {
	m := newMove(installed, moved)
	for _, rule := range []string{
		"Bash", "Bash(*relay*)", "Bash(relay *)", "Bash(/home/me/*)", "Bash(/home/me/relay:*)", "Bash(/home/*POST*)",
		"Bash(/tmp/*)", "Bash(*space*)", "Bash(*--socket /home/*)", "Bash(*relay.sock --method GET*)", `Bash(*"/home/me/relay.sock"*)`,
	} {
		for _, covers := range []func(BashRule, BashCommand) bool{BashRule.Allows, BashRule.Stops} {
			rules := m.rule(rule, covers)
			for i := range m.before {
				got := slices.ContainsFunc(rules, func(text string) bool { return covers(ParseBashRule(text), m.after[i]) })
				if want := covers(ParseBashRule(rule), m.before[i]); got != want {
					t.Errorf("%s became %q, which covers case %d: %v", rule, rules, i, got)
				}
			}
		}
	}
}

func TestOurHookKeepsItsCondition(t *testing.T) {
	entry := func(s grant.Speller, condition string) []byte {
		return fmt.Appendf(nil, `{"hooks":{"PreToolUse":[{"hooks":[{"command":%q,"if":%q}]}]}}`, s.PermissionHook(VerbReplyHook), condition)
	}
	for before, after := range map[string]string{
		replyHookCondition:                     replyHookCondition,
		"Bash(" + installed.AnyCommand() + ")": "Bash(" + moved.AnyCommand() + ")",
	} {
		got, err := copier{newMove(installed, moved), "/nowhere", "127.0.0.1:1"}.copy(entry(installed, before))
		testkit.Must(t, err)
		if want := entry(moved, after); !edit.Equal(got, want) {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}
