//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/verify/model"
)

func TestCopilotAnswersInItsWindow(t *testing.T) {
	trial := newExtensionTrial(t, "copilot")
	w := trial.setUpCopilot(func(c model.Conversation) model.Answer {
		if strings.Contains(c.All(), "\n\nping\n") {
			_, _ = trial.heard.Write([]byte(c.All()))
			return followInstructions(c)
		}
		return trial.script(c)
	}).open("--allow-tool", "shell(sh)", "-i", "Hello")
	trial.run(w, func(w *toolWindow) {
		w.paste(typedAside)
		trial.pressUntil(w.terminal, "\r", "the model to hear it", func() bool { return strings.Contains(trial.heard.String(), typedAside) })
	})

	trial.exchange(trial.session, "ping", "pong")
	for _, text := range []string{"Message from @alice: │ ping", "Reply to @alice: │ pong"} {
		w.awaitLoosely(text)
	}
	if !strings.HasPrefix(trial.heard.String(), "You are the GitHub Copilot CLI, a terminal assistant") {
		t.Error("the system prompt lost Copilot's own first sentence")
	}
	if strings.Contains(trial.heard.String(), "Message from @alice") {
		t.Error("the model saw what was meant for the window")
	}
}
