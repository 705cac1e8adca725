package codex

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"agentrelay.invalid/relay/core/api"
)

// fullAccess is the sandbox mode that turns the sandbox off. With a colon in front it names a profile.
const fullAccess = "danger-full-access"

// permissions are a thread's settings, as its rollout records them at each turn and each change.
type permissions struct {
	Policy   any    `json:"approval_policy"` // a name, or a table of the kinds of approval
	Reviewer string `json:"approvals_reviewer"`
	Profile  struct {
		Type  string `json:"type"`
		Files struct {
			Type    string      `json:"type"`
			Entries []fileEntry `json:"entries"`
		} `json:"file_system"`
	} `json:"permission_profile"`
}

// fileEntry is what a sandbox allows under one path, which is given as it is or by its kind.
type fileEntry struct {
	Access string
	Path   struct {
		Path  string
		Value struct{ Kind string }
	}
}

// opensTheDisk reports an entry with which a profile confines nothing, though Codex calls it restricted.
func (e fileEntry) opensTheDisk() bool {
	return e.Access == "write" && (e.Path.Value.Kind == "root" || e.Path.Path == "/")
}

func (p permissions) rights() api.Rights {
	switch {
	case p.Profile.Type == "disabled":
		return p.rightsWithoutSandbox()
	case p.Profile.Type == "managed" && p.Profile.Files.Type == "restricted" && !slices.ContainsFunc(p.Profile.Files.Entries, fileEntry.opensTheDisk):
		return p.rightsInSandbox()
	}
	return api.UnknownRights
}

// rightsWithoutSandbox returns Free under the policies that ask, if ever, only before a command
// leaves the sandbox. With no sandbox, those never ask.
func (p permissions) rightsWithoutSandbox() api.Rights {
	if _, isTable := p.Policy.(map[string]any); isTable || p.Policy == nil || p.Policy == "never" || p.Policy == "on-request" {
		return api.Free
	}
	return api.UnknownRights
}

// rightsInSandbox depends on who can let a command out of the sandbox: the person, or a model.
func (p permissions) rightsInSandbox() api.Rights {
	switch {
	case p.Policy == "never" || p.Reviewer == "" || p.Reviewer == "user":
		return api.Confined
	case p.Reviewer == "auto_review" || p.Reviewer == "guardian_subagent":
		return api.Judged
	}
	return api.UnknownRights
}

// startingConfig is what the settings files give a new thread, as the daemon merges them.
type startingConfig struct {
	Policy   any    `json:"approval_policy"`
	Reviewer string `json:"approvals_reviewer"`
	Sandbox  string `json:"sandbox_mode"`
	Profile  string `json:"default_permissions"`
}

// startingRights returns the rights of a thread that a window with these arguments starts in a folder.
func (d *daemon) startingRights(workDir string, arguments []string) api.Rights {
	var result struct{ Config *startingConfig }
	if d.call("config/read", map[string]string{"cwd": workDir}, &result) != nil || result.Config == nil {
		return api.UnknownRights
	}
	return result.Config.rightsWith(arguments)
}

func (c startingConfig) rightsWith(arguments []string) api.Rights {
	flags := pflag.NewFlagSet("codex", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.SetOutput(io.Discard)
	sandbox := flags.StringP("sandbox", "s", cmp.Or(c.Profile, c.Sandbox), "")
	policy := flags.StringP("ask-for-approval", "a", "", "")
	reviewed := flags.Bool("approve-for-me", false, "")
	bypass := flags.Bool("dangerously-bypass-approvals-and-sandbox", false, "")
	flags.BoolVar(bypass, "yolo", false, "")
	if len(arguments) == 0 || flags.Parse(arguments[1:]) != nil {
		return api.UnknownRights
	}

	start := permissions{Policy: c.Policy, Reviewer: c.Reviewer}
	if *policy != "" {
		start.Policy = *policy
	}
	switch {
	case *bypass:
		return api.Free
	case *reviewed:
		return api.Judged
	case strings.TrimPrefix(*sandbox, ":") == fullAccess:
		return start.rightsWithoutSandbox()
	}
	return start.rightsInSandbox()
}

// rightsOf returns the rights of the thread on screen. Before the thread's first prompt they can only
// be predicted, since /permissions then writes nothing. The first turn writes the real permissions
// to the rollout before any command runs.
func (f *finder) rightsOf(w *window, shown thread) api.Rights {
	if shown.permissions != nil {
		return shown.recordedRights()
	}
	// A new thread takes over the permissions of the one that the window has left.
	if left := slices.DeleteFunc(slices.Clone(w.views), func(v view) bool { return v.permissions == nil }); len(left) > 0 {
		return lastUsed(left).permissions.rights()
	}
	for _, last := range f.sessions {
		if last.Window == w.process && last.Rights != api.UnknownRights {
			return last.Rights
		}
	}
	return f.daemon.startingRights(shown.Folder, w.process.Arguments())
}

// recordedRights returns the rights that the rollout shows. A turn keeps the permissions that it
// started with, so after a change of mode during a turn the rights are unknown until the turn ends.
func (t thread) recordedRights() api.Rights {
	if t.isActive() && t.turnPermissions != nil && t.turnPermissions.rights() != t.permissions.rights() {
		return api.UnknownRights
	}
	return t.permissions.rights()
}
