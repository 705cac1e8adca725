package grant

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"agentrelay.invalid/relay/core/testkit"
)

// shells runs commands in real bash and zsh, in a home where the only program is a probe that
// prints its arguments and its input. Any other command complains on standard error.
type shells struct {
	Speller
	home     string
	programs [][]string
}

func newShells(t testing.TB, portable bool) shells {
	home := filepath.Join(t.TempDir(), "Zoë's home")
	s := shells{Speller: Speller{Probe: home + "/probe", Socket: home + "/a b/socket"}, home: home}
	if portable {
		s.Home = home
	}
	testkit.Write(t, s.Probe, `#!/bin/sh
printf '%s\0' "$@"
IFS= read -r line && printf '%s\n' "$line" && exec /bin/cat # most calls have no input, and need no third process
printf %s "$line"
`)
	testkit.Must(t, os.Chmod(s.Probe, 0o700))
	for _, shell := range [][]string{{"bash", "-O", "extglob"}, {"zsh", "-f", "-o", "extendedglob", "-o", "magicequalsubst"}} {
		path := testkit.Program(t, shell[0])
		s.programs = append(s.programs, append([]string{path}, shell[1:]...))
	}
	return s
}

type failer interface{ Fatalf(string, ...any) }

var grantedRoute = regexp.MustCompile(`^(GET /agents$|POST /(send\?|connect/send\?|attachments/fetch\?file_id=))`)

// run requires that each shell makes exactly one granted call of the probe, with the words that
// the command shows once it is unescaped. It returns those words, followed by the probe's input.
func (s shells) run(t failer, command string) []string {
	want := literalReading(Unescape(command))
	want[4] = s.Socket // ~ is the one expansion, and stands only in the rules' own words
	want = want[1:]
	if !slices.Contains(PlainVerbs(), want[1]) && (want[1] != VerbRequest || !grantedRoute.MatchString(want[5]+" "+want[7])) {
		t.Fatalf("%q is no granted call", command)
	}
	for _, program := range s.programs {
		// Claude Code hands a command to eval.
		shell := exec.Command(program[0], slices.Concat(program[1:], []string{"-c", `eval "$1"`, "shell", command})...)
		shell.Dir = s.home
		shell.Env = []string{"HOME=" + s.home, "PATH=/nowhere", "LC_ALL=C.UTF-8"}
		output, err := shell.CombinedOutput()
		if got := strings.Split(string(output), "\x00"); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%s runs %q\n  as %q (%v),\n not %q", program[0], command, got, err, want)
		}
	}
	if left, _ := os.ReadDir(s.home); len(left) != 1 {
		t.Fatalf("%q left %v", command, left)
	}
	return want
}

var (
	token   = regexp.MustCompile(`(?s)'[^']*'|"[^"]*"|\\'| <<'\w*'\n.*|.`)
	hereDoc = regexp.MustCompile(`(?s)^ <<'.*?'\n(.*\n)?.+$`)
)

// literalReading takes a command for words and a here-document in which nothing but quotes has
// a meaning. It shares no code with the guard, so a shell that does more will differ from it.
func literalReading(command string) []string {
	words, input := []string{""}, ""
	for _, text := range token.FindAllString(strings.TrimRight(command, "\n"), -1) {
		word := &words[len(words)-1]
		switch {
		case text == " ":
			words = append(words, "")
		case text[0] == ' ':
			input = hereDoc.ReplaceAllString(text, "$1")
		case text == `\'`:
			*word += "'"
		case len(text) > 1 && strings.ContainsAny(text[:1], `'"`):
			*word += text[1 : len(text)-1]
		default:
			*word += text
		}
	}
	return append(words, input)
}

