package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/relay/daemon"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/tools/claude"
)

// memoryRounds are extra rounds under GNU time, which would add its own start to a timed one.
const memoryRounds = 3

// samples are the measurements of one command.
type samples struct {
	milliseconds []float64
	peakKiB      int
}

func (s samples) median() float64 {
	return slices.Sorted(slices.Values(s.milliseconds))[len(s.milliseconds)/2]
}

func (s samples) String() string {
	return fmt.Sprintf("%.1f ms, %.0f MiB", s.median(), float64(s.peakKiB)/1024)
}

// home is a scratch home folder on the real disk.
type home struct {
	dir    string
	memory bool // measure memory rather than time
	input  string
}

func newHome(logins, rules int, memory bool) home {
	h := home{dir: must(os.MkdirTemp("/tmp", "bench")), memory: memory, input: "{}"}
	allow := make([]string, rules)
	for i := range allow {
		allow[i] = fmt.Sprintf(`      "Bash(make target-%d *)"`, i)
	}
	for i := range logins {
		login := ".claude"
		if i > 0 {
			login += fmt.Sprint("-", i)
			h.write(login+"/.claude.json", "{}")
		}
		h.write(login+"/settings.json", fmt.Sprintf("{\n  \"cleanupPeriodDays\": %d,\n  \"permissions\": {\n    \"allow\": [\n%s\n    ]\n  }\n}\n", i+1, strings.Join(allow, ",\n")))
	}
	check(os.Mkdir(filepath.Join(h.dir, "project"), 0o700))
	return h
}

func (h home) write(name, content string) {
	path := filepath.Join(h.dir, name)
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(content), 0o600))
}

func (h home) remove() { check(os.RemoveAll(h.dir)) }

// run measures one process from its start to its end, and returns its output.
func (h home) run(into *samples, args ...string) string {
	report := filepath.Join(h.dir, "peak")
	if h.memory {
		args = append([]string{*gnu, "--format=%M", "--output=" + report}, args...)
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stdin = filepath.Join(h.dir, "project"), strings.NewReader(h.input)
	cmd.Env = []string{"HOME=" + h.dir, "PATH=/usr/bin:/bin", "AGENT_RELAY_MANAGED_SETTINGS_DIR=" + h.dir, fmt.Sprint("CLAUDE_PID=", os.Getpid())}
	cmd.Env = append(cmd.Env, "QWEN_CODE_MESSAGING_SOCKET="+filepath.Join(h.dir, "qwen.sock")) // without it, Qwen Code's hook does nothing
	start := time.Now()
	output, err := cmd.CombinedOutput()
	took := time.Since(start)
	if err != nil {
		log.Fatalf("%q: %v\n%s", args, err, output)
	}
	if h.memory {
		into.peakKiB = max(into.peakKiB, must(strconv.Atoi(string(bytes.TrimSpace(must(os.ReadFile(report)))))))
	} else {
		into.milliseconds = append(into.milliseconds, took.Seconds()*1000)
	}
	return string(output)
}

// runHook poses as an interactive Claude Code session, so that the hook does all its work.
func (h home) runHook(into *samples) {
	self, _ := proc.Find(os.Getpid())
	h.write(fmt.Sprintf(".claude/sessions/%d.json", self.PID),
		fmt.Sprintf(`{"sessionId":"s","cwd":"/api","entrypoint":"cli","peerProtocol":1,"messagingSocketPath":"/nowhere","procStart":"%d"}`, self.Start))
	if output := h.run(into, h.speller().Probe, "relay", claude.VerbSessionHook); !strings.Contains(output, "claude-api") {
		log.Fatalf("the hook printed %q", output)
	}
}

// runReplyHook has the hook allow a reply that is too long for the rules.
func (h home) runReplyHook(into *samples) {
	speller := h.speller()
	command := speller.Send(strings.Repeat("A long reply. ", 1000), "to", "alice")
	h.input = fmt.Sprintf(`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":%q}}`, command)
	if output := h.run(into, speller.Probe, "relay", claude.VerbReplyHook, speller.Probe, speller.Socket); !strings.Contains(output, `"allow"`) {
		log.Fatalf("the reply hook printed %q", output)
	}
}

func (h home) stopRelay() { check(daemon.Stop(h.folder(), nil)) }

func (h home) folder() host.Folder { return host.FolderOf(host.Host{Env: []string{"HOME=" + h.dir}}) }

func (h home) speller() grant.Speller {
	return grant.Speller{Probe: host.ProbeIn(string(h.folder())), Socket: h.folder().Socket(os.Getuid())}
}
