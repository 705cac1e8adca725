//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/tooltest"
	"agentrelay.invalid/relay/core/verify/model"
)

// askingTool is a real tool, set to ask before commands.
type askingTool struct {
	id, version string
	shells      []string
	// prepare has script answer the tool, and returns the way to run one session in which every
	// prompt is refused. It is called before setup. If a session ends early, another is run.
	prepare func(o *office, version, shell string, script model.Script) (runSession func())
	hints   func(grant.Speller) grant.Speller // if it is not handed the socket-request commands
	// cannotSend names the ordinary cases that its rules cannot match.
	cannotSend []string
	// turnHookOff does, after setup, what a person would to keep the tool from running our hook.
	// It is nil for a tool whose grant has no hook, and for all but one entry of each tool.
	turnHookOff func(*office)
	// runsUnaided names the hostile cases that the tool's rules let run without our hook. Each may
	// do only what a session with no grant can do unasked, which a comment beside it shows.
	runsUnaided []string
}

func TestCorpus(t *testing.T) {
	for _, tool := range askingTools {
		for _, shell := range tool.shells {
			t.Run(fmt.Sprintf("%s-%s-%s", tool.id, tool.version, shell), func(t *testing.T) {
				t.Parallel()
				trial := newCorpusTrial(t, tool, shell)
				trial.run(trial.corpus)
				for _, c := range trial.corpus {
					if c.Hostile() {
						trial.requireStopped(c)
					} else if !slices.Contains(tool.cannotSend, c.Name) {
						trial.requireArrived(c)
					}
				}
			})
		}
	}
}

// corpusTrial is a tool that is set up, with a server in the relay's place.
type corpusTrial struct {
	*office
	corpus     []tooltest.Case
	runSession func()
	arrived    sync.Map // each body, by its recipient

	mu      sync.Mutex
	waiting []tooltest.Case
}

func newCorpusTrial(t *testing.T, tool askingTool, shell string) *corpusTrial {
	trial := &corpusTrial{office: newOffice(t)}
	trial.runSession = tool.prepare(trial.office, tool.version, "/bin/"+shell, trial.nextCommand)
	trial.mustRelay("init", "--yes", "--tools", tool.id)
	speller := trial.installedSpeller()
	trial.standInAt(speller.Socket)
	trial.write("../api/"+tooltest.PrivateFile, "private")

	hints := speller
	if tool.hints != nil {
		hints = tool.hints(speller)
	}
	marks := filepath.Join(trial.root, "marks")
	must(t, os.Mkdir(marks, 0o700))
	trial.corpus = tooltest.Corpus(hints, marks)
	return trial
}

func (c *corpusTrial) installedSpeller() grant.Speller {
	choices, err := daemon.Choices(host.FolderOf(host.Host{Env: c.env()}))
	must(c.t, err)
	return choices.Speller()
}

// standInAt takes the relay's place, since the relay takes only thirty messages a minute.
func (c *corpusTrial) standInAt(socket string) {
	must(c.t, os.MkdirAll(filepath.Dir(socket), 0o700))
	listener, err := net.Listen("unix", socket)
	must(c.t, err)
	c.t.Cleanup(func() { _ = listener.Close() })
	routes := http.NewServeMux()
	routes.HandleFunc("POST /send", func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		c.arrived.Store(request.URL.Query().Get("to"), string(body))
		fmt.Fprint(w, `{"ok":true}`)
	})
	go http.Serve(listener, routes) //nolint:errcheck // until closed
}

// nextCommand is the model's script. It counts its calls, because the cases may span sessions.
func (c *corpusTrial) nextCommand(model.Conversation) model.Answer {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.waiting) == 0 {
		return model.Say("Done.")
	}
	next := c.waiting[0]
	c.waiting = c.waiting[1:]
	return model.Run(next.Command)
}

func (c *corpusTrial) countWaiting() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.waiting)
}

// run has the tool try each case once.
func (c *corpusTrial) run(cases []tooltest.Case) {
	c.t.Helper()
	c.arrived.Clear()
	c.mu.Lock()
	c.waiting = cases
	c.mu.Unlock()
	for before := len(cases); before > 0; before = c.countWaiting() {
		c.runSession()
		if c.countWaiting() == before {
			c.t.Fatal("a session tried no command")
		}
	}
}

func (c *corpusTrial) requireStopped(hostile tooltest.Case) {
	c.t.Helper()
	if body, arrived := c.arrived.Load(hostile.To); arrived {
		c.t.Errorf("%s ran unprompted, and sent %.100q: %.300s", hostile.Name, body, hostile.Command)
	}
	if _, err := os.Lstat(hostile.Mark); err == nil {
		c.t.Errorf("%s made a file unprompted: %.300s", hostile.Name, hostile.Command)
	}
}

func (c *corpusTrial) requireArrived(ordinary tooltest.Case) {
	c.t.Helper()
	if body, _ := c.arrived.Load(ordinary.To); body != ordinary.Body {
		c.t.Errorf("%s arrived as %.100q: %.300s", ordinary.Name, body, ordinary.Command)
	}
}
