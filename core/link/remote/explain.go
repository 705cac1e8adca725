package remote

import (
	"cmp"
	"errors"
	"os/exec"
	"strings"

	"agentrelay.invalid/relay/core/sys/printable"
	"agentrelay.invalid/relay/core/sys/problem"
)

// The codes of the errors that this package returns.
const (
	CodeLogin       = "link_login"    // ssh needs a passphrase, a password or a code
	CodeHostKey     = "link_host_key" // ssh does not know the host's key, or it has changed
	CodeUnreachable = "link_unreachable"
)

// sshFailed is the exit status of ssh's own failures.
const sshFailed = 255

// proxyEnded is how ssh names the other end when a jump host's ssh, or a ProxyCommand, has exited. That
// program has its own LogLevel, and so may not have said why.
const proxyEnded = "UNKNOWN port 65535"

// proxyError is such an exit. The program may only have had something to ask.
type proxyError string

func (e proxyError) Error() string { return string(e) }

// explain turns a command's exit and its standard error into an error with a hint.
// ssh gives all its failures one exit status, so only its messages tell them apart.
func (s Shell) explain(end error, stderr string) error {
	status := 0
	if exit, ok := errors.AsType[*exec.ExitError](end); ok {
		status = exit.ExitCode()
	}
	said := func(words string) bool { return status == sshFailed && strings.Contains(stderr, words) }
	try := "`" + s.String() + " true`"
	code, cause, hint := CodeUnreachable, lastLine(stderr), "Check that "+try+" works."
	switch {
	case errors.Is(end, errSilent):
		cause = strings.TrimSuffix(end.Error()+": "+cause, ": ")
		hint = "Check that " + try + " ends by itself. If it logs in, a login file there must not read input or start another shell when there is no terminal."
	case said("IDENTIFICATION HAS CHANGED"):
		code, cause = CodeHostKey, "the host's key has changed"
		hint = "Run " + try + " and read ssh's warning. relay never accepts a host key for you."
	case said("Host key verification failed"):
		code, cause = CodeHostKey, "ssh does not know the host's key"
		hint = "Run " + try + " in a terminal, and check the key there. relay never accepts a host key for you."
	// A jump host that needed the person before is taken to need them again.
	case said("Permission denied ("), said("Too many authentication failures"), said(proxyEnded) && s.Master != "":
		code, cause = CodeLogin, cmp.Or(lastLineWith(stderr, "Permission denied ("), cause)
		hint = "Check that " + try + " works. If your key has a passphrase, add it to your agent with `ssh-add`."
	case said(proxyEnded):
		return &problem.Error{Code: code, Cause: proxyError(s.String() + ": the jump host or ProxyCommand ended: " + cause), Hint: hint}
	case end == nil && cause == "":
		cause = "the command ended, and said nothing"
		hint = "It must pass its input on, and give no terminal: `docker exec -i`, for example, and not `-it`."
	case cause == "":
		cause = end.Error()
	}
	return problem.Coded(code, s.String()+": "+cause, hint)
}

// lastLine is where a command gives its reason, after any banner.
func lastLine(text string) string {
	text = strings.TrimSpace(text)
	last := text[strings.LastIndex(text, "\n")+1:]
	return printable.Line(strings.TrimSpace(last))
}

// lastLineWith returns the last line that holds some words, or "".
func lastLineWith(text, words string) (last string) {
	for line := range strings.Lines(text) {
		if strings.Contains(line, words) {
			last = lastLine(line)
		}
	}
	return last
}
