package remote

import (
	"context"
	"crypto/rand"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// sshOptions overrule whatever in the person's ssh_config would break a link or widen it. They set no
// timeout, as ssh's own also run while a person approves a login or types a passphrase. A quieter
// LogLevel would hide the messages that explain reads.
var sshOptions = []string{
	"-T", "-o", "RemoteCommand=none", "-o", "PermitLocalCommand=no",
	"-a", "-x", "-o", "ClearAllForwardings=yes", "-k", "-o", "LogLevel=INFO",
}

func (s Shell) ssh(options []string, command ...string) *exec.Cmd {
	cmd := exec.Command(s.SSH, slices.Concat(sshOptions, options, []string{"--", s.Host}, command)...)
	cmd.Env = append([]string{}, s.Env...)
	cmd.Dir = "/"
	return cmd
}

// unattended returns the options that keep ssh from prompting. They also keep it off the person's
// own control master, behind which a network cut would go unnoticed.
func (s Shell) unattended(sharesLogin bool) []string {
	options := []string{"-o", "BatchMode=yes", "-o", "ControlMaster=no"}
	if sharesLogin { // without the ProxyCommand, ssh would log in by itself if the master failed
		return append(options, "-S", s.Master, "-o", "ProxyCommand=false")
	}
	return append(options, "-S", "none")
}

// LoggedIn reports whether the ssh that InspectOrLogin started still listens. Its socket is in a shared
// folder, so one that another user has put there does not count.
func (s Shell) LoggedIn() bool {
	info, err := os.Lstat(s.Master)
	if err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return false
	}
	conn, err := net.Dial("unix", s.Master)
	return err == nil && conn.Close() == nil
}

// login lets ssh ask the person for a passphrase, a code or whether to trust a host key. The shell
// that it returns shares that one connection, which ends a minute after its last use.
func (s Shell) login(ctx context.Context, env []string) (Shell, error) {
	if err := s.awaitTurn(ctx); err != nil {
		return Shell{}, err
	}
	s.Master = "/tmp/agent-relay-ssh-" + rand.Text() // not TMPDIR, which can be too long for a socket
	cmd := s.ssh([]string{"-f", "-N", "-o", "ControlMaster=yes", "-o", "ControlPersist=60", "-S", s.Master})
	cmd.Env = env
	var stderr tail
	cmd.Stderr = &stderr
	// ssh asks at the terminal, but prints the instructions for a one-time code on its standard error.
	if terminal, err := openTerminal(); err == nil {
		defer terminal.Close()
		cmd.Stderr = io.MultiWriter(&stderr, terminal)
	}
	cmd.WaitDelay = 100 * time.Millisecond // a ProxyCommand keeps the pipe open
	if err := cmd.Start(); err != nil {
		return Shell{}, s.explain(err, "")
	}
	stop := context.AfterFunc(ctx, func() { _ = cmd.Process.Signal(os.Interrupt) }) // so that ssh turns the echo back on
	defer stop()
	err := cmd.Wait()
	switch {
	case cmd.ProcessState.Success():
		return s, nil
	case ctx.Err() != nil:
		return Shell{}, ctx.Err()
	}
	return Shell{}, s.explain(err, stderr.String())
}

// openTerminal fails in the relay, which has none.
func openTerminal() (*os.File, error) { return os.OpenFile("/dev/tty", os.O_WRONLY, 0) }

// Logout ends the connection that InspectOrLogin made, if there is one.
func (s Shell) Logout() {
	if s.LoggedIn() {
		_ = s.ssh([]string{"-S", s.Master, "-O", "exit"}).Run() // otherwise it ends by itself
	}
}
