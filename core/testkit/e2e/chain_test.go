//go:build e2e

package e2e

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"agentrelay.invalid/relay/core/verify/model"
)

func TestAMessagePassesThroughEveryTool(t *testing.T) {
	// Codex needs a probe whose path has no quotes, and Gemini CLI one inside the home.
	o := newOfficeAt(t, "home")
	codex := o.newCodexHome(passOn)
	o.extraEnv = nil
	omp := o.setUpOmp(ompFolder, passOn, nil)
	qwen := o.setUpQwen(passOn)
	copilot := o.setUpCopilot(passOn)
	geminiEnv := o.setUpGemini(passOn)
	ids := []string{"claude", "codex", "opencode", "pi", "kilo", "omp", "qwen", "copilot", "gemini"}
	o.mustRelay("init", "--yes", "--tools", strings.Join(ids, ","))
	o.mustRelay("config", "set", "rights-check", "off") // the route goes up and down
	o.launchClaude(o.claude(claudeProgram(t, newestClaude), passOn), ".claude")
	codex.startDaemon()
	codex.open("codex-api")
	o.startOpenCode2(passOn)
	o.startPi(passOn)
	o.setUpOpenCode(kiloVersion, passOn, nil).open("api", "Hello.")
	omp.open()
	qwen.open()
	copilot.open()
	o.promptForEachMessage(o.openGemini(geminiEnv, &journal{}), "gemini-api")
	var names []string
	for _, id := range ids {
		name := id + "-api"
		o.until(name+" to join", func() bool { return o.agent(name).Name != "" })
		names = append(names, name)
	}

	o.dm(names[0], strings.Join(names[1:], " ")+" alice: hello")
	for _, name := range names[1:] { // each hop gets the usual patience
		o.until("the message to reach "+name, func() bool {
			return slices.ContainsFunc(o.loggedMessages(), func(m loggedMessage) bool { return slices.Contains(m.To, name) })
		})
	}
	if got, want := o.replyFrom(names[len(names)-1]), "hello, "+strings.Join(names, ", "); got != want {
		t.Errorf("the person got %q, want %q", got, want)
	}

	var hops, want, shownInOrder []string
	for _, message := range o.loggedMessages() {
		hops = append(hops, message.From+" > "+strings.Join(message.To, ",")+" "+message.State)
	}
	route := slices.Concat([]string{"alice"}, names, []string{"alice"})
	for i, to := range route[1:] {
		want = append(want, route[i]+" > "+to+" read")
		shownInOrder = append(shownInOrder, route[i], to)
	}
	if diff := cmp.Diff(want, hops); diff != "" {
		t.Errorf("the log's hops (-want +got):\n%s", diff)
	}
	shown := o.mustRelay("log")
	if !regexp.MustCompile("(?s)" + strings.Join(shownInOrder, ".*")).MatchString(shown) {
		t.Errorf("the log shows:\n%s", shown)
	}
	t.Log("\n" + shown)
	o.uninstallLeavesNothing(".claude/settings.json", ".codex/rules", ".config/opencode/plugins", ".pi/agent/extensions",
		".config/kilo/plugins", ompFolder+"/extensions", ".qwen/extensions/agent-relay", ".copilot/extensions", ".copilot/hooks",
		".gemini/extensions/agent-relay")
}

// passOn is a model that takes a message of the form "NAME…: TEXT", signs it and sends it to the
// first name. Its one command is the reply that it was handed, with another recipient.
func passOn(c model.Conversation) model.Answer {
	next := hints(strings.Join(c.Texts, "\n"), "read & reply")
	for _, result := range c.Results {
		for _, reply := range hints(result.Output, "reply") {
			route, text, _ := strings.Cut(messageText(result.Output), ":")
			to, rest, _ := strings.Cut(route, " ")
			signed := strings.TrimPrefix(rest+":"+text, ": ") + ", " + capture(c.All(), `This session is @(\S+)`)
			reply = regexp.MustCompile(`(--to |to=)[\w-]+( --reply-to |&reply_to=)\d+`).ReplaceAllString(reply, "${1}"+to)
			next = append(next, strings.Replace(reply, "your reply", signed, 1))
		}
	}
	return runNext(c, next)
}

// runNext runs the first of the commands that has not been run.
func runNext(c model.Conversation, commands []string) model.Answer {
	for _, command := range commands {
		if !slices.ContainsFunc(c.Results, func(done model.Result) bool { return done.Command == command }) {
			return model.Run(command)
		}
	}
	return model.Say("Done.")
}

// loggedMessage is an entry of `relay log`.
type loggedMessage struct {
	From, Text, State string
	To                []string
}

func (o *office) loggedMessages() []loggedMessage {
	o.t.Helper()
	var log struct{ Messages []loggedMessage }
	must(o.t, json.Unmarshal([]byte(o.mustRelay("log", "--json")), &log))
	return log.Messages
}
