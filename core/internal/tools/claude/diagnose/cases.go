package diagnose

import (
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/internal/proof"
	"agentrelay.invalid/relay/core/internal/spell"
)

// Cases returns the cases for a probe and socket, always in the same order.
func Cases(s spell.Speller) []proof.Case {
	readAs := func(quote func(string) string) string {
		socket := quote(s.Socket)
		if rest, portable := strings.CutPrefix(s.Written(s.Socket), "~/"); portable {
			socket = "~/" + quote(rest)
		}
		return strings.TrimSuffix(s.Read(proof.Ref), s.Word(s.Socket)+" "+proof.Ref) + socket + " " + proof.Ref
	}
	cases := proof.Cases(s)
	return slices.Insert(cases, slices.IndexFunc(cases, func(c proof.Case) bool { return !c.MustRun }),
		proof.Case{Name: "read, socket in double quotes", Command: readAs(doubleQuote)},
		proof.Case{Name: "read, socket's space escaped", Command: readAs(backslashQuote)},
	)
}

func doubleQuote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(text) + `"`
}

// backslashQuote always differs from spell.Quote, even for a path that needs no quoting.
func backslashQuote(path string) string {
	if spell.Quote(path) == path {
		return `\` + path
	}
	var word strings.Builder
	for _, r := range path {
		if spell.Quote(string(r)) != string(r) {
			word.WriteByte('\\')
		}
		word.WriteRune(r)
	}
	return word.String()
}
