//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/verify/model"
)

// replier is a machine that is set up, with a server in the relay's place that keeps each body
// by its recipient. The relay itself takes only thirty messages a minute from a session.
type replier struct {
	*machine
	speller grant.Speller
	shell   string
	arrived sync.Map
}

func newReplier(t *testing.T, portable bool) *replier {
	r := &replier{machine: newMachine(t, "Zoë's home"), shell: "/bin/bash"}
	folder := host.FolderOf(host.Host{Env: r.env()})
	r.speller = grant.Speller{Probe: host.ProbeIn(string(folder)), Socket: folder.Socket(os.Geteuid())}
	spelling := "--no-portable"
	if portable {
		spelling = "--portable"
		r.speller.Home = r.home
	}
	r.mustRelay("init", "--yes", "--tools", "claude", spelling)
	must(t, os.MkdirAll(filepath.Dir(r.speller.Socket), 0o700))
	listener, err := net.Listen("unix", r.speller.Socket)
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { //nolint:errcheck // until closed
		body, _ := io.ReadAll(request.Body)
		r.arrived.Store(request.URL.Query().Get("to"), string(body))
		fmt.Fprint(w, `{"ok":true}`)
	}))
	return r
}

// outgoing is a reply in one of its two forms.
type outgoing struct{ to, command, body string }

func (r *replier) bothForms(replies ...string) (all []outgoing) {
	for i, reply := range replies {
		quoted, lines := fmt.Sprint("quoted", i), fmt.Sprint("lines", i)
		all = append(all,
			outgoing{quoted, r.speller.Post(grant.SendPath("to", quoted), reply), reply},
			outgoing{lines, r.speller.PostLines(grant.SendPath("to", lines), reply), reply + "\n"})
	}
	return all
}

// send has one session try the replies, and returns those that did not arrive as they were.
func (r *replier) send(program string, replies []outgoing, flags ...string) (lost []outgoing) {
	r.arrived.Clear()
	var commands []string
	for _, reply := range replies {
		commands = append(commands, reply.command)
	}
	claude := r.claude(program, model.InOrder(commands...))
	claude.ExtraEnv = []string{"SHELL=" + r.shell}
	_, err := claude.Run(r.t.Context(), flags...)
	must(r.t, err)
	return slices.DeleteFunc(slices.Clone(replies), func(reply outgoing) bool {
		body, _ := r.arrived.Load(reply.to)
		return body == reply.body
	})
}

// Each reply goes in both forms through both versions: in a portable setup with one of them,
// and with absolute paths with the other. A third of them go through zsh.
func TestVariedRepliesArriveByteForByte(t *testing.T) {
	replies := variedReplies(240)
	for i, version := range []string{oldestClaude, newestClaude} {
		for j, batch := range slices.Collect(slices.Chunk(replies, 40)) {
			portable := (i+j)%2 == 1
			t.Run(fmt.Sprintf("%s batch %d portable %v", version, j, portable), func(t *testing.T) {
				t.Parallel()
				r := newReplier(t, portable)
				if j/2%2 == 1 {
					r.shell = "/bin/zsh"
				}
				for _, lost := range r.send(claudeProgram(t, version), r.bothForms(batch...)) {
					got, _ := r.arrived.Load(lost.to)
					t.Errorf("%s, of %d bytes: %.300q\narrived as %.300q", lost.to, len(lost.body), lost.body, got)
				}
			})
		}
	}
}

// The reply hook says nothing of a plain read, so the rules alone must carry it in every mode.
func TestAPlainReadNeedsOnlyTheRules(t *testing.T) {
	forEachClaude(t, func(t *testing.T, program string) {
		r := newReplier(t, true)
		for _, mode := range []string{"plan", "dontAsk", "acceptEdits", "auto"} {
			r.arrived.Clear()
			_, err := r.claude(program, model.InOrder(r.speller.Read("0123456789ab"))).
				Run(t.Context(), "--permission-mode", mode, "--settings", `{"disableAllHooks": true}`)
			if _, arrived := r.arrived.Load(""); err != nil || !arrived { // a read has no recipient
				t.Errorf("in %s mode, the read did not run: %v", mode, err)
			}
		}
	})
}

func TestADenyInAFlagBeatsTheReplyHook(t *testing.T) {
	const deny = `{"permissions": {"deny": ["Bash(agent-relay-probe *)"]}}`
	r := newReplier(t, false)
	r.write("deny.json", deny)
	replies := r.bothForms(strings.Repeat("long ", 2500))
	if lost := r.send(claudeProgram(t, oldestClaude), replies, "--disallowedTools", "Bash(rm *)"); len(lost) > 0 {
		t.Errorf("a rule for another command stopped %d replies", len(lost))
	}
	for _, flags := range [][]string{{"--disallowedTools", "Bash(agent-relay-probe *)"}, {"--settings", deny}, {"--settings", filepath.Join(r.home, "deny.json")}} {
		if stopped := r.send(claudeProgram(t, oldestClaude), replies, flags...); len(stopped) != len(replies) {
			t.Errorf("%q stopped only %d of %d replies", flags, len(stopped), len(replies))
		}
	}
}

func TestThePersonsRulesBeatTheReplyHook(t *testing.T) {
	forEachClaude(t, func(t *testing.T, program string) {
		for _, c := range []struct {
			list, rule string
			portable   bool
		}{
			{list: "ask", rule: "Bash"},
			{list: "ask", rule: "Bash(agent-relay-probe *)"},
			{list: "deny", rule: "Bash(agent-relay-probe:*)", portable: true},
			{list: "deny", rule: "Bash(*socket-request*)"},
			{list: "ask", rule: "Bash(*'/send?*)", portable: true},
		} {
			r := newReplier(t, c.portable)
			var settings jsonObject
			must(t, json.Unmarshal([]byte(testkit.Read(t, filepath.Join(r.home, ".claude/settings.json"))), &settings))
			settings["permissions"].(jsonObject)[c.list] = []string{c.rule}
			r.write(".claude/settings.json", asJSON(t, settings))
			replies := r.bothForms("pong", "a\n# b", "a\u00a0b", strings.Repeat("long ", 3000))
			if stopped := r.send(program, replies); len(stopped) != len(replies) {
				t.Errorf("%s %s stopped only %d of %d replies", c.list, c.rule, len(stopped), len(replies))
			}
		}
	})
}
