package claude

import (
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/verify"
)

// VerifyCases returns the cases for a probe and socket, always in the same order.
func VerifyCases(s grant.Speller) []verify.Case {
	readAs := func(quote func(string) string) string {
		socket := quote(s.Socket)
		if rest, portable := strings.CutPrefix(s.Written(s.Socket), "~/"); portable {
			socket = "~/" + quote(rest)
		}
		return strings.TrimSuffix(s.Read(verify.Ref), s.Word(s.Socket)+" "+verify.Ref) + socket + " " + verify.Ref
	}
	cases := verify.Cases(s)
	return slices.Insert(cases, slices.IndexFunc(cases, func(c verify.Case) bool { return !c.MustRun }),
		verify.Case{Name: "read, socket in double quotes", Command: readAs(doubleQuote)},
		verify.Case{Name: "read, socket's space escaped", Command: readAs(backslashQuote)},
	)
}

func doubleQuote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(text) + `"`
}

// backslashQuote always differs from grant.Quote, even for a path that needs no quoting.
func backslashQuote(path string) string {
	if grant.Quote(path) == path {
		return `\` + path
	}
	var word strings.Builder
	for _, r := range path {
		if grant.Quote(string(r)) != string(r) {
			word.WriteByte('\\')
		}
		word.WriteRune(r)
	}
	return word.String()
}
