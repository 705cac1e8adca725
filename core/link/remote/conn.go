package remote

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	// LoginTimeout is how long a login may take, which a person may have to approve. It is what sshd allows by default.
	LoginTimeout = 2 * time.Minute
	// greetingTimeout is how long a shell may take to answer where no login is needed.
	greetingTimeout = 20 * time.Second
	// exitTimeout is how long a command has to exit by itself once its input has ended.
	exitTimeout = time.Second
	// finishTimeout is how long a script has to remove its files and exit.
	finishTimeout = 15 * time.Second
	// maxLoginOutput bounds the banners that are skipped.
	maxLoginOutput = 1 << 20
	maxStderr      = 4 << 10
)

var errSilent = errors.New("no shell answered")

// Conn is the input and output of a script on another machine.
type Conn struct {
	*bufio.Reader // of output
	shell         Shell
	cmd           *exec.Cmd
	input         io.WriteCloser
	output        *os.File
	stderr        tail
	exited        chan struct{}
	exit          error // set before exited is closed
	closing       sync.Once
}

// Start runs a one-line script, and returns once it has begun, past whatever the login printed.
// It never asks the person anything. The context bounds only the start.
func (s Shell) Start(ctx context.Context, script string) (*Conn, error) {
	return s.open(ctx, LoginTimeout, script+"; exit")
}

// open is Start for a shell that may go on to run another script.
func (s Shell) open(ctx context.Context, loginTimeout time.Duration, script string) (*Conn, error) {
	sharesLogin, timeout := s.LoggedIn(), greetingTimeout
	if s.UsesSSH() && !sharesLogin {
		timeout = loginTimeout
		if err := s.awaitTurn(ctx); err != nil {
			return nil, err
		}
	}
	c, err := s.spawn(sharesLogin)
	if err != nil {
		return nil, s.explain(err, "")
	}
	if err := c.begin(ctx, timeout, script); err != nil {
		return nil, err
	}
	return c, nil
}

// begin returns once the shell has begun a script. If it fails, the connection is closed.
func (c *Conn) begin(ctx context.Context, timeout time.Duration, script string) error {
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	stop := context.AfterFunc(waiting, c.kill)
	err := c.greet(script)
	if inTime := stop(); inTime && err == nil {
		return nil
	}
	c.Close()
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	case waiting.Err() != nil:
		return c.shell.explain(errSilent, c.stderr.String())
	}
	return c.Err()
}

func (s Shell) spawn(sharesLogin bool) (*Conn, error) {
	c := &Conn{shell: s, cmd: s.command(sharesLogin), exited: make(chan struct{})}
	// Not StdoutPipe, which Wait closes even if some output is unread.
	output, childOutput, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childOutput.Close()
	c.output = output
	c.Reader = bufio.NewReaderSize(output, 64<<10)
	c.cmd.Stdout = childOutput
	c.cmd.Stderr = &c.stderr
	c.cmd.WaitDelay = exitTimeout
	// With no terminal nothing can ask, and one signal reaches a ProxyCommand too.
	c.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	c.input, err = c.cmd.StdinPipe()
	if err == nil {
		err = c.cmd.Start()
	}
	if err != nil {
		output.Close()
		return nil, err
	}
	go func() {
		c.exit = c.cmd.Wait()
		close(c.exited)
	}()
	return c, nil
}

// greet sends the script, and skips all output before it. A shell reads a whole group before it
// runs any of it, so nothing that is sent after the marker can be taken for a command.
func (c *Conn) greet(script string) error {
	marker := "relay-" + rand.Text()
	if _, err := fmt.Fprintf(c.input, "{ echo %s; %s; }\n", marker, script); err != nil {
		return err
	}
	for skipped := 0; skipped < maxLoginOutput; {
		line, err := c.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
		if strings.HasSuffix(string(line), marker+"\n") {
			return nil
		}
		skipped += len(line)
	}
	return errSilent
}

func (c *Conn) Write(p []byte) (int, error) { return c.input.Write(p) }

// Close closes the script's input, waits briefly, and then kills the local command's process group.
func (c *Conn) Close() { c.closeAfter(exitTimeout) }

// Finish is Close with a longer timeout, for a script that has files to remove.
func (c *Conn) Finish() { c.closeAfter(finishTimeout) }

func (c *Conn) closeAfter(timeout time.Duration) {
	c.closing.Do(func() {
		c.input.Close()
		c.awaitExit(timeout)
		c.kill()
		<-c.exited
	})
}

func (c *Conn) kill() {
	_ = syscall.Kill(-c.cmd.Process.Pid, syscall.SIGKILL) // fails if the whole group has exited
	c.output.Close()
}

func (c *Conn) awaitExit(timeout time.Duration) bool {
	select {
	case <-c.exited:
		return true
	case <-time.After(timeout):
		return false
	}
}

// Err says why the connection ended, with a hint. Call it after a read or write has failed.
func (c *Conn) Err() error {
	if !c.awaitExit(exitTimeout) {
		return c.shell.explain(io.ErrUnexpectedEOF, c.stderr.String())
	}
	return c.shell.explain(c.exit, c.stderr.String())
}

// tail keeps the end of what a command prints on its standard error.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(len(t.text)-maxStderr, 0):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}
