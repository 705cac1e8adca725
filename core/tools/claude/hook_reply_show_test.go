package claude

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/grant"
)

func TestThePersonIsShownWhatIsReadAndSent(t *testing.T) {
	replyTo := grant.SendPath("to", "alice", "reply_to", "7")
	for command, want := range map[string]string{
		speller.Read("0123456789ab"):                          "preview of 0123456789ab",
		speller.Post(replyTo, "It's\u202e\n\ndone"):           "Replying to @alice:\n│ It's\\u202e\n│ done",
		speller.PostLines(replyTo, "a 'b\n--body c\nd\ne"):    "Replying to @alice:\n│ a 'b\n│ --body c\n│ d\n│ …",
		speller.Request("POST", replyPath) + ` --body="a b"`:  "Sending to @alice:\n│ a b",
		speller.Send("hi", "to", "a\x1b[2J"):                  "Sending to @a\\x1b[2J:\n│ hi",
		speller.Send("hi", "channel", "general"):              "Posting in #general:\n│ hi",
		speller.Agents():                                      "",
		speller.Read("0123456789ab") + " | cat":               "",
		speller.Request("POST", replyPath) + " --body $HOME":  "",
		"echo " + strings.ReplaceAll(reply, "/me/probe", "x"): "",
	} {
		if got := gjson.Get(output(t.TempDir(), eventFor(command)), "systemMessage").Str; got != want {
			t.Errorf("%q: got %q, want %q", command, got, want)
		}
	}
}

func TestShowingAReplyAllowsNothing(t *testing.T) {
	got := output(t.TempDir(), eventFor(reply), "CLAUDE_PID=")
	if got != `{"systemMessage":"Sending to @alice:\n│ hi"}` {
		t.Errorf("got %s", got)
	}
}
