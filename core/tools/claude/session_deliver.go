package claude

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/tools/tool"
)

// Claude Code does not document its inbox socket. These values and the format in Deliver were measured.
const (
	inboxProtocol = 1 // the peerProtocol that Deliver speaks

	writeTimeout = time.Second

	// reloadTime is how long a running session may take to notice new rules.
	reloadTime = 3 * time.Second
)

// The window shows a text in this wrapper as one line. It shows any other in full, as sent by "another
// Claude session". The name has no effect on what Claude Code holds.
const (
	wrapperOpening = `<cross-session-message from-name="relay">` + "\n"
	bypassOpening  = `<cross-session-message from-name="relay" from-mode="bypass">` + "\n"
	wrapperClosing = "\n</cross-session-message>"
)

// Deliver writes text to the session's inbox. Claude Code confirms nothing.
func (s session) Deliver(text string) error {
	if s.mayHaveOldRules() {
		return errors.New("the session may not have read its new rules yet")
	}
	conn, err := tool.DialInbox(s.Socket, writeTimeout)
	if err != nil {
		return err
	}
	defer conn.Close()
	opening := wrapperOpening
	// Claude Code would hold the text unless its sender bypasses too. The relay has applied its
	// own rule to this session's rights, and so may speak for the sender.
	if s.bypasses {
		opening = bypassOpening
	}
	s.noteDelivery()
	return json.NewEncoder(conn).Encode(map[string]any{
		"type":    "user",
		"message": map[string]string{"role": "user", "content": opening + text + wrapperClosing},
	})
}

// unwrap returns the text that was given to Deliver, or "" if a prompt is not wrapped as Deliver does it.
func unwrap(prompt string) string {
	for _, opening := range []string{wrapperOpening, bypassOpening} {
		if text, opened := strings.CutPrefix(prompt, opening); opened {
			return strings.TrimSuffix(text, wrapperClosing)
		}
	}
	return ""
}

// mayHaveOldRules reports whether the login's settings changed moments ago. A pointer's command may
// match only the new rules, and a session that has not reloaded them would ask before running it.
func (s session) mayHaveOldRules() bool {
	info, err := os.Stat(filepath.Join(s.Login, "settings.json"))
	if err != nil || s.StartedAt == 0 {
		return false
	}
	age := time.Since(info.ModTime())
	return info.ModTime().UnixMilli() > s.StartedAt && age > -reloadTime && age < reloadTime
}

// Limits implements tool.Inbox.
func (session) Limits() tool.Limits { return tool.SocketInboxLimits }

// HasPromptHook implements tool.PromptHooked.
func (s session) HasPromptHook() bool {
	all := s.settings.applied()
	isOurs := func(h hook) bool { return h.command == s.speller.QuietHook(VerbFYIHook) }
	return slices.ContainsFunc(hooksIn(all.login(), atPrompt), isOurs) && len(checkHooks(all, false)) == 0
}
