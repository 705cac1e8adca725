package screens

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/printable"
)

// QueueText shows the messages that wait for approval.
func QueueText(h host.Host, queue []api.HeldMessage) string {
	var texts []string
	for _, held := range queue {
		texts = append(texts, HeldText(h, held))
	}
	return cmp.Or(strings.Join(texts, "\n"), "No message waits for approval.\n")
}

// HeldText shows a message that waits for approval, and says so if this is not all of it.
func HeldText(h host.Host, held api.HeldMessage) string {
	heading := fmt.Sprintf("Held: message %d from @%s to %s · %s", held.ID, held.From, HeldFor(held), held.Sent.Local().Format(timeLayout))
	text := printable.Line(heading) + "\n" + printable.Line(held.Reason) + "\n" + bodyText(api.Message{Text: EscapeInvisible(held.Text), Files: held.Files}, "│ ")
	if rest := held.Size - len(held.Text); rest > 0 {
		text += core.AsTyped(h, fmt.Sprintf("%s more: `relay approve` with no number shows all of it.\n", plural(rest, "byte")))
	}
	return text + core.AsTyped(h, fmt.Sprintf("`relay approve %d` hands it over, and `relay decline %[1]d` keeps it back.\n", held.ID))
}

// HeldFor names the recipients for whom a message is held, as in "@one @two". The result is not escaped.
func HeldFor(held api.HeldMessage) string { return "@" + strings.ReplaceAll(held.To, ",", " @") }

// EscapeInvisible escapes the characters that a terminal does not show but a model reads, such as
// zero-width spaces, so that a person approves no text that they could not see.
func EscapeInvisible(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) || !unicode.IsGraphic(r) && !unicode.IsControl(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// PairsText lists the pairs that the person approved with --always.
func PairsText(h host.Host, pairs []api.Pair) (text string) {
	for _, pair := range pairs {
		text += printable.Line(fmt.Sprintf("%d  %s may prompt %s", pair.ID, pair.From, pair.To)) + "\n"
	}
	if text == "" {
		return core.AsTyped(h, "No pair is approved. `relay approve ID --always` approves one.\n")
	}
	return text + core.AsTyped(h, "`relay revoke NUMBER` takes one back.\n")
}
