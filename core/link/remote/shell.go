// Package remote runs a script on another machine: over the person's own ssh, or through any
// command that carries stdio, such as `docker exec -i`. Read shell.go first, then conn.go.
package remote

import (
	"cmp"
	"errors"
	"net/url"
	"os/exec"
	"path"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/lazy"
	"agentrelay.invalid/relay/core/sys/problem"
)

// Shell says how to get a shell on another machine. It is stored with a link, because the relay
// runs with none of the person's environment.
type Shell struct {
	Host   string   `json:"host,omitempty"`   // ssh's destination
	SSH    string   `json:"ssh,omitempty"`    // the ssh program
	Master string   `json:"master,omitempty"` // the control socket of an ssh that the person logged in to
	Via    string   `json:"via,omitempty"`    // a command in place of ssh
	Dir    string   `json:"dir,omitempty"`    // where that command was typed
	Env    []string `json:"env,omitempty"`

	Logins *Logins `json:"-"` // must be set before a shell that UsesSSH is started
}

// keptVariables are what ssh and the container tools need to find their helpers, their
// settings and their agent. None of them holds a secret.
var keptVariables = []string{
	"HOME", "USER", "LOGNAME", "PATH", "TMPDIR", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", AgentVariable, "KRB5CCNAME",
	"DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY", "CONTAINER_HOST",
	"KUBECONFIG", "AWS_PROFILE", "AWS_REGION", "CLOUDSDK_CONFIG",
}

var variableUse = lazy.Regexp(`\$\{?([A-Za-z_]\w*)`)

// farCommand starts a shell that reads the script from its input. Three bare words mean the
// same to every login shell, and survive a --via command that joins its arguments, as ssh does.
var farCommand = []string{"sh", "-c", "sh"}

// OverSSH returns the shell that ssh gives on a destination, such as box or me@box.
func OverSSH(h host.Host, destination string) (Shell, error) {
	program := h.LookPath("ssh")
	if program == "" {
		return Shell{}, problem.New("", errors.New("there is no ssh on the PATH"), "Install OpenSSH's client, or name another command with --via.")
	}
	return Shell{Host: destination, SSH: program, Env: environment(h, "", nil)}, nil
}

// Via returns the shell that a command gives when `sh -c SCRIPT` is appended to it.
func Via(h host.Host, command string) Shell {
	return Shell{Via: strings.TrimSpace(command), Dir: h.WorkDir, Env: environment(h, command, nil)}
}

// Renewed returns a Shell for the same machine, updated from the person's current environment.
func (s Shell) Renewed(h host.Host) (Shell, error) {
	if s.Via != "" {
		s.Env = environment(h, s.Via, s.Env)
		return s, nil
	}
	renewed, err := OverSSH(h, s.Host)
	renewed.Master = s.Master
	return renewed, err
}

// environment returns the kept variables, and those that a command uses. A variable that is
// stored already keeps its value, since it may decide which machine the command reaches.
func environment(h host.Host, command string, stored []string) (env []string) {
	names := slices.Clone(keptVariables)
	for _, match := range variableUse().FindAllStringSubmatch(command, -1) {
		names = append(names, match[1])
	}
	for _, name := range names {
		value := cmp.Or(host.Host{Env: stored}.Getenv(name), h.Getenv(name))
		if name == AgentVariable { // it moves with each login
			value = cmp.Or(h.Getenv(name), value)
		}
		if value != "" && !slices.Contains(env, name+"="+value) {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// String returns the command as the person would type it.
func (s Shell) String() string { return cmp.Or(s.Via, "ssh "+s.Host) }

// Exec returns the script that runs one program.
func Exec(program string, args ...string) string {
	script := "exec " + grant.Quote(program)
	for _, arg := range args {
		script += " " + grant.Quote(arg)
	}
	return script
}

// UsesSSH reports whether starting the shell is a login to an ssh server, as with --via 'tsh ssh box' too.
func (s Shell) UsesSSH() bool {
	return s.Host != "" || slices.ContainsFunc(strings.Fields(s.Via), func(word string) bool { return path.Base(word) == "ssh" })
}

// HostIn returns the host in any of ssh's destinations: box, me@box or ssh://me@box:22.
func HostIn(destination string) string {
	if address, err := url.Parse(destination); err == nil && address.Scheme == "ssh" {
		destination = address.Hostname()
	}
	return strings.ToLower(destination[strings.LastIndex(destination, "@")+1:])
}

func (s Shell) getenv(name string) string { return host.Host{Env: s.Env}.Getenv(name) }

func (s Shell) command(sharesLogin bool) *exec.Cmd {
	if s.Via == "" {
		return s.ssh(s.unattended(sharesLogin), farCommand...)
	}
	cmd := exec.Command("/bin/sh", "-c", s.Via+" "+strings.Join(farCommand, " "))
	cmd.Env = append([]string{}, s.Env...)
	cmd.Dir = "/"
	if disk.IsFolder(s.Dir) {
		cmd.Dir = s.Dir
	}
	return cmd
}
