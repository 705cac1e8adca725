package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
)

// widenPath adds the usual places of a person's own programs, which a remote command's PATH lacks.
const widenPath = `PATH=$PATH:$HOME/.local/bin:$HOME/bin:$HOME/go/bin:/usr/local/bin:/opt/homebrew/bin; export PATH; `

// inspectScript prints the platform, and then the first relay that it finds or an empty line.
const inspectScript = widenPath + `echo "$(uname -s) $(uname -m)"; ` +
	`for found in "$(command -v relay)" "${AGENT_RELAY_HOME:-$HOME/.agent-relay-setup}/bin/agent-relay-probe" ""; do [ -x "$found" ] && break; done; ` +
	`echo "$found"`

// copyScript takes a program of a given size from its input, runs it and removes it. The test
// for -x fails on a file system that is mounted noexec.
const copyScript = `for parent in "${TMPDIR:-/tmp}" /tmp "$HOME"; do ` +
	`dir=$(mktemp -d "$parent/relay-link.XXXXXX") || continue; ` +
	`touch "$dir/relay" && chmod 700 "$dir/relay" && [ -x "$dir/relay" ] && break; rm -rf "$dir"; dir=; done; ` +
	`[ -n "$dir" ] || { echo "no folder there lets a program be copied and run" >&2; exit 1; }; ` +
	`trap 'rm -rf "$dir"' EXIT; trap 'exit 1' HUP INT TERM PIPE; ` +
	`head -c %[1]d >"$dir/relay" && [ $(wc -c <"$dir/relay") -eq %[1]d ] && "$dir/relay" %[2]s; exit`

// Machine is another machine, with a shell that waits there to run one program. So finding out what
// to run and running it take only one login.
type Machine struct {
	*Conn
	Platform string // as Go spells it, such as linux/arm64
	Relay    string // the path of a relay that is there already, or ""
}

// inspect finds the other machine's platform and program. It writes nothing.
func (s Shell) inspect(ctx context.Context, loginTimeout time.Duration) (Machine, error) {
	conn, err := s.open(ctx, loginTimeout, inspectScript)
	if err != nil {
		return Machine{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, greetingTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, conn.kill)()

	var answers [2]string
	for i := range answers {
		line, err := conn.ReadSlice('\n')
		if err != nil {
			conn.Close()
			return Machine{}, conn.Err()
		}
		answers[i] = strings.TrimSpace(string(line))
	}
	return Machine{Conn: conn, Platform: platformOf(answers[0]), Relay: answers[1]}, nil
}

func platformOf(uname string) string {
	return strings.NewReplacer(" ", "/", "x86_64", "amd64", "aarch64", "arm64").Replace(strings.ToLower(uname))
}

// InspectOrLogin reaches the other machine for a person at the terminal. If ssh cannot log in unattended
// within the timeout, it fails. If ssh has something to ask, it lets ssh prompt them, and the Shell
// that is returned then shares that login.
func (s Shell) InspectOrLogin(ctx context.Context, env []string, timeout time.Duration) (Shell, Machine, error) {
	shared := s.LoggedIn()
	machine, err := s.inspect(ctx, timeout)
	if shared && err != nil && ctx.Err() == nil { // a network cut has left the master with a dead connection
		s.Logout()
		machine, err = s.inspect(ctx, timeout)
	}
	code := problem.From(err).Code
	if s.Via != "" || code != CodeLogin && code != CodeHostKey && !errors.As(err, new(proxyError)) {
		return s, machine, err
	}
	loggedIn, err := s.login(ctx, env)
	if err != nil {
		return s, Machine{}, err
	}
	if code != CodeLogin { // with the key known, it may need no login
		if machine, err := s.inspect(ctx, timeout); err == nil {
			loggedIn.Logout()
			return s, machine, nil
		}
	}
	machine, err = loggedIn.inspect(ctx, timeout)
	return loggedIn, machine, err
}

// Run starts a program that is on the machine already, with one argument that needs no quotes.
func (m Machine) Run(ctx context.Context, program, argument string) error {
	return m.begin(ctx, greetingTimeout, Exec(program, argument))
}

// RunCopy copies a program from this machine and runs it there. The copy is removed when it exits.
// Write nothing until the program has printed something: `head`, which receives it, may read ahead.
func (m Machine) RunCopy(ctx context.Context, program, argument string) error {
	file, info, err := disk.Open(program)
	if err != nil {
		return problem.New(program, err, "")
	}
	defer file.Close()
	if err := m.begin(ctx, greetingTimeout, fmt.Sprintf(copyScript, info.Size(), argument)); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, m.Finish)()
	if _, err := io.CopyN(m, file, info.Size()); err != nil {
		m.Finish()
		return m.Err()
	}
	return nil
}
