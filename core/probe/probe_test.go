package probe

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

type outcome struct {
	Exit           int
	Stdout, Stderr string
	Requests       []string // method, target and body
}

// run runs the probe against a server that answers with status and body. The word SOCKET in
// args stands for its socket.
func run(t *testing.T, status int, answer, stdin string, args ...string) outcome {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "probe") // short, for the socket
	testkit.Must(t, err)
	defer os.RemoveAll(dir)
	socket := filepath.Join(dir, "s")
	listener, err := net.Listen("unix", socket)
	testkit.Must(t, err)
	defer listener.Close()
	requests := make(chan string, 10)
	go http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { //nolint:errcheck // until closed
		body, _ := io.ReadAll(r.Body)
		requests <- fmt.Sprintf("%s %s %s", r.Method, r.RequestURI, body)
		w.Header().Set("Location", "/settings")
		w.WriteHeader(status)
		fmt.Fprint(w, answer)
	}))

	var expanded []string
	for _, arg := range args {
		expanded = append(expanded, strings.ReplaceAll(arg, "SOCKET", socket))
	}
	var stdout, stderr strings.Builder
	exit := Main(host.Host{Env: []string{"HOME=" + dir}}, expanded, strings.NewReader(stdin), &stdout, &stderr)
	got := outcome{Exit: exit, Stdout: stdout.String(), Stderr: strings.ReplaceAll(stderr.String(), socket, "SOCKET")}
	for len(requests) > 0 {
		got.Requests = append(got.Requests, <-requests)
	}
	return got
}

func post(path string, more ...string) []string {
	return append([]string{"socket-request", "--socket", "SOCKET", "--method", "POST", "--path", path}, more...)
}

func read(more ...string) []string { return append([]string{"read", "--socket", "SOCKET"}, more...) }

const (
	ok  = `{"ok":true,"data":{"text":"hello"}}`
	ref = "1a2b3c4d5e6f"
)

func TestRequestsGoAsTheyAre(t *testing.T) {
	for want, args := range map[string][]string{
		"POST /send?to=a ":               post("/send?to=a"),
		"POST /send?to=a @/etc/hostname": post("/send?to=a", "--body", "@/etc/hostname"),
		"POST /send? --method":           post("/send?", "--body", "--method"),
		"POST /send? a=b":                post("/send?", "--body=a=b"),
		"POST /send? # in\r\nput\n":      post("/send?", "--body", "-"),
		"POST /send?a%20HTTP/1.1#b ":     post("/send?a HTTP/1.1#b"),
		"POST /send?/../settings ":       post("/send?/../settings"),
	} {
		got := run(t, http.StatusOK, ok, "# in\r\nput\n", args...)
		if diff := cmp.Diff(outcome{Stdout: ok + "\n", Requests: []string{want}}, got); diff != "" {
			t.Errorf("%q: %s", args, diff)
		}
	}
}

func TestRefusalsComeBeforeConnecting(t *testing.T) {
	for cause, lines := range map[string][][]string{
		"only once": {
			post("/send?", "--socket", "SOCKET"), post("/send?", "--socket=SOCKET"), post("/send?", "--method", "PATCH"),
			post("/send?", "--method=POST"), post("/send?", "--path", "/settings"), post("/send?", "--path=/settings"),
			post("/send?", "--body", "", "--body=b"), read(ref, "--socket=/other"), read("--socket", "/other", ref),
		},
		"unknown flag": {
			post("/send?", "--body-file", "/etc/hostname"), post("/send?", "-path", "/x"), post("/send?", "--pat=/x"),
			post("/send?", "--PATH=/x"), post("/send?", "--"), post("/send?", "-h"), post("/send?", "-"), read(ref, "--path=/x"),
		},
		"unexpected argument": {post("/send?", "x"), post("/send?", ""), post("/send?", "--body", "a.txt", "b.txt"), read(ref, ref)},
		"control character":   {post("/send?\r\nX: y"), post("/send?\t"), post("/send?\x7f"), post("/send?\u0085")},
		"12 hex digits":       {read(), read(ref[1:]), read(ref + "0"), read("1a2b3&x=5e6f"), read("")},
		"starts with /":       {post("http://elsewhere/x"), post("*"), post("/%zz")},
		"needs a value":       {post("/send?", "--body")},
		"required":            {{}, {"read", ref}, {"socket-request", "--socket", "SOCKET"}},
		"unknown command":     {{"\x1b[2J"}},
		"no arguments":        {{"serve", "--socket", "SOCKET"}},
	} {
		for _, args := range lines {
			got := run(t, http.StatusOK, ok, "", args...)
			if got.Exit != 2 || got.Requests != nil || got.Stdout != "" || !strings.Contains(got.Stderr, cause) || strings.Contains(got.Stderr, "\x1b") {
				t.Errorf("%q: want a refusal for %q, got %+v", args, cause, got)
			}
		}
	}
}

func TestAnswers(t *testing.T) {
	const refusal = `{"ok":false,"error":{"code":"no","message":"not so"}}`
	for name, test := range map[string]struct {
		status         int
		answer         string
		args           []string
		exit           int
		stdout, stderr string
	}{
		"a message":            {200, ok, read(ref), 0, "hello\n", ""},
		"escape codes":         {200, `{"ok":true,"data":{"text":"\u001b[2J\r\u009b"}}`, read(ref), 0, `\x1b[2J\r\u009b` + "\n", ""},
		"no message":           {200, `{"ok":true,"data":{}}`, read(ref), 1, "", "holds no message"},
		"a refused read":       {404, refusal, read(ref), 1, refusal + "\n", "not so"},
		"a refusal sent as OK": {200, refusal, post("/send?"), 1, refusal + "\n", "not so"},
		"a redirect":           {307, "moved", post("/send?"), 1, "moved\n", "HTTP 307"},
		"a redirected read":    {302, ok, read(ref), 1, "", "HTTP 302"},
	} {
		got := run(t, test.status, test.answer, "", test.args...)
		if got.Exit != test.exit || got.Stdout != test.stdout || !strings.Contains(got.Stderr, test.stderr) || len(got.Requests) != 1 {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestFailuresNameTheCause(t *testing.T) {
	for cause, got := range map[string]outcome{
		"limit of 1 MiB": run(t, http.StatusOK, ok, strings.Repeat("x", 1<<20+1), post("/send?", "--body", "-")...),
		"SOCKET.gone: no relay is listening\nRun `relay status`": run(t, http.StatusOK, ok, "", "read", "--socket", "SOCKET.gone", ref),
	} {
		if got.Exit != 1 || got.Requests != nil || !strings.Contains(got.Stderr, cause) {
			t.Errorf("want %q, got %+v", cause, got)
		}
	}
}

func TestTheHookIgnoresAnythingItIsGiven(t *testing.T) {
	if diff := cmp.Diff(outcome{}, run(t, http.StatusOK, ok, "not JSON", "claude-session-hook", "--stray")); diff != "" {
		t.Error(diff)
	}
}
