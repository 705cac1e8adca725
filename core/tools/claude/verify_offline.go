package claude

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/verify"
)

// OfflineAPIKey is a dummy key. Claude Code remembers an approved key by its last 20 characters.
const OfflineAPIKey = "scripted-model-dummy"

// Offline starts the real Claude Code cut off from the person's account, home and environment, and pointed
// at a scripted model. All its folders must exist and be disposable.
type Offline struct {
	Program  string
	Home     string
	WorkDir  string
	TempDir  string // short, since Claude Code puts sockets in it
	Path     string // the PATH of the commands it runs
	ModelURL string
	ExtraEnv []string
}

// Env is the whole environment that Claude Code gets.
func (c Offline) Env() []string {
	return append([]string{
		"HOME=" + c.Home,
		"PATH=" + cmp.Or(c.Path, "/usr/bin:/bin"),
		"TMPDIR=" + c.TempDir,
		"CLAUDE_CODE_TMPDIR=" + c.TempDir,
		"XDG_RUNTIME_DIR=" + c.TempDir,
		"ANTHROPIC_API_KEY=" + OfflineAPIKey,
		"ANTHROPIC_BASE_URL=" + c.ModelURL,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	}, c.ExtraEnv...)
}

// Command prepares Claude Code in manual mode, where whatever no rule allows asks first.
func (c Offline) Command(ctx context.Context, args ...string) *exec.Cmd {
	return verify.Command(ctx, c.WorkDir, c.Env(), c.Program, append([]string{"--permission-mode", "manual"}, args...)...)
}

// Run plays the model's script to its end, with nobody there to answer a prompt. It returns the tool_use_id
// of each command that Claude Code would not run unprompted.
func (c Offline) Run(ctx context.Context, args ...string) (map[string]bool, error) {
	cmd := c.Command(ctx, append([]string{"-p", "go", "--output-format", "json"}, args...)...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	runErr := cmd.Run()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	report := gjson.Parse(stdout.String())
	switch {
	case report.Get("is_error").Bool():
		return nil, fmt.Errorf("it failed: %s", verify.Excerpt(report.Get("result").Str))
	case runErr != nil && stderr.Len() > 0:
		return nil, fmt.Errorf("%w: %s", runErr, verify.Excerpt(stderr.String()))
	case runErr != nil:
		return nil, runErr
	case !gjson.Valid(report.Raw) || report.Get("type").Str != "result":
		return nil, errors.New("it did not print Claude Code's JSON report")
	}
	denials := map[string]bool{}
	for _, id := range report.Get("permission_denials.#.tool_use_id").Array() {
		denials[id.Str] = true
	}
	return denials, nil
}
