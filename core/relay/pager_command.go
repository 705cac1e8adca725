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
	"agentrelay.invalid/relay/core/sys/printable"
)

const (
	deadline = 10 * time.Second

	// exitWait is how long a command may go on once the relay is stopping, and how long what it
	// left in the background may hold its pipes.
	exitWait = time.Second

	maxComplaint = 300 // bytes
)

// runCommand gives the person's command one event. Nothing of the event is in its arguments or its environment.
func (p *Pager) runCommand(ctx context.Context, s state, e event) error {
	running, end := context.WithCancelCause(context.WithoutCancel(ctx))
	defer end(nil)
	defer time.AfterFunc(p.deadline, func() { end(fmt.Errorf("it was ended after %v", p.deadline)) }).Stop()
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(exitWait, func() { end(errors.New("it was ended because the relay stopped")) })
	})()

	var said complaint
	h := p.Host
	command := exec.CommandContext(running, "/bin/sh", "-c", s.Command)
	command.Dir = h.Home()
	command.Env = append([]string{"HOME=" + h.Home(), "USER=" + h.UserName(), "AGENT_RELAY_HOME=" + string(p.Folder)}, s.Variables...)
	command.Stdin = strings.NewReader(edit.EncodeJSON(e) + "\n")
	command.Stderr = &said
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	command.WaitDelay = exitWait
	err := command.Run()
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case running.Err() != nil:
		return context.Cause(running)
	case len(said) > 0:
		return fmt.Errorf("%w: %s", err, printable.Line(strings.Join(strings.Fields(string(said)), " ")))
	}
	return err
}

// complaint keeps the start of what a command writes to standard error.
type complaint []byte

func (c *complaint) Write(data []byte) (int, error) {
	*c = append(*c, data[:min(len(data), maxComplaint-len(*c))]...)
	return len(data), nil
}
