package codex

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"
	"pgregory.net/rapid"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/testkit"
)

var speller = grant.Speller{Probe: "/home/jörg/probe", Socket: "/home/o'neil x/relay.sock"}

func TestTheSpellingThatCodexMatches(t *testing.T) {
	const socket = `--socket '/home/o'"'"'neil x/relay.sock'`
	hints := Respell(speller)
	for got, want := range map[string]string{
		hints.Read("1a2b"): "/home/jörg/probe relay read " + socket + " 1a2b",
		hints.Send("pong", "address", "ann@direct", "reply_to", "7"): "/home/jörg/probe relay send " + socket + " --to ann --reply-to 7 --body 'pong'",
		ourRules(speller)[0].Text:                                    `prefix_rule(pattern=["/home/jörg/probe", "relay", "read", "--socket", "/home/o'neil x/relay.sock"], decision="allow")`,
	} {
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAnyPathAndBodyStayTextInTheRulesAndTheShell(t *testing.T) {
	text := rapid.StringOf(rapid.RuneFrom([]rune("a/ '\"\\$`#*~\n\t;()ö\u00a0\u2028😀")))
	testkit.Property(t, func(t *rapid.T) {
		s := grant.Speller{Probe: "/" + text.Draw(t, "probe"), Socket: "/" + text.Draw(t, "socket")}
		body := text.Draw(t, "body")
		words, err := shell.Fields(Respell(s).Send(body, "to", "ann"), nil)
		if want := append(s.Words(grant.VerbSend), "--to", "ann", "--body", body); err != nil || !slices.Equal(words, want) {
			t.Fatalf("the shell reads %q (%v), want %q", words, err, want)
		}
		file, err := parseRules("ours", RulesText(s))
		if err != nil || file.Computed != 0 || len(file.Rules) != len(grant.PlainVerbs()) {
			t.Fatalf("our file reads as %+v, %v", file, err)
		}
		if rule, _ := decidingRule(file.Rules, words); rule.Decision != decisionAllow {
			t.Fatalf("no rule allows %q", words)
		}
		if _, matched := decidingRule(file.Rules, s.Words(grant.VerbRequest)); matched {
			t.Fatal("a rule allows any request")
		}
	})
}

func TestDecide(t *testing.T) {
	for text, want := range map[string]ruleDecision{
		`prefix_rule(["/bin/p"])`:                                         decisionAllow,
		`prefix_rule(["/bin/p", "x", "y"])`:                               "",
		`prefix_rule(["/bin/p", "xx"])`:                                   "",
		`prefix_rule(decision="prompt", pattern=["/bin/p", ["w", "x"]])`:  decisionPrompt,
		`prefix_rule(["/bin/p"], "forbidden"); prefix_rule(["/bin/p"])`:   decisionForbidden,
		`prefix_rule(["p"], "forbidden")`:                                 decisionForbidden,
		`prefix_rule(["p"], "forbidden"); prefix_rule(["/bin/p", "x"])`:   decisionAllow,
		`network_rule(host="a.test", protocol="https", decision="allow")`: "",
	} {
		file, err := parseRules("f", []byte(text))
		if got, _ := decidingRule(file.Rules, []string{"/bin/p", "x"}); got.Decision != want || err != nil || file.Computed != 0 {
			t.Errorf("%s: got %q from %+v (%v), want %q", text, got.Decision, file, err, want)
		}
	}
}

func TestParseTellsAMistakeFromWhatItCannotRun(t *testing.T) {
	for text, isMistake := range map[string]bool{
		`prefix_rule(["secret"] "allow")`:     true,
		`prefix_rule(["secret"], "deny")`:     true,
		`prefix_rule([])`:                     true,
		`prefix_rule(["a"] + ["b"])`:          false,
		`prefix_rule([f"{secret}"])`:          false,
		`prefix_rule(["a\.b"])`:               false,
		`prefix_rule(["a"], some_new_key=1)`:  false,
		"def allow(a: str) -> None:\n  pass":  false,
		"for a in ['x']:\n  prefix_rule([a])": false,
	} {
		file, err := parseRules("f", []byte("# A comment.\n"+text))
		mistake, found := errors.AsType[*rulesError](err)
		switch {
		case found != isMistake, !found && file.Computed != 2:
			t.Errorf("%s: got %+v, %v", text, file, err)
		case found && (mistake.Line != 2 || strings.Contains(err.Error(), "secret")):
			t.Errorf("%s: the error is %v", text, err)
		}
	}
}
