package gemini

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/tools/tool"
)

// plainFlags change nothing about which commands ask, or cannot while YOLO mode is disabled.
var plainFlags = []string{
	"--max-old-space-size", // Gemini CLI gives this one to Node itself
	"-m", "--model", "-p", "--prompt", "-i", "--prompt-interactive", "-r", "--resume", "--session-id", "-w", "--worktree",
	"-e", "--extensions", "-d", "--debug", "--approval-mode", "--include-directories", "--screen-reader", "-o", "--output-format",
}

// rights returns the rights of a Gemini CLI that has just started. Ctrl+Y turns YOLO mode on and off, and
// no hook or file shows it. So no session is known to be free, and one is confined only if that key is disabled.
func (c config) rights() api.Rights {
	for _, flag := range tool.ParseFlags(c.arguments) {
		if !slices.Contains(plainFlags, flag.Name) {
			return api.UnknownRights
		}
	}
	// Gemini CLI skips an administrator's file that others could have written, and the settings of a project that is not trusted.
	own := settingsFilesOf(c.host, c.folder)
	for _, path := range []*string{&own.defaults, &own.system} {
		if !onlyRootCanChange(*path) {
			*path = ""
		}
	}
	c.settings = own.read()
	untrusted := c
	own.project = ""
	untrusted.settings = own.read()
	if len(c.arguments) == 0 || !c.settings.Strongest("security.disableYoloMode").Bool() || c.allowsAnyCommand() || untrusted.allowsAnyCommand() {
		return api.UnknownRights
	}
	return api.Confined
}

// allowsAnyCommand reports whether a rule, in any mode, allows an arbitrary program. A rule that cannot
// be read may do so.
func (c config) allowsAnyCommand() bool {
	call := asMatched(map[string]any{"command": "unheard-of-program argument"})
	_, found := c.rulesFor(shell).first(func(r rule) bool {
		r.modes = nil
		return r.decision == allow && r.matches(call, defaultMode) || r.source == unreadableSource
	})
	return found
}

// onlyRootCanChange reports whether only root can change a file and the folders above it.
func onlyRootCanChange(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		info, err := os.Stat(path)
		if err != nil {
			return false
		}
		if owner, ok := info.Sys().(*syscall.Stat_t); !ok || owner.Uid != 0 || info.Mode().Perm()&0o022 != 0 {
			return false
		}
	}
	return true
}

// showsYOLO reports whether an event shows the one way into YOLO mode that no setting closes: a headless
// session enters it on leaving plan mode.
func showsYOLO(e event) bool {
	return e.Tool == "exit_plan_mode" && strings.Contains(e.result(), "YOLO")
}
