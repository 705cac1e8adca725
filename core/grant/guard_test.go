package grant

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

var (
	speller   = Speller{Probe: "/me/probe", Socket: "/me/socket"}
	plain     = Speller{Probe: speller.Probe, Socket: speller.Socket, Plain: true}
	replyPath = SendPath("to", "alice")
	reply     = speller.Post(replyPath, "hi")
	send      = speller.Request("POST", replyPath)
	lines     = send + " --body - <<'END'\n"
)

var allowed = []string{
	speller.Read("1a2b3c4d5e6f"), speller.Agents(), speller.Fetch("f1.2"), speller.ConnectSend("hi", "alice"),
	reply, reply + "\n", speller.Post(replyPath, "it's\n# $(x) `y` \\"), speller.Post(replyPath, strings.Repeat("a\u00a0b ", 20_000)),
	send + ` --body 'it'"'"'s'`, send + ` --body "it's so"`, send + " --body pong",
	lines + "END", lines + "EOF\n END\nEND \n$(x)\\\nEND\n",
	speller.Read("1a2b3c4d5e6f.2"), speller.Request("POST", "/send?to=a,b&ask=1") + " --progress --body=a,b@c:d", speller.Agents() + "\n",
	send + ` --body "Done! Thanks!"`, send + " --body - --progress <<'END'\nx\nEND",
	// The probe itself refuses these.
	reply + " extra", reply + " --path /settings", send + " --body-file x", speller.Read("1") + " 2",
}

var refused = []string{
	" " + reply, "A=b " + reply, "! " + reply, "time " + reply, "(" + reply + ")",
	reply + ";", reply + " &", reply + "; touch x", reply + "\ntouch x", reply + " | sh", reply + " # note", reply + "\n# note",
	reply + " >x", reply + " 2>&1", reply + " <x", reply + "\\\n", reply + "\r\n", reply + "\x00",
	send + "  --body 'x'", send + ` --body "$(touch x)"`, send + " --body \"`touch x`\"", send + ` --body "$HOME"`,
	send + ` --body "a\"b"`, send + ` --body "!!"`, send + ` --body $'\x41'`, send + ` --body $"a"`, send + " --body *", send + " --body ~",
	send + " --body =ls", send + " --body {a,b}", send + " --body <(touch x)", send + " --body 'a'(e:x:)", send + " --body 'open",
	send + "$(touch x)", send + "* --body 'x'", send + " --body - <<<'x'", send + " --body 'x' <<'END'\nx\nEND",
	send + " --body - <<END\n$(touch x)\nEND", send + " --body - <<-'END'\n\tEND\ntouch x\nEND", send + " --body - <<'END' >x\nEND",
	send + " --body - <<'END'; touch x\nEND", send + " --body - <<''\n\ntouch x", send + " --body - 3<<'END'\nEND",
	lines + "never ends", lines + "END\ntouch x\nEND", lines + "END\n#\nEND", lines + "END\r\n'\nEND\ntouch x #'", lines + "E\x01ND\ntouch x\nEND",
	speller.Request("GET", "/log"),
	speller.Agents() + " x", speller.Request("PATCH", "/settings"), speller.Request("POST", "/upload?to=a"),
	strings.Replace(reply, "socket ", "socket2 ", 2), strings.Replace(reply, "/me/probe", "'/me/probe'", 1),
	Speller{Probe: speller.Probe, Socket: speller.Socket, Home: "/me"}.Agents(),
	plain.Send("hi", "to", "alice"),
	send + " --body $(('$(touch x)'))", send + " --body a==ls", send + " --body a=b:=ls", send + " --body ''=ls", send + " --body a=~",
	strings.Replace(reply, "probe relay", `pro""b\e  're'lay`, 1), strings.Replace(reply, "probe relay", "pro\\\nbe 2>x relay<x", 1),
	reply + "\\\nx", reply + "\\\n'x'", send + " --body x\\\n'x'", speller.Post(replyPath, strings.Repeat("x", MaxCommand)),
}

