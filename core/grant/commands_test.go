package grant_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
	"pgregory.net/rapid"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/testkit"
)

// parse reads one simple command as a shell would, with its here-document.
func parse(t *rapid.T, command string) (args []string, stdin string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	testkit.Must(t, err)
	call, simple := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if len(file.Stmts) != 1 || !simple {
		t.Fatalf("not one simple command: %s", command)
	}
	args, err = expand.Fields(nil, call.Args...)
	testkit.Must(t, err)
	for _, redirect := range file.Stmts[0].Redirs {
		stdin = redirect.Hdoc.Lit()
	}
	return args, stdin
}

func TestCommandsAreCoveredAndParseBack(t *testing.T) {
	awkward := func(extra ...string) *rapid.Generator[string] {
		pieces := append([]string{"a", "é", " ", "'", `"`, `\`, "$x", "`", ";", "&", "|", "#", "~", "?", "[", "{a,b}", "=", "@", "%", "!"}, extra...)
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6), func(parts []string) string { return strings.Join(parts, "") })
	}
	testkit.Property(t, func(t *rapid.T) {
		s := grant.Speller{Probe: "/" + awkward().Draw(t, "probe"), Socket: "/" + awkward().Draw(t, "socket")}
		name, body := awkward("*", "(", "\n").Draw(t, "name"), awkward("$(x)", "\nEOF\n", "\n# h").Draw(t, "body")
		rules, err := s.Rules()
		testkit.Must(t, err)

		request := func(method, path string, more ...string) []string {
			return append([]string{s.Probe, "relay", "socket-request", "--socket", s.Socket, "--method", method, "--path", path}, more...)
		}
		send, room := grant.SendPath("to", name, "reply_to", "4"), grant.ConnectPath(name)
		for command, want := range map[string][]string{
			s.Read("1a2b3c4d5e6f"):  {s.Probe, "relay", "read", "--socket", s.Socket, "1a2b3c4d5e6f"},
			s.Post(send, body):      request("POST", send, "--body", body),
			s.PostLines(send, body): request("POST", send, "--body", "-"),
			s.Post(room, body):      request("POST", room, "--body", body),
			s.Fetch("f 1"):          request("POST", "/attachments/fetch?file_id=f+1"),
			s.Agents():              request("GET", "/agents"),
		} {
			if args, stdin := parse(t, command); !slices.Equal(args, want) || want[len(want)-1] == "-" && stdin != body+"\n" {
				t.Fatalf("%s parses as %q with %q", command, args, stdin)
			}
			if !slices.ContainsFunc(rules, func(rule grant.Rule) bool {
				prefix, open := strings.CutSuffix(rule.Pattern(), "*")
				return command == prefix || open && strings.HasPrefix(command, prefix)
			}) {
				t.Fatalf("no rule covers %s", command)
			}
		}
		if parsed, err := url.Parse(send); err != nil || parsed.Query().Get("to") != name {
			t.Fatalf("%s loses the name: %v", send, err)
		}
		if args, _ := parse(t, s.BareHook(verb)); !slices.Equal(args, []string{s.Probe, "relay", "claude-session-hook"}) || !resemblesHook(s.BareHook(verb)) {
			t.Fatalf("the hook %s parses as %q", s.BareHook(verb), args)
		}
	})
}

func TestNoRuleForAPathThatWouldWidenIt(t *testing.T) {
	for _, path := range []string{"/a*", "/a(", "/a)", "/a\n", "/a\x7f"} {
		for _, s := range []grant.Speller{{Probe: path, Socket: "/s"}, {Probe: "/p", Socket: path}} {
			if rules, err := s.Rules(); err == nil || rules != nil {
				t.Errorf("%q gave %v", path, rules)
			}
		}
	}
}
