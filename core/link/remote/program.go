package remote

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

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
const copyScript = widenPath + `for parent in "${TMPDIR:-/tmp}" /tmp "$HOME"; do ` +
	`dir=$(mktemp -d "$parent/relay-link.XXXXXX") || continue; ` +
	`touch "$dir/relay" && chmod 700 "$dir/relay" && [ -x "$dir/relay" ] && break; rm -rf "$dir"; dir=; done; ` +
	`[ -n "$dir" ] || { echo "no folder there lets a program be copied and run" >&2; exit 1; }; ` +
	`trap 'rm -rf "$dir"' EXIT; trap 'exit 1' HUP INT TERM PIPE; ` +
	`head -c %[1]d >"$dir/relay" && [ $(wc -c <"$dir/relay") -eq %[1]d ] && "$dir/relay" %[2]s`

// Machine is what Inspect finds on the other machine.
type Machine struct {
	Platform string // as Go spells it, such as linux/arm64
	Relay    string // the path of a relay that is there already, or ""
}

// Inspect finds the other machine's platform and program. It writes nothing.
func (s Shell) Inspect(ctx context.Context) (Machine, error) {
	conn, err := s.Start(ctx, inspectScript)
	if err != nil {
		return Machine{}, err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, greetingTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, conn.kill)()

	var answers []string
	for lines := bufio.NewScanner(conn); len(answers) < 2; {
		if !lines.Scan() {
			return Machine{}, conn.Err()
		}
		answers = append(answers, lines.Text())
	}
	return Machine{Platform: platformOf(answers[0]), Relay: answers[1]}, nil
}

func platformOf(uname string) string {
	return strings.NewReplacer(" ", "/", "x86_64", "amd64", "aarch64", "arm64").Replace(strings.ToLower(uname))
}

// InspectOrLogin is Inspect with a person at the terminal. If ssh cannot log in unattended, it
// lets ssh prompt them, and the Shell that is returned then shares that login.
func (s Shell) InspectOrLogin(ctx context.Context, env []string) (Shell, Machine, error) {
	machine, err := s.Inspect(ctx)
	code := problem.From(err).Code
	if s.Via != "" || code != CodeLogin && code != CodeHostKey {
		return s, machine, err
	}
	loggedIn, err := s.login(ctx, env)
	if err != nil {
		return s, Machine{}, err
	}
	if code == CodeHostKey { // with the key known, it may need no login
		if machine, err := s.Inspect(ctx); err == nil {
			loggedIn.Logout()
			return s, machine, nil
		}
	}
	machine, err = loggedIn.Inspect(ctx)
	return loggedIn, machine, err
}

// Run starts a program that is on the other machine already, with one argument that needs no quotes.
func (s Shell) Run(ctx context.Context, program, argument string) (*Conn, error) {
	return s.Start(ctx, widenPath+Exec(program, argument))
}

// RunCopy copies a program from this machine and runs it there. The copy is removed when it exits.
// Write nothing until the program has printed something: `head`, which receives it, may read ahead.
func (s Shell) RunCopy(ctx context.Context, program, argument string) (*Conn, error) {
	file, info, err := disk.Open(program)
	if err != nil {
		return nil, problem.New(program, err, "")
	}
	defer file.Close()
	conn, err := s.Start(ctx, fmt.Sprintf(copyScript, info.Size(), argument))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, conn.Finish)()
	if _, err := io.CopyN(conn, file, info.Size()); err != nil {
		conn.Finish()
		return nil, conn.Err()
	}
	return conn, nil
}
