package relay_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/testkit"
)

const (
	busyStore = 100_000
	quitKey   = "\x03"
)

// busyRelay has a full store, a running session and one message to it.
func busyRelay(b *testing.B) commandLine {
	r := benchRig(b, busyStore)
	api := r.claude("api")
	r.person("tester").dm("claude-api", "the latest")
	api.read()
	return commandLine{r, r.Probe}
}

// BenchmarkLogCommand times the whole process. Filters that match little pass over every message.
func BenchmarkLogCommand(b *testing.B) {
	relay := busyRelay(b)
	for _, args := range []string{"log", "log --json", "log claude-api", "log #quiet", "log --since 0s"} {
		b.Run(args, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				start := time.Now()
				testkit.Must(b, relay.command(strings.Fields(args)...).Run())
				times = append(times, time.Since(start))
			}
			reportMedian(b, times)
		})
	}
}

// BenchmarkConsoleOpens times from the start of the process to the latest message on its terminal.
func BenchmarkConsoleOpens(b *testing.B) {
	relay := busyRelay(b)
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		console := relay.inWindow(relay.command("console"), 120, 40)
		console.draws("the latest")
		times = append(times, time.Since(start))
		console.press(quitKey)
		console.exits(0)
	}
	reportMedian(b, times)
}

// BenchmarkConsoleShowsMessage times from the start of a send to its text on the terminal.
func BenchmarkConsoleShowsMessage(b *testing.B) {
	relay := busyRelay(b)
	console := relay.inWindow(relay.command("console"), 120, 40)
	console.draws("the latest")
	alice := relay.person("alice")
	var times []time.Duration
	for b.Loop() {
		time.Sleep(time.Duration(len(times)*7%50) * time.Millisecond) // out of step with the frames
		text := fmt.Sprintf("news %d.", len(times))
		start := time.Now()
		alice.dm("tester", text)
		console.draws(text)
		times = append(times, time.Since(start))
	}
	reportMedian(b, times)
}

// BenchmarkConsoleIdle watches an open console and its relay, a second a loop.
func BenchmarkConsoleIdle(b *testing.B) {
	needsProc(b)
	relay := busyRelay(b)
	console := relay.inWindow(relay.command("console"), 120, 40)
	console.draws("the latest")
	time.Sleep(time.Second)
	pids := map[string]int{"console": console.cmd.Process.Pid, "relay": relay.pid()}
	before := map[string]time.Duration{}
	for name, pid := range pids {
		before[name] = timeOnCPU(b, pid)
	}
	drawn := len(console.stdout.String())
	for b.Loop() {
		time.Sleep(time.Second)
	}
	for name, pid := range pids {
		b.ReportMetric(100*(timeOnCPU(b, pid)-before[name]).Seconds()/b.Elapsed().Seconds(), name+"-%CPU")
	}
	b.ReportMetric(float64(len(console.stdout.String())-drawn), "bytes-drawn")
	b.ReportMetric(0, "ns/op")
}

func needsProc(b *testing.B) {
	if runtime.GOOS != "linux" {
		b.Skip("it reads /proc")
	}
}

func timeOnCPU(b *testing.B, pid int) (total time.Duration) {
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	testkit.Must(b, err)
	for _, thread := range threads {
		nanoseconds, err := strconv.Atoi(strings.Fields(testkit.Read(b, thread))[0])
		testkit.Must(b, err)
		total += time.Duration(nanoseconds)
	}
	return total
}

// BenchmarkPeakMemory reports the most that a command's process held.
func BenchmarkPeakMemory(b *testing.B) {
	needsProc(b)
	fill := func(relay commandLine, count int, draft client.Draft) {
		for range count {
			relay.person("tester").send(draft)
		}
	}
	for name, prepare := range map[string]func(commandLine) (args []string){
		"inbox check of 150 MiB": func(relay commandLine) []string {
			fill(relay, 150, client.Draft{To: "tester", Text: strings.Repeat("word", api.MaxText/4)})
			return []string{"message", "inbox", "check", "--json"}
		},
		"list of twelve 1 MB posts": func(relay commandLine) []string {
			fill(relay, 12, client.Draft{Channel: "big", Text: strings.Repeat("word", 250_000)})
			return []string{"log", "#big", "--threads", "--limit", "12", "--json"}
		},
		"send of ten 25 MB files": func(relay commandLine) []string {
			path := filepath.Join(relay.host.Home(), "large")
			testkit.Write(relay, path, "")
			testkit.Must(relay, os.Truncate(path, 25_000_000))
			return append([]string{"send", "tester", "files"}, slices.Repeat([]string{"--file", path}, 10)...)
		},
	} {
		b.Run(name, func(b *testing.B) {
			r := benchRig(b, 0)
			relay := commandLine{r, r.Probe}
			peak := 0.0
			for b.Loop() {
				peak = max(peak, peakMiB(b, relay.command(prepare(relay)...)))
			}
			b.ReportMetric(peak, "peak-MiB")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// peakMiB is an upper bound: Linux counts what the parent held at the fork, so that is cut first.
func peakMiB(b *testing.B, cmd *exec.Cmd) float64 {
	debug.FreeOSMemory()
	const resetPeak = "5"
	testkit.Must(b, os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0))
	testkit.Must(b, cmd.Run())
	return float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}
