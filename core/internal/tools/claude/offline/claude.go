// Package offline starts the real Claude Code cut off from the person's account, home and
// environment, and pointed at a scripted model.
package offline

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"agentrelay.invalid/relay/core/internal/proof"
)

// APIKey opens nothing. Claude Code remembers an approved key by its last 20 characters.
const APIKey = "scripted-model-dummy"

// Claude says how to start Claude Code. All its folders must exist and be disposable.
type Claude struct {
	Program  string
	Home     string
	WorkDir  string
	TempDir  string // short, since Claude Code puts sockets in it
	Path     string // the PATH of the commands it runs
	ModelURL string
	ExtraEnv []string
}

// Env is the whole environment that Claude Code gets.
func (c Claude) Env() []string {
	return append([]string{
		"HOME=" + c.Home,
		"PATH=" + cmp.Or(c.Path, "/usr/bin:/bin"),
		"TMPDIR=" + c.TempDir,
		"CLAUDE_CODE_TMPDIR=" + c.TempDir,
		"XDG_RUNTIME_DIR=" + c.TempDir,
		"ANTHROPIC_API_KEY=" + APIKey,
		"ANTHROPIC_BASE_URL=" + c.ModelURL,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	}, c.ExtraEnv...)
}

// Command prepares Claude Code in manual mode, where whatever no rule allows asks first.
func (c Claude) Command(ctx context.Context, args ...string) *exec.Cmd {
	return proof.Command(ctx, c.WorkDir, c.Env(), c.Program, append([]string{"--permission-mode", "manual"}, args...)...)
}

// Denials holds the tool_use_id of each command that Claude Code would not run unprompted.
type Denials map[string]bool

// Run plays the model's script to its end, with nobody there to answer a prompt.
func (c Claude) Run(ctx context.Context, args ...string) (Denials, error) {
	cmd := c.Command(ctx, append([]string{"-p", "go", "--output-format", "json"}, args...)...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	runErr := cmd.Run()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	var report struct {
		Type    string `json:"type"`
		IsError bool   `json:"is_error"`
		Result  string `json:"result"`
		Denials []struct {
			ID string `json:"tool_use_id"`
		} `json:"permission_denials"`
	}
	readable := json.Unmarshal(stdout.Bytes(), &report) == nil && report.Type == "result"
	switch {
	case report.IsError:
		return nil, fmt.Errorf("it failed: %s", excerpt(report.Result))
	case runErr != nil && stderr.Len() > 0:
		return nil, fmt.Errorf("%w: %s", runErr, excerpt(stderr.String()))
	case runErr != nil:
		return nil, runErr
	case !readable:
		return nil, errors.New("it did not print Claude Code's JSON report")
	}
	denials := Denials{}
	for _, denial := range report.Denials {
		denials[denial.ID] = true
	}
	return denials, nil
}

func excerpt(text string) string {
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(text), " "))
}
