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
	// answerTimeout leaves time for a copy that is still on its way, and for the wait for a lock.
	answerTimeout = 2 * time.Minute
	// unlinkTimeout is shorter, as the other machine must not be able to hold up its own removal.
	unlinkTimeout = 15 * time.Second
)

// otherMachine is a running ServeLink on the machine that is being linked.
type otherMachine struct {
	name     string
	shell    remote.Shell
	home     string
	patience time.Duration // for each answer
	conn     *remote.Conn
	answers  *bufio.Scanner
}

// reach starts relay on the other machine: the probe that an earlier link installed, if one is
// named and relay is still there; else a copy of the job's program or of this one; else one found there.
func (l *Linker) reach(ctx context.Context, shell remote.Shell, installed string) error {
	h := l.host
	reached, machine, err := shell.Reach(ctx, h.Env)
	l.there = &otherMachine{name: l.name, shell: reached, patience: answerTimeout}
	if l.canDoWithoutThere() {
		l.there.patience = unlinkTimeout
	}
	if err != nil {
		return err
	}
	if err := l.there.start(ctx, h, machine, h.Abs(l.job.Program), installed); err != nil {
		return err
	}
	return l.there.checkNotSelf(ctx, h)
}

func (m *otherMachine) start(ctx context.Context, h host.Host, machine remote.Machine, program, installed string) (err error) {
	hint := fmt.Sprintf("Build this release for %[1]s, with `make dist` or `GOOS=%[2]s go build ./cmd/relay`. "+
		"Then give that file's path with --program, or put it on the PATH there.",
		machine.Platform, strings.Replace(machine.Platform, "/", " GOARCH=", 1))
	switch {
	case installed != "" && machine.Relay != "":
		m.conn, err = m.shell.Run(ctx, installed, FarCommand)
	case program != "":
		m.conn, err = m.shell.RunCopy(ctx, program, FarCommand)
	case machine.Platform == runtime.GOOS+"/"+runtime.GOARCH:
		hint = ""
		m.conn, err = m.shell.RunCopy(ctx, h.Executable, FarCommand)
	case machine.Relay != "":
		hint = "The relay there, " + machine.Relay + ", may be an earlier release or another program. " + hint
		m.conn, err = m.shell.Run(ctx, machine.Relay, FarCommand)
	default:
		cause := fmt.Sprintf("%s is %s and has no relay, and this one is for %s/%s", m.name, machine.Platform, runtime.GOOS, runtime.GOARCH)
		return problem.Coded("link_platform", cause, hint)
	}
	if err != nil {
		return err
	}
	m.answers = bufio.NewScanner(m.conn)
	m.answers.Buffer(nil, maxAnswer)
	var hello greeting
	if err := m.receive(ctx, &hello); err != nil {
		return problem.New("", fmt.Errorf("relay did not start on %s: %w", m.name, err), hint)
	}
	m.home = hello.Home
	return m.checkVersions(hello)
}

func (m *otherMachine) checkVersions(there greeting) error {
	switch {
	case there.Setup > setupProtocol || there.Link > link.Protocol:
		return problem.Coded(link.CodeVersion, "the relay on "+m.name+" is newer than this one", "Upgrade relay on this machine.")
	case there.Setup < setupProtocol || there.Link < link.Protocol:
		return problem.Coded(link.CodeVersion, "the relay on "+m.name+" is older than this one", "Upgrade relay there, or name a newer build with --program.")
	}
	return nil
}

// checkNotSelf holds this home's lock while the other side tries its own. Names and paths cannot
// tell a container that shares the home from one that has a copy.
func (m *otherMachine) checkNotSelf(ctx context.Context, h host.Host) error {
	unlock, err := txn.Lock(ctx, h.Home())
	if err != nil {
		return err
	}
	defer unlock()
	answer, err := m.ask(ctx, farRequest{Verb: verbLock})
	if err != nil || !answer.Locked {
		return err
	}
	return problem.Coded("link_self", m.name+" is this machine: it has the same home folder",
		"Sessions that share a home need no link: see `relay agents`. Give a container a home of its own.")
}

func (m *otherMachine) ask(ctx context.Context, request farRequest) (answer farAnswer, err error) {
	if err := json.NewEncoder(m.conn).Encode(request); err != nil {
		return farAnswer{}, m.conn.Err()
	}
	if err := m.receive(ctx, &answer); err != nil {
		return farAnswer{}, err
	}
	switch {
	case answer.Changed:
		return farAnswer{}, problem.New("", fmt.Errorf("on %s: %w", m.name, txn.ErrChanged), "Run the command again.")
	case answer.Error != nil:
		failure := &problem.Error{Code: answer.Error.Code, Cause: fmt.Errorf("on %s: %w", m.name, answer.Error)}
		if answer.Error.Hint != "" {
			failure.Hint = "On " + m.name + ": " + answer.Error.Hint
		}
		return farAnswer{}, failure
	}
	return answer, nil
}

func (m *otherMachine) receive(ctx context.Context, into any) error {
	waiting, cancel := context.WithTimeout(ctx, m.patience)
	defer cancel()
	defer context.AfterFunc(waiting, m.conn.Finish)()
	received := m.answers.Scan()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case waiting.Err() != nil:
		return problem.New("", errors.New(m.name+" has stopped answering"), "Run the command again.")
	case !received:
		return m.conn.Err()
	}
	if err := json.Unmarshal(m.answers.Bytes(), into); err != nil {
		return fmt.Errorf("%s said %.80q, which is not relay's answer", m.name, m.answers.Text())
	}
	return nil
}

// host is enough of the other machine to shorten its paths, and to spell its commands.
func (m *otherMachine) host(probe string) host.Host {
	return host.Host{Env: []string{"HOME=" + m.home}, Executable: probe}
}
