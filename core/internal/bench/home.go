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

	"agentrelay.invalid/relay/core/internal/relay/peer"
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
}

func newHome(logins, rules int, memory bool) home {
	h := home{must(os.MkdirTemp("/tmp", "bench")), memory}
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
	cmd.Dir, cmd.Stdin = filepath.Join(h.dir, "project"), strings.NewReader("{}")
	cmd.Env = []string{"HOME=" + h.dir, "PATH=/usr/bin:/bin", "AGENT_RELAY_MANAGED_SETTINGS_DIR=" + h.dir}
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
	self, _ := peer.Find(os.Getpid())
	h.write(fmt.Sprintf(".claude/sessions/%d.json", self.PID),
		fmt.Sprintf(`{"sessionId":"s","cwd":"/api","entrypoint":"cli","peerProtocol":1,"procStart":"%d"}`, self.Start))
	probe := filepath.Join(h.dir, ".agent-relay-setup/bin/agent-relay-probe")
	if output := h.run(into, probe, "relay", "claude-session-hook"); !strings.Contains(output, "claude-api") {
		log.Fatalf("the hook printed %q", output)
	}
}
