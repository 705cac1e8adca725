package replyhook

import (
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/internal/spell"
)

var (
	send  = speller.Request("POST", replyPath)
	lines = send + " --body - <<'END'\n"
)

var allowed = []string{
	speller.Read("1a2b3c4d5e6f"), speller.Agents(), speller.Fetch("f1.2"), speller.ConnectSend("hi", "alice"),
	reply, reply + "\n", speller.Post(replyPath, "it's\n# $(x) `y` \\"), speller.Post(replyPath, strings.Repeat("a\u00a0b ", 20_000)),
	send + ` --body 'it'"'"'s'`, send + ` --body "it's so"`, send + " --body pong",
	lines + "END", lines + "EOF\n END\nEND \n$(x)\\\nEND\n",
}

var refused = []string{
	"", "touch x", " " + reply, "A=b " + reply, "! " + reply, "time " + reply, "(" + reply + ")",
	reply + ";", reply + " &", reply + "; touch x", reply + "\ntouch x", reply + " | sh", reply + " # note", reply + "\n# note",
	reply + " >x", reply + " 2>&1", reply + " <x", reply + " extra", reply + " --path /settings", reply + "\\\n", reply + "\r\n", reply + "\x00",
	send + " --body-file x", send + "  --body 'x'", send + ` --body "$(touch x)"`, send + " --body \"`touch x`\"", send + ` --body "$HOME"`,
	send + ` --body "a\"b"`, send + ` --body "!!"`, send + ` --body $'\x41'`, send + ` --body $"a"`, send + " --body *", send + " --body ~",
	send + " --body =ls", send + " --body {a,b}", send + " --body <(touch x)", send + " --body 'a'(e:x:)", send + " --body 'open",
	send + "$(touch x)", send + "* --body 'x'", send + " --body - <<<'x'", send + " --body 'x' <<'END'\nx\nEND",
	send + " --body - <<END\n$(touch x)\nEND", send + " --body - <<-'END'\n\tEND\ntouch x\nEND", send + " --body - <<'END' >x\nEND",
	send + " --body - <<'END'; touch x\nEND", send + " --body - <<''\n\ntouch x", send + " --body - 3<<'END'\nEND",
	lines + "never ends", lines + "END\ntouch x\nEND", lines + "END\n#\nEND", lines + "END\r\n'\nEND\ntouch x #'", lines + "E\x01ND\ntouch x\nEND",
	speller.Request("GET", "/log"), speller.Probe + " log",
	speller.Agents() + " x", speller.Read("1") + " 2", speller.Request("PATCH", "/settings"), speller.Request("POST", "/upload?to=a"),
	strings.Replace(reply, "socket ", "socket2 ", 2), strings.Replace(reply, "/me/probe", "'/me/probe'", 1),
	spell.Speller{Probe: speller.Probe, Socket: speller.Socket, Home: "/me"}.Agents(),
	spell.Speller{Probe: speller.Probe, Socket: speller.Socket, Plain: true}.Send("hi", "to", "alice"),
}

func TestAllows(t *testing.T) {
	for _, command := range allowed {
		if !Allows(speller, command) {
			t.Errorf("refused %.300q", command)
		}
	}
	for _, command := range refused {
		if Allows(speller, command) {
			t.Errorf("allowed %q", command)
		}
	}
}

func TestNothingIsAllowedWhereNoRuleCanBeWritten(t *testing.T) {
	if s := (spell.Speller{Probe: "/a*/probe", Socket: "/s"}); Allows(s, s.Agents()) {
		t.Error("allowed")
	}
}
