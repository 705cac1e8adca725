package relay

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/printable"
)

const (
	commandTimeout = 10 * time.Second

	// exitTimeout is how long a command may go on once the relay is stopping, and how long what it
	// left in the background may hold its pipes.
	exitTimeout = time.Second

	maxStderr = 300 // bytes
)

// runCommand gives the person's command one event. Nothing of the event is in its arguments or its environment.
func (p *pager) runCommand(ctx context.Context, s store.PagerState, e pageEvent) error {
	running, end := context.WithCancelCause(context.WithoutCancel(ctx))
	defer end(nil)
	defer time.AfterFunc(p.timeout, func() { end(fmt.Errorf("it was ended after %v", p.timeout)) }).Stop()
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(exitTimeout, func() { end(errors.New("it was ended because the relay stopped")) })
	})()

	var stderr stderrStart
	h := p.Host
	command := exec.CommandContext(running, "/bin/sh", "-c", s.Command)
	command.Dir = h.Home()
	command.Env = append([]string{"HOME=" + h.Home(), "USER=" + h.UserName(), "AGENT_RELAY_HOME=" + string(p.Folder)}, s.Variables...)
	command.Stdin = strings.NewReader(edit.EncodeJSON(e) + "\n")
	command.Stderr = &stderr
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	command.WaitDelay = exitTimeout
	err := command.Run()
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case running.Err() != nil:
		return context.Cause(running)
	case len(stderr) > 0:
		return fmt.Errorf("%w: %s", err, printable.Line(strings.Join(strings.Fields(string(stderr)), " ")))
	}
	return err
}

// stderrStart keeps the start of what a command writes to standard error.
type stderrStart []byte

func (c *stderrStart) Write(data []byte) (int, error) {
	*c = append(*c, data[:min(len(data), maxStderr-len(*c))]...)
	return len(data), nil
}
