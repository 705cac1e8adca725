package claude

import (
	"strings"
	"testing"
)

func TestWhatTheProofCannotCarryOver(t *testing.T) {
	hook := func(matcher string) string {
		return `{"hooks":{"PreToolUse":[{"matcher":"` + matcher + `","hooks":[{"type":"command","command":"check"}]}]}}`
	}
	for settings, want := range map[string]string{
		`{"permissions":{"allow":[RULES],"defaultMode":"default"}}`: "",
		`{"permissions":{"defaultMode":"bypassPermissions"}}`:       "defaultMode",
		`{"sandbox":{"enabled":true}}`:                              "sandbox",
		`{"enabledPlugins":{"a@b":false,"c@d":["1"]}}`:              "",
		`{"enabledPlugins":{"a@b":true}}`:                           "plugins",
		`{"env":{"CLAUDE_CODE_SHELL_PREFIX":"jail"}}`:               "SHELL_PREFIX",
		hook("Edit|Write"):                                          "",
		hook("Edit|Bash"):                                           "hooks",
		hook(".*"):                                                  "hooks",
		hook(""):                                                    "hooks",
	} {
		h, path, text := files{"user": settings}.install(t)
		var got string
		for _, untried := range NewChecker(h, checkedSpeller).untried(path, text) {
			got += untried.Cause
		}
		if (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", settings, got, want)
		}
	}
}
