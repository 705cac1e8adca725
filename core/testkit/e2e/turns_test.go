//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/verify/model"
)

const scriptedTrouble = "the scripted model is out of order"

// longTexts are hard for a tool in different ways: many lines, one long line, and escapes.
var longTexts = strings.Repeat("¤\n", 2500) + strings.Repeat("語¤", 11_000) + "\n" + strings.Repeat("\x1b\"¤", 2500)

// Every row of windowKinds gets this check.
func TestALongMessageAFailedTurnAndEsc(t *testing.T) {
	for _, kind := range windowKinds {
		t.Run(kind.tool+" "+kind.name, func(t *testing.T) { kind.checkTurns(newOffice(t)) })
	}
}

func (kind windowKind) checkTurns(o *office) {
	open := kind.setUp(o)
	o.mustRelay("init", "--yes", "--tools", kind.tool)
	session := kind.tool + "-api"
	person := open()
	person.prompt("Call yourself Ann")

	o.dm(session, "count "+longTexts, "--file", o.write("long.txt", longTexts))
	if got, want := o.replyFrom(session), fmt.Sprint(2*strings.Count(longTexts, "¤")); got != want {
		o.t.Errorf("the model was shown %s marks of %s", got, want)
	}
	o.awaitStatus(session, "idle")
	o.waitingSender(session, "skim "+longTexts)(" only 1 of its") // while it waits, or with an automatic reply

	if !slices.Contains(person.noSignOf, "failure") {
		o.awaitStatus(session, "idle")
		o.waitingSender(session, "fail")(scriptedTrouble)
		o.exchange(session, "who", "Ann")
	}
	if slices.Contains(person.noSignOf, "Esc") {
		return
	}
	if person.terminal == nil {
		o.t.Fatal("its personAt needs a terminal")
	}
	// The session is reminded of the question whose turn failed, and that must be over before the next begins.
	o.until("the earlier questions to be settled", func() bool { return len(o.agent(session).Owes) == 0 })
	// Esc stops the command, or refuses it where the tool asks.
	o.awaitStatus(session, "idle")
	o.write("../api/hold", "while [ -e hold ]; do sleep 0.2; done\n")
	told := o.waitingSender(session, "hold")
	told("has read it")
	o.pressUntil(person.terminal, cmp.Or(person.escape, escapeKey), "the turn to stop", func() bool { return o.agent(session).Status == "idle" })
	told("interrupted by its user")
}

// waitingSender starts `relay send --wait`, and returns the way to wait until it has said something.
func (o *office) waitingSender(session, text string) (told func(news string)) {
	o.t.Helper()
	var said journal
	cmd := exec.CommandContext(o.t.Context(), relayProgram, "send", session, text, "--wait", "--as", "bob")
	cmd.Env = o.env()
	cmd.Stdout, cmd.Stderr = &said, &said
	must(o.t, cmd.Start())
	o.t.Cleanup(func() {
		_ = cmd.Wait()
		if o.t.Failed() {
			o.t.Logf("the sender of %.5q was told:\n%s", text, said.String())
		}
	})
	return func(news string) {
		o.t.Helper()
		o.until("the sender to be told "+news, func() bool { return strings.Contains(said.String(), news) })
	}
}

// troubledTurn answers the messages that checkTurns sends, and reports whether the latest is one.
func troubledTurn(c model.Conversation) (model.Answer, bool) {
	pointers := hints(strings.Join(c.Texts, "\n"), "read & reply")
	at := slices.IndexFunc(c.Results, func(r model.Result) bool { return len(pointers) > 0 && r.Command == pointers[len(pointers)-1] })
	if at < 0 {
		return model.Answer{}, false
	}
	since := c.Results[at:]
	switch capture(since[0].Output, `\n\n(\w+)`) {
	case "count":
		return countMarks(since), true
	case "fail":
		return model.Fail(http.StatusBadRequest, scriptedTrouble), true // no tool tries this again
	case "hold":
		return model.Run(holdCommand), len(since) == 1
	}
	return model.Answer{}, false
}

// countMarks reads every page of a message and of its attachment, and replies with how many marks it was shown.
func countMarks(results []model.Result) model.Answer {
	var next []string
	marks := 0
	for _, result := range results {
		marks += strings.Count(result.Output, "¤")
		next = slices.Concat(next, hints(result.Output, "next page"), hints(result.Output, "attachment"))
		if command := capture(result.Output, `"next":"(.*?)","`); command != "" {
			next = append(next, strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(command))
		}
	}
	if len(results) <= len(next) {
		return model.Run(next[len(results)-1])
	}
	if len(results) > len(next)+1 {
		return model.Say("Done.")
	}
	return model.Run(strings.Replace(hints(results[0].Output, "reply")[0], "your reply", fmt.Sprint(marks), 1))
}
