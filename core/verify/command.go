package verify

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// Command prepares a tool with exactly that environment. It leads a session of its own, so a
// terminal can be attached, and ending ctx ends its group.
func Command(ctx context.Context, dir string, env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	return cmd
}

// Run runs the tool to its end in the scratch folder, with more variables besides those of Env,
// and returns what it printed. If it fails, the error ends as its output does.
func (s Scratch) Run(ctx context.Context, env []string, args ...string) (string, error) {
	output, err := Command(ctx, s.WorkDir, append(s.Env(), env...), s.Program, args...).CombinedOutput()
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil && len(output) > 0:
		said := []rune(strings.Join(strings.Fields(string(output)), " "))
		return "", fmt.Errorf("%w: %s", err, string(said[max(0, len(said)-300):]))
	}
	return string(output), err
}
