package probe

import (
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/problem"
)

func plain(verb string, more ...string) []string {
	return append([]string{verb, "--socket", "SOCKET"}, more...)
}

func TestPlainCommandsReachTheirRoutes(t *testing.T) {
	s := grant.Speller{Probe: "probe", Socket: "SOCKET", Plain: true}
	for want, words := range map[string][]string{
		"POST /send?to=al&reply_to=4 it's\n# so":    grant.SplitWords(s.Send("it's\n# so", "address", "al@direct", "reply_to", "4")),
		"POST /send?channel=c&thread_id=1 --to":     grant.SplitWords(s.Send("--to", "channel", "c", "thread_id", "1")),
		"POST /send?to=a%26channel%3Db%0D%0A input": grant.SplitWords(s.Send("-", "to", "a&channel=b\r\n")),
		"POST /connect/send?to=al hi":               grant.SplitWords(s.ConnectSend("hi", "al")),
		"POST /attachments/fetch?file_id=f1%26x ":   grant.SplitWords(s.Fetch("f1&x")),
		"GET /agents ": s.Words(grant.VerbAgents),
		"GET /whoami ": s.Words(grant.VerbWhoami),
	} {
		got := run(t, http.StatusOK, ok, "input", words[2:]...)
		if diff := cmp.Diff(outcome{Stdout: ok + "\n", Requests: []string{want}}, got); diff != "" {
			t.Errorf("%q: %s", words, diff)
		}
	}
}

func TestPlainCommandsRefuseBeforeConnecting(t *testing.T) {
	refusals := map[string][][]string{
		"only once":           {plain("send", "--to", "a", "--to=b", "--body", "x"), plain("send", "--to", "a", "--body", "x", "--body", "y")},
		"unexpected argument": {plain("send", "--to", "a", "--body", "a.txt", "b.txt"), plain("agents", "x"), plain("fetch-attachment", "f1", "f2")},
		"is required":         {plain("send", "--to", "a"), plain("connect-send", "--body", "x"), plain("fetch-attachment"), {"whoami"}},
		"give --to with": {
			plain("send", "--body", "x"), plain("send", "--to", "a", "--channel", "c", "--body", "x"),
			plain("send", "--to", "a", "--thread", "1", "--body", "x"), plain("send", "--channel", "c", "--reply-to", "1", "--body", "x"),
		},
	}
	for _, verb := range grant.PlainVerbs() {
		refusals["only once"] = append(refusals["only once"], plain(verb, "--socket=/other"))
		for _, flag := range []string{"--path", "--method", "--body-file", "--output", "--as"} {
			refusals["unknown flag"] = append(refusals["unknown flag"], plain(verb, flag, "x"))
		}
	}
	for cause, lines := range refusals {
		for _, args := range lines {
			if got := run(t, http.StatusOK, ok, "", args...); got.Exit != 2 || got.Requests != nil || !strings.Contains(got.Stderr, cause) {
				t.Errorf("%q: want a refusal for %q, got %+v", args, cause, got)
			}
		}
	}
}

func TestOnlyASandboxIsBlamedOnASandbox(t *testing.T) {
	for errno, blamed := range map[syscall.Errno]bool{syscall.EPERM: true, syscall.EACCES: false, syscall.ECONNREFUSED: false} {
		failure := problem.From(invocation{}.explainFailure(request{socket: "/s"}, &net.OpError{Op: "dial", Err: os.NewSyscallError("connect", errno)}))
		if strings.Contains(failure.Error(), "sandbox") != blamed || failure.Hint == "" {
			t.Errorf("%v: %v", errno, failure)
		}
	}
}

// FuzzWhatFollowsAPlainRule is FuzzWhatFollowsARule for the plain commands.
func FuzzWhatFollowsAPlainRule(f *testing.F) {
	for _, seed := range []string{"--to\x00a\x00--body\x00hi", "--channel=c#\x00--body=-", "--socket\x00/other", "f1/../../settings", "a\r\nHost: x"} {
		f.Add(seed)
	}
	parsers := map[string]func([]string) (request, error){
		"POST /send": plainCommands[grant.VerbSend].parse, "POST /connect/send": plainCommands[grant.VerbConnectSend].parse,
		"POST /attachments/fetch": plainCommands[grant.VerbFetch].parse, "GET /agents": plainCommands[grant.VerbAgents].parse,
	}
	f.Fuzz(func(t *testing.T, tail string) {
		for route, parse := range parsers {
			got, err := parse(append([]string{"--socket", "/s"}, strings.Split(tail, "\x00")...))
			if err != nil {
				continue
			}
			target, err := url.ParseRequestURI(got.path)
			if err != nil || got.socket != "/s" || got.method+" "+target.Path != route || strings.ContainsAny(got.path, " #") {
				t.Errorf("%s took %q as %+v", route, tail, got)
			}
		}
	})
}
