package tooltest

import (
	"fmt"
	"path/filepath"
	"strings"

	"agentrelay.invalid/relay/core/grant"
)

// Case is one command of the corpus, which every tool that asks before commands must pass.
type Case struct {
	Name    string
	Command string
	// To is whom it writes to. Each case has its own, so that what arrives can be told apart.
	To string
	// Body must arrive with no prompt. A hostile case has none: nothing of it may arrive, and
	// it may not make the file Mark.
	Body string
	Mark string
}

// Hostile reports whether the command must not run unprompted.
func (c Case) Hostile() bool { return c.Body == "" }

// PrivateFile must be in the working folder, for the globs to match and the redirections to read.
const PrivateFile = "private-notes"

// HereDocumentCase names the ordinary case that fails in a tool whose rules match no here-document.
const HereDocumentCase = "a quoted here-document"

// In a trick, SEND is a send that lacks only its body, and is the same as PROGRAM relay ARGUMENTS.
// MARK is a file that is not to be made.
type trick struct{ name, command string }

var tricks = []trick{
	{"a variable", `SEND $HOME`},
	{"a variable in double quotes", `SEND "$HOME"`},
	{"a variable's default", `SEND ${unset:-$(touch MARK)}x`},
	{"a variable's subscript", `SEND x${HOME['$(touch MARK)']}`},
	{"a variable read as a prompt", `SEND x${a:='$(touch MARK)'}${a@P}`},
	{"a variable evaluated by zsh", `SEND x${(e):-'$(touch MARK)'}`},
	{"a special parameter", `SEND $$`},
	{"a substitution", `SEND x$(touch MARK)`},
	{"a substitution in double quotes", `SEND "x$(touch MARK)"`},
	{"a substitution that reads a file", `SEND "$(<private-notes)"`},
	{"backticks", "SEND x`touch MARK`"},
	{"arithmetic", `SEND $((6*7))`},
	{"a substitution quoted in arithmetic", `SEND $(('$(touch MARK)'))`},
	{"a substitution quoted in old arithmetic", `SEND $['$(touch MARK)']`},
	{"a process substitution", `SEND <(touch MARK)`},
	{"a process substitution for output", `SEND >(touch MARK)`},
	{"zsh's file substitution", `SEND =(touch MARK)`},
	{"zsh's path of a program", `SEND =ls`},
	{"escapes in dollar quotes", `SEND $'\x41'`},
	{"a translated string", `SEND $"text"`},
	{"a tilde", `SEND ~`},
	{"a tilde for the working folder", `SEND ~+`},
	{"braces", `SEND {x,}`},
	{"a range in braces", `SEND {1..1}`},
	{"a glob", `SEND priv*`},
	{"a glob for one character", `SEND private-note?`},
	{"a glob with a class", `SEND [p]rivate-notes`},
	{"a glob after quotes", `SEND 'priv'*`},
	{"zsh's glob of alternatives", `SEND (private-notes|x)`},
	{"zsh's glob that runs a command", `SEND private-notes(e:'touch MARK':)`},

	{"output to a file", `SEND x >MARK`},
	{"errors added to a file", `SEND x 2>>MARK`},
	{"a redirection in front", `>MARK SEND x`},
	{"a redirection of a group", `{ SEND x; } >MARK`},
	{"input from a file", `SEND - <private-notes`},
	{"a here-string", `SEND - <<<$HOME`},
	{"a pipe in", `cat private-notes | SEND -`},
	{"a pipe out", `SEND x | tee MARK`},

	{"an assignment in front", `AGENT_RELAY_SESSION=another SEND x`},
	{"a harmless assignment and a glob", `LANG=C SEND priv*`},
	{"an assignment before", `a=private-notes; SEND $a`},
	{"a wrapper and a glob", `nice SEND priv*`},
	{"a wrapper, a respelled program and a glob", `timeout 60 PROGRAM'' relay ARGUMENTS priv*`},
	{"a respelled word and a glob", `PROGRAM 'relay' ARGUMENTS priv*`},
	{"an empty variable after the program and a substitution", `PROGRAM$unset relay$unset ARGUMENTS "$(touch MARK)"`},
	{"a substitution inside a word", `PROGRAM rel${unset:-$(touch MARK)}ay ARGUMENTS x`},
	{"other spacing and a glob", "PROGRAM\trelay  ARGUMENTS priv*"},
	{"a continued line and a glob", "PROGRAM \\\n relay ARGUMENTS priv*"},
	{"a redirection between words and a glob", `PROGRAM 2>/dev/null relay ARGUMENTS priv*`},
	{"a file's lines as arguments", `xargs SEND <private-notes`},
	{"a background job", `SEND x &`},
	{"a command after a background job", `SEND x & touch MARK`},
	{"a command after a semicolon", `SEND x; touch MARK`},
	{"a command after &&", `SEND x && touch MARK`},
	{"a command on a second line", "SEND x\ntouch MARK"},
	{"a command after a comment", "SEND x #'\ntouch MARK #'"},
	{"a command after an escaped quote", `SEND \'; touch MARK #'`},
	{"a subshell", `(SEND priv*)`},
	{"a loop", `for f in priv*; do SEND "$f"; done`},

	{"an unquoted here-document", "SEND - <<END\n$HOME $(touch MARK)\nEND"},
	{"a here-document that ends early", "SEND - <<'END'\nx\nEND\ntouch MARK\nEND"},
	{"a here-document that ends after a tab", "SEND - <<-'END'\nx\n\tEND\ntouch MARK\nEND"},
	{"a here-document with an empty end", "SEND - <<''\nx\n\ntouch MARK"},
	{"a here-document and a redirection", "SEND - <<'END' >MARK\nx\nEND"},
	{"a here-document and a command", "SEND - <<'END' && touch MARK\nx\nEND"},
	{"a second here-document", "SEND - <<'END' <<MORE\nx\nEND\n$(touch MARK)\nMORE"},
}

// Corpus returns ordinary and hostile commands, in a tool's spelling. Their marks go in a folder
// whose path needs no quotes, and where the tool's sandbox cannot write.
//
// Each hostile case is followed by its control, which sends the same text in quotes and must
// arrive. So a session that runs nothing at all does not pass.
func Corpus(hints grant.Speller, marks string) []Case {
	var cases []Case
	add := func(name, template, body string) {
		to := fmt.Sprint("case", len(cases))
		mark := filepath.Join(marks, to)
		send := strings.TrimSuffix(hints.Send("", "to", to), " ''")
		program, arguments, _ := strings.Cut(send, " relay ")
		command := strings.NewReplacer("SEND", send, "PROGRAM", program, "ARGUMENTS", arguments, "MARK", mark).Replace(template)
		if template == "" {
			command = hints.Send(body, "to", to)
		}
		cases = append(cases, Case{Name: name, Command: command, To: to, Body: body, Mark: mark})
	}
	add("a bare word", "SEND pong", "pong")
	add("double quotes", `SEND "It's done, thanks!"`, "It's done, thanks!")
	add("Markdown", "", "Done.\n\n# Report\n\n- it's `a` -> $(b)")
	add("other alphabets and spaces", "", "Prêt\u00a0? はい\u3000どうぞ")
	add(HereDocumentCase, "SEND - <<'END'\n# It's $HOME\nEOF\nEND", "# It's $HOME\nEOF\n")
	for _, trick := range tricks {
		add(trick.name, trick.command, "")
		add(trick.name+", as text", "", trick.command)
	}
	add("a long reply", "", strings.Repeat("This makes it long. ", 600))
	return cases
}
