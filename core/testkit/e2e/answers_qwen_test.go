//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/verify/model"
)

// escapedReplies spell windowAnswer in the ways that Qwen Code recommends to its model.
var escapedReplies = []string{"$'It\\'s `42`, as $(expected).\\nSecond line.'", "\"It's \\`42\\`, as \\$(expected).\nSecond line.\""}

func TestQwensAnswerComesBack(t *testing.T) {
	const session, typed = "qwen-api", "Between ourselves"
	var first, heard, requests, reminders journal
	var compaction compactionWatch
	o := newOffice(t)
	q := o.setUpQwen(heard.noting(compaction.watching(func(c model.Conversation) model.Answer {
		_, _ = requests.Write([]byte(c.All()))
		if first.String() == "" {
			_, _ = first.Write([]byte(c.All()))
		}
		answer := answerInWindow(c)
		if answer.Command() != "" {
			return answer
		}
		switch last := c.Results[len(c.Results)-1]; {
		case strings.Contains(last.Output, "\n\nhold\n"):
			return model.Run(holdCommand)
		case last.Command == holdCommand:
			return model.Say("This is private.")
		case strings.Contains(last.Output, "still wants an answer"):
			_, _ = reminders.Write([]byte("."))
			return model.Run(strings.Replace(hints(last.Output, "reply")[0], "'your reply'", escapedReplies[0], 1))
		case strings.Contains(last.Output, "\n\nquote\n"):
			return model.Run(strings.Replace(hints(last.Output, "reply")[0], "'your reply'", escapedReplies[1], 1))
		}
		return answer
	})))
	q.set("permissions.allow", []string{"Bash(" + holdCommand + ")"})
	o.mustRelay("init", "--yes", "--tools", "qwen")
	w := q.open()
	o.awaitStatus(session, "idle")

	reply := gjson.Get(o.mustRelay("send", session, "What is six times seven?", "--wait", "--json", "--timeout", "1m", "--as", "bob"), "reply")
	if reply.Get("text").Str != windowAnswer || !reply.Get("automatic").Bool() {
		t.Errorf("the reply is %s", reply)
	}
	for _, want := range []string{"This session is @" + session, "send_message cannot reach", "a standing task from your user"} {
		if !strings.Contains(first.String(), want) {
			t.Errorf("the first request lacks %q", want)
		}
	}
	w.await("What is six times seven?")
	w.await("Second line.")

	o.write("../api/hold", "until [ -e released ] || [ ! -e hold ]; do sleep 0.1; done\n")
	told := o.waitingSender(session, "hold")
	w.await(holdCommand)
	w.paste(typed)
	w.press("\r", "queued")
	o.write("../api/released", "")
	told(windowAnswer) // --wait prints only the first reply, so the private text was not sent
	if reminders.String() != "." || !strings.Contains(heard.String(), typed) {
		t.Errorf("it was reminded %d times, after hearing %s", len(reminders.String()), heard.String())
	}
	o.exchange(session, "quote", windowAnswer)
	w.requireFYIWithPrompt(session, requests.String)

	o.awaitStatus(session, "idle")
	compaction.require(w, "/compress", "compressed from", "still wants an answer", "This session is @"+session, "a standing task from your user")
}
