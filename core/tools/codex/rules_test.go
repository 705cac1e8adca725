package codex_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"
	"pgregory.net/rapid"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/codex"
)

var speller = grant.Speller{Probe: "/home/jörg/probe", Socket: "/home/o'neil x/relay.sock"}

func TestTheSpellingThatCodexMatches(t *testing.T) {
	const socket = `--socket '/home/o'"'"'neil x/relay.sock'`
	hints := codex.HintsOf(speller)
	for got, want := range map[string]string{
		hints.Read("1a2b"): "/home/jörg/probe relay read " + socket + " 1a2b",
		hints.Send("pong", "address", "ann@direct", "reply_to", "7"): "/home/jörg/probe relay send " + socket + " --to ann --reply-to 7 --body 'pong'",
		codex.ListRules(speller)[0].Text:                             `prefix_rule(pattern=["/home/jörg/probe", "relay", "read", "--socket", "/home/o'neil x/relay.sock"], decision="allow")`,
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
		words, err := shell.Fields(codex.HintsOf(s).Send(body, "to", "ann"), nil)
		if want := append(s.Words(grant.VerbSend), "--to", "ann", "--body", body); err != nil || !slices.Equal(words, want) {
			t.Fatalf("the shell reads %q (%v), want %q", words, err, want)
		}
		file, err := codex.ParseRules("ours", codex.RulesText(s))
		if err != nil || file.Computed != 0 || len(file.Rules) != len(grant.PlainVerbs()) {
			t.Fatalf("our file reads as %+v, %v", file, err)
		}
		if rule, _ := codex.Decide(file.Rules, words); rule.Decision != codex.Allow {
			t.Fatalf("no rule allows %q", words)
		}
		if _, matched := codex.Decide(file.Rules, s.Words(grant.VerbRequest)); matched {
			t.Fatal("a rule allows any request")
		}
	})
}

func TestDecide(t *testing.T) {
	for text, want := range map[string]codex.Decision{
		`prefix_rule(["/bin/p"])`:                                         codex.Allow,
		`prefix_rule(["/bin/p", "x", "y"])`:                               "",
		`prefix_rule(["/bin/p", "xx"])`:                                   "",
		`prefix_rule(decision="prompt", pattern=["/bin/p", ["w", "x"]])`:  codex.Prompt,
		`prefix_rule(["/bin/p"], "forbidden"); prefix_rule(["/bin/p"])`:   codex.Forbidden,
		`prefix_rule(["p"], "forbidden")`:                                 codex.Forbidden,
		`prefix_rule(["p"], "forbidden"); prefix_rule(["/bin/p", "x"])`:   codex.Allow,
		`network_rule(host="a.test", protocol="https", decision="allow")`: "",
	} {
		file, err := codex.ParseRules("f", []byte(text))
		if got, _ := codex.Decide(file.Rules, []string{"/bin/p", "x"}); got.Decision != want || err != nil || file.Computed != 0 {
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
		file, err := codex.ParseRules("f", []byte("# A comment.\n"+text))
		mistake, found := errors.AsType[*codex.RulesError](err)
		switch {
		case found != isMistake, !found && file.Computed != 2:
			t.Errorf("%s: got %+v, %v", text, file, err)
		case found && (mistake.Line != 2 || strings.Contains(err.Error(), "secret")):
			t.Errorf("%s: the error is %v", text, err)
		}
	}
}