var shellPieces = []string{
	"a", "é", "語", " ", "\u00a0", "\u3000", "\u2028", "\t", "\n", "\\\n", "'", "''", `'\''`, `\'`, `"`, `\`, "$HOME", "$(x)", "`x`", "$'", "!", "#", "\n# h",
	";", "&", "|", ">x", "<1-9>", "~", "~[x]", " =ls", "*", "?", "{a,b}", "(", ")", "^", "%", "-", "=", ":", ",", "@", "+", "$((1))", "\nEOF\n", "\nEND\n", "\nEND_OF_RELAY_TEXT\n",
}

func textOf(pieces []string, most int) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, most), func(parts []string) string { return strings.Join(parts, "") })
}

func TestEveryReplyIsAllowedAndArrivesWhole(t *testing.T) {
	homes := []shells{newShells(t, false), newShells(t, true)}
	testkit.Property(t, func(t *rapid.T) {
		s := rapid.SampledFrom(homes).Draw(t, "home")
		body := textOf(shellPieces, 12).Draw(t, "body")
		written := AsWritten(s.Written(s.Probe), s.Written(s.Socket))
		for command, want := range map[string][]string{s.Post(replyPath, body): {body, ""}, s.PostLines(replyPath, body): {"-", body + "\n"}} {
			if Judge(written, command) != Literal {
				t.Fatalf("refused %q", command)
			}
			if got := s.run(t, command); !slices.Equal(got[9:], want) {
				t.Fatalf("%q arrived as %q", body, got[9:])
			}
		}
	})
}

func TestWhateverIsUnescapedMeansTheSame(t *testing.T) {
	s := newShells(t, true)
	start := s.Request("POST", replyPath) + " --body "
	for body, want := range escaped {
		if got := s.run(t, start+body+" --progress")[9]; got != want {
			t.Errorf("%q arrived as %q", body, got)
		}
	}
	text := textOf(append([]string{`\n`, `\t`, `\\`, `\"`, `\$`, "\\`", `\x41`, `\!`, "! "}, shellPieces...), 5)
	ran := 0
	testkit.Property(t, func(t *rapid.T) {
		for range 3 {
			opening := rapid.SampledFrom([]string{"$'", `"`}).Draw(t, "quote")
			command := start + opening + text.Draw(t, "text") + strings.TrimPrefix(opening, "$")
			if Judge(s.Speller, command) != Literal && Judge(s.Speller, Unescape(command)) == Literal {
				ran++
				s.run(t, command)
			}
		}
	})
	if ran < 50 {
		t.Errorf("only %d commands were unescaped, which shows little", ran)
	}
}

func TestWhateverIsAllowedIsOneProbeCommand(t *testing.T) {
	s := newShells(t, true)
	noise := textOf(append([]string{"\r", "\x01", "\x7f", " --body ", " <<'END'\n"}, shellPieces...), 3)
	ran := 0
	commands := slices.Concat(allowed, refused, []string{plain.Send("hi", "to", "a,b"), plain.Fetch("f1.2"), plain.Whoami()})
	commands = slices.DeleteFunc(commands, func(command string) bool { return len(command) > 1000 })
	testkit.Property(t, func(t *rapid.T) {
		for range 20 {
			command := strings.NewReplacer(speller.Probe, s.Word(s.Probe), speller.Socket, s.Word(s.Socket)).
				Replace(rapid.SampledFrom(commands).Draw(t, "command"))
			at := len(command) - rapid.IntRange(0, min(len(command), 30)).Draw(t, "from the end")
			command = strings.ToValidUTF8(command[:at]+noise.Draw(t, "noise")+command[at:], "")
			s.Plain = !strings.Contains(command, VerbRequest)
			if Judge(s.Speller, command) == Literal {
				ran++
				s.run(t, command)
			}
		}
	})
	if ran < 100 {
		t.Errorf("only %d commands were allowed, which shows little", ran)
	}
}

// FuzzJudge tries anything after a rule's *. A hook's input is JSON, and so always UTF-8.
func FuzzJudge(f *testing.F) {
	s := newShells(f, false)
	rules, err := s.Rules()
	testkit.Must(f, err)
	f.Add(uint8(0), "1a2b3c4d5e6f")
	for _, command := range slices.Concat(allowed, refused) {
		if rest, sends := strings.CutPrefix(command, send); sends && len(rest) < 100 {
			f.Add(uint8(1), "to=a'"+rest)
		}
	}
	for _, body := range slices.Concat(stillEscaped, slices.Sorted(maps.Keys(escaped))) {
		f.Add(uint8(1), "to=a' --body "+body)
	}
	f.Fuzz(func(t *testing.T, rule uint8, rest string) {
		command := strings.TrimSuffix(rules[int(rule)%len(rules)].Pattern(), "*") + rest
		if utf8.ValidString(command) && (Judge(s.Speller, command) == Literal || Judge(s.Speller, Unescape(command)) == Literal) {
			s.run(t, command)
		}
	})
}
