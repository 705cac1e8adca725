package tooltest

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"sync"

	"agentrelay.invalid/relay/core/probe"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
)

// runsHooks is set in the second process of a test, in which Contract only calls serveHooks.
const runsHooks = "RELAY_TEST_RUNS_HOOKS"

type hookCall struct{ Verb, Input string }

// StartHooks starts a process to stand for the session of a tool that has only hooks. It returns
// the way to run one of the probe's hooks there, which gives the hook's output.
func (h *Home) StartHooks() func(verb, input string) string {
	// The relay takes a hook's parent for the session unless that is a shell, so find is the
	// session. Its child is this test again, which knows a made-up tool as the probe does not.
	test, _, _ := strings.Cut(h.Name(), "/")
	cmd := exec.Command("find", "/dev/null", "-exec", os.Args[0], "-test.run", "^"+test+"$", ";")
	cmd.Env = append([]string{runsHooks + "=1"}, h.Host.Env...)
	input, err := cmd.StdinPipe()
	testkit.Must(h, err)
	output, err := cmd.StdoutPipe()
	testkit.Must(h, err)
	testkit.Must(h, cmd.Start())
	h.Cleanup(func() {
		_ = input.Close()
		_ = cmd.Wait()
	})
	var oneAtATime sync.Mutex
	calls, answers := json.NewEncoder(input), json.NewDecoder(output)
	return func(verb, input string) (output string) {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		_ = calls.Encode(hookCall{verb, input}) // after the test has ended, there is no output
		_ = answers.Decode(&output)
		return output
	}
}

func serveHooks() {
	calls := json.NewDecoder(os.Stdin)
	for call := (hookCall{}); calls.Decode(&call) == nil; {
		var output strings.Builder
		h := host.Host{Env: os.Environ(), UID: os.Geteuid()}
		probe.Main(h, []string{call.Verb}, strings.NewReader(call.Input), &output, &output)
		_ = json.NewEncoder(os.Stdout).Encode(output.String()) // the test has ended
	}
}
