package claude

import (
	"cmp"
	"encoding/json"
	"net/url"
	"strings"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/core/tools/tool"
)

// withMessageForPerson adds a text to a hook's answer, which may be "". Claude Code shows the text
// in the window, and does not give it to the model.
func withMessageForPerson(answer, text string) string {
	if text == "" {
		return answer
	}
	fields := map[string]any{}
	_ = json.Unmarshal([]byte(answer), &fields) // "" leaves it empty
	fields["systemMessage"] = text
	return edit.EncodeJSON(fields)
}

// describeCommand tells the person what a command is about to read or send, since the window says only
// that a command ran. The guard must have found the command literal.
func describeCommand(run tool.HookRun, socket, command string) string {
	defer func() { _ = recover() }() // the hook's decision must not depend on this

	command, input := cutHereDocument(command)
	words := grant.SplitWords(command)
	if words[2] == grant.VerbRead {
		return run.Preview(socket, words[len(words)-1])
	}
	query, isSend := strings.CutPrefix(flagValue(words, "--path"), "/send?")
	destination, err := url.ParseQuery(query)
	if !isSend || err != nil {
		return ""
	}
	body := flagValue(words, "--body")
	if body == "-" {
		body = input
	}
	return sendTitle(destination) + ":\n" + printable.FirstLines(body)
}

func sendTitle(destination url.Values) string {
	if destination.Has("channel") {
		return "Posting in #" + printable.Line(destination.Get("channel"))
	}
	to := printable.Line(cmp.Or(destination.Get("to"), destination.Get("address")))
	if destination.Has("reply_to") {
		return "Replying to @" + to
	}
	return "Sending to @" + to
}

// cutHereDocument splits a literal command from the text of its here-document, if it has one.
func cutHereDocument(command string) (call, input string) {
	command = strings.TrimRight(command, "\n")
	end := command[strings.LastIndexByte(command, '\n')+1:]
	call, input, _ = strings.Cut(command, " <<'"+end+"'\n")
	return call, strings.TrimSuffix(input, end)
}

// flagValue returns the value of a probe's flag, or "".
func flagValue(words []string, flag string) string {
	for i, word := range words {
		if word == flag && i+1 < len(words) {
			return words[i+1]
		}
		if value, joined := strings.CutPrefix(word, flag+"="); joined {
			return value
		}
	}
	return ""
}