// escaped gives the text of each body that Unescape takes, and stillEscaped lists some that it must leave.
var (
	escaped = map[string]string{
		`$''`: "", `$'It\'s\n\tdone!x'`: "It's\n\tdone!x", `$'\\n \" " $(x) $HOME \\'`: `\n " " $(x) $HOME \`, "$'語\\n`x`\n#'": "語\n`x`\n#",
		`$'\'; touch x #'`: "'; touch x #", `"a\"b"`: `a"b`, "\"\\$(x) \\`x\\` \\\\\"": "$(x) `x` \\", `"a\nb \' it's so!"`: `a\nb \' it's so!`,
	}
	stillEscaped = []string{
		`$'\x41'`, `$'\101'`, `$'\u0041'`, `$'\0'`, `$'\cA'`, `$'\e'`, `$'\q'`, "$'a\\\nb'", `$'open\'`, `$'\\'; touch x #'`, `$'a'$(touch x)`, `$'a'*`,
		`$$'a'`, `\$'a\'; touch x #'`, `=$'ls'`, `$'a' ~`, `$'a' =ls`, `$'a' $'b'`, `$'a' >x`, "$'a'\ntouch x", "x #$'\\\\\ntouch x #'", "$'\x01'",
		`"\\$HOME"`, `"\\"; touch x #"`, `"\"$(touch x)"`, `"\"!!"`, `"\!"`, "\"a\\\nb\"", `$"a\"b"`, `"語\"; touch x #"`, `$'語\'; touch x #'`, `"語\$HOME"`,
		"\"$(cat <<'END'\nx\nEND\n)\"", "- <<'END'\n $'\nEND\ntouch x #'",
	}
)

func TestEscapesAreLiteralOnlyOnceUnescaped(t *testing.T) {
	for _, body := range slices.Concat(stillEscaped, slices.Collect(maps.Keys(escaped))) {
		command := send + " --body " + body
		text, want := escaped[body]
		if got := Unescape(command); (Judge(speller, got) == Literal) != want || want && got != speller.Post(replyPath, text) {
			t.Errorf("%q became %q, which is %s", body, got, Judge(speller, got))
		}
		if Judge(speller, command) != Ask {
			t.Errorf("%q does not ask in a tool that may use another shell", body)
		}
	}
}

func TestVerdicts(t *testing.T) {
	for want, commands := range map[Verdict][]string{
		Literal: allowed, Ask: refused, Unrelated: {"", "touch x", "ls -l /me/probe", "relay status", speller.Probe + " log"},
	} {
		for _, command := range commands {
			if got := Judge(speller, command); got != want {
				t.Errorf("%.300q is %s, want %s", command, got, want)
			}
		}
	}
}

func TestVerdictsOnThePlainCommands(t *testing.T) {
	for command, want := range map[string]Verdict{
		plain.Send("it's", "to", "a,b") + " --ask": Literal, plain.Agents(): Literal, plain.Whoami(): Literal, plain.Fetch("f1.2"): Literal,
		plain.Agents() + " x": Ask, plain.Read("1") + "*": Ask, reply: Ask,
	} {
		if got := Judge(plain, command); got != want {
			t.Errorf("%q is %s, want %s", command, got, want)
		}
	}
}

func TestNothingIsAllowedWhereNoRuleCanBeWritten(t *testing.T) {
	if s := (Speller{Probe: "/a*/probe", Socket: "/s"}); Judge(s, s.Agents()) != Ask {
		t.Error("it does not ask")
	}
}

func TestCalls(t *testing.T) {
	for command, want := range map[string][]string{
		"cat x | " + reply + " >y; ls":        {reply + " >y"},
		"echo $(" + reply + ")":               {"echo $(" + reply + ")", reply},
		"echo; " + reply + " 'open":           {speller.Probe},
		"P=/me/probe; $P relay read":          {speller.Probe},
		strings.Repeat(reply+";", maxCalls+1): {speller.Probe},
	} {
		if got := ProbeCalls(speller, command); !slices.Equal(got, want) {
			t.Errorf("%.200q has the calls %q, want %q", command, got, want)
		}
	}
}
