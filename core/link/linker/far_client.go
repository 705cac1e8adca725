package linker

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/files/txn"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/remote"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	maxAnswer = 32 << 20
	// answerTimeout leaves time for the copy of the program to arrive, and for the far end to wait for a lock.
	answerTimeout = 2 * time.Minute
	// unlinkTimeout is shorter, as the other machine must not be able to hold up its own removal.
	unlinkTimeout = 20 * time.Second
)

// farClient runs at the near end. It starts ServeFarEnd on the other machine, and sends it requests.
type farClient struct {
	name    string
	shell   remote.Shell
	home    string
	timeout time.Duration // for each answer
	conn    *remote.Conn
	answers *bufio.Scanner
}

// reach connects l.far to the other machine. installed is the probe that an earlier link put there,
// or "" to use another program.
func (l *Linker) reach(ctx context.Context, shell remote.Shell, installed string) error {
	h := l.host
	loginTimeout, timeout := remote.LoginTimeout, answerTimeout
	if l.farEndIsOptional() {
		loginTimeout, timeout = unlinkTimeout, unlinkTimeout
	}
	shell.Logins = remote.NewLogins(link.LoginsPath(l.folder))
	reached, machine, err := shell.InspectOrLogin(ctx, h.Env, loginTimeout)
	l.far = &farClient{name: l.name, shell: reached, timeout: timeout, conn: machine.Conn}
	if err != nil {
		return err
	}
	if err := l.far.start(ctx, h, machine, h.Abs(l.job.Program), installed); err != nil {
		return err
	}
	return l.far.checkNotSelf(ctx, h)
}

// start runs relay on the other machine, and reads its greeting. In order of preference it runs the
// installed probe, a copy of the given program, a copy of this program, or a relay found there.
func (c *farClient) start(ctx context.Context, h host.Host, machine remote.Machine, program, installed string) (err error) {
	hint := fmt.Sprintf("Build this release for %[1]s, with `make dist` or `GOOS=%[2]s go build ./cmd/relay`. "+
		"Then give that file's path with --program, or put it on the PATH there.",
		machine.Platform, strings.Replace(machine.Platform, "/", " GOARCH=", 1))
	switch {
	case installed != "" && machine.Relay != "":
		err = machine.Run(ctx, installed, FarCommand)
	case program != "":
		err = machine.RunCopy(ctx, program, FarCommand)
	case machine.Platform == runtime.GOOS+"/"+runtime.GOARCH:
		hint = ""
		err = machine.RunCopy(ctx, h.Executable, FarCommand)
	case machine.Relay != "":
		hint = "The relay there, " + machine.Relay + ", may be an earlier release or another program. " + hint
		err = machine.Run(ctx, machine.Relay, FarCommand)
	default:
		cause := fmt.Sprintf("%s is %s and has no relay, and this one is for %s/%s", c.name, machine.Platform, runtime.GOOS, runtime.GOARCH)
		return problem.Coded("link_platform", cause, hint)
	}
	if err != nil {
		return err
	}
	c.answers = bufio.NewScanner(c.conn)
	c.answers.Buffer(nil, maxAnswer)
	var hello greeting
	if err := c.receive(ctx, &hello); err != nil {
		return problem.New("", fmt.Errorf("relay did not start on %s: %w", c.name, err), hint)
	}
	c.home = hello.Home
	return c.checkVersions(hello)
}

func (c *farClient) checkVersions(there greeting) error {
	switch {
	case there.Setup > setupProtocol || there.Link > link.Protocol:
		return problem.Coded(link.CodeVersion, "the relay on "+c.name+" is newer than this one", "Upgrade relay on this machine.")
	case there.Setup < setupProtocol || there.Link < link.Protocol:
		return problem.Coded(link.CodeVersion, "the relay on "+c.name+" is older than this one", "Upgrade relay there, or name a newer build with --program.")
	}
	return nil
}

// checkNotSelf refuses a far end that has the same home folder. It holds this home's lock while the
// far end tries to lock its own, since names and paths cannot tell a container that shares the home
// from one that has a copy.
func (c *farClient) checkNotSelf(ctx context.Context, h host.Host) error {
	unlock, err := txn.Lock(ctx, h.Home())
	if err != nil {
		return err
	}
	defer unlock()
	answer, err := c.ask(ctx, farRequest{Verb: verbLock})
	if err != nil || !answer.Locked {
		return err
	}
	return problem.Coded("link_self", c.name+" is this machine: it has the same home folder",
		"Sessions that share a home need no link: see `relay agents`. Give a container a home of its own.")
}

func (c *farClient) ask(ctx context.Context, request farRequest) (answer farAnswer, err error) {
	if err := json.NewEncoder(c.conn).Encode(request); err != nil {
		return farAnswer{}, c.conn.Err()
	}
	if err := c.receive(ctx, &answer); err != nil {
		return farAnswer{}, err
	}
	switch {
	case answer.Changed:
		return farAnswer{}, problem.New("", fmt.Errorf("on %s: %w", c.name, txn.ErrChanged), "Run the command again.")
	case answer.Error != nil:
		failure := &problem.Error{Code: answer.Error.Code, Cause: fmt.Errorf("on %s: %w", c.name, answer.Error)}
		if answer.Error.Hint != "" {
			failure.Hint = "On " + c.name + ": " + answer.Error.Hint
		}
		return farAnswer{}, failure
	}
	return answer, nil
}

func (c *farClient) receive(ctx context.Context, into any) error {
	waiting, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	defer context.AfterFunc(waiting, c.conn.Finish)()
	received := c.answers.Scan()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case waiting.Err() != nil:
		return problem.New("", errors.New(c.name+" has stopped answering"), "Run the command again.")
	case !received:
		return c.conn.Err()
	}
	if err := json.Unmarshal(c.answers.Bytes(), into); err != nil {
		return fmt.Errorf("%s said %.80q, which is not relay's answer", c.name, c.answers.Text())
	}
	return nil
}

// host describes just enough of the other machine to shorten its paths, and to spell its commands.
func (c *farClient) host(probe string) host.Host {
	return host.Host{Env: []string{"HOME=" + c.home}, Executable: probe}
}
