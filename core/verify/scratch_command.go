package verify

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// Command prepares to run a tool with exactly that environment. The tool becomes the leader of a new Unix
// session, so that a terminal can be attached to it. Cancelling ctx kills its whole process group.
func Command(ctx context.Context, dir string, env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	return cmd
}

// Run runs the tool in the scratch folder, with env added to Env, and returns what it printed. If the tool
// fails, the error quotes the end of its output.
func (s Scratch) Run(ctx context.Context, env []string, args ...string) (string, error) {
	output, err := Command(ctx, s.WorkDir, append(s.Env(), env...), s.Program, args...).CombinedOutput()
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil && len(output) > 0:
		said := []rune(oneLine(string(output)))
		return "", fmt.Errorf("%w: %s", err, string(said[max(0, len(said)-300):]))
	}
	return string(output), err
}

// Excerpt returns the start of a tool's output on one line, for an error to quote.
func Excerpt(output string) string { return fmt.Sprintf("%.300s", oneLine(output)) }

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
