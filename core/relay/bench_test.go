package relay_test

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/testkit"
)

// benchRig runs the real program as the probe, over a store that holds some messages already.
func benchRig(b *testing.B, stored int) *rig {
	r := newRig(b)
	program, err := testkit.Build(b.TempDir(), "relay")
	testkit.Must(b, err)
	testkit.Must(b, os.Remove(r.Probe))
	testkit.Must(b, os.WriteFile(r.Probe, []byte(testkit.Read(b, program)), 0o700))
	r.host.ManagedDir = b.TempDir()
	r.editStore(func(s *store.Store) {
		for range stored / 1000 {
			batch, earlier := make([]*store.Message, 1000), store.Identity{ID: store.NewID(), Name: "claude-earlier"}
			for i := range batch {
				batch[i] = &store.Message{To: []store.Recipient{{Identity: earlier, Ref: store.NewID()}}, Text: strings.Repeat("word ", 40), Sent: time.Now()}
			}
			testkit.Must(b, s.Add(batch...))
		}
	})
	return r
}

func reportMedian(b *testing.B, times []time.Duration) {
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
	b.ReportMetric(0, "ns/op")
}

func forEachStoreSize(b *testing.B, bench func(*testing.B, *rig)) {
	for _, stored := range []int{0, 100_000} {
		b.Run(fmt.Sprint("stored=", stored), func(b *testing.B) { bench(b, benchRig(b, stored)) })
	}
}

// BenchmarkSendToPointer times from a person's send to the pointer's arrival in the inbox.
func BenchmarkSendToPointer(b *testing.B) {
	forEachStoreSize(b, func(b *testing.B, r *rig) {
		const burst = 25 // past which an inbox is paced, so a new session takes over
		api, alice := r.claude("api"), r.person("alice")
		alice.inbox()
		var times []time.Duration
		for b.Loop() {
			start := time.Now()
			alice.dm("claude-api", "ping")
			api.next()
			if times = append(times, time.Since(start)); len(times)%burst == 0 {
				api.kill()
				api = r.claude("api")
			}
		}
		reportMedian(b, times)
	})
}

// BenchmarkIdle watches a relay with a Claude session and a waiting OpenCode, a second a loop.
func BenchmarkIdle(b *testing.B) {
	if runtime.GOOS != "linux" {
		b.Skip("it reads /proc")
	}
	forEachStoreSize(b, func(b *testing.B, r *rig) {
		api := r.claude("api")
		r.person("alice").dm("claude-api", "ping")
		api.read()
		go r.poll(b.Context(), nil, "a idle") //nolint:errcheck // it waits until the end
		r.eventually("OpenCode", func() bool { return strings.Contains(r.names(), "opencode") })
		pid := r.pid()
		time.Sleep(2 * time.Second) // for the relay to finish starting
		before := timeOnCPU(b, pid)
		for b.Loop() {
			time.Sleep(time.Second)
		}
		resident, _ := strconv.ParseFloat(regexp.MustCompile(`VmRSS:\s*(\d+)`).FindStringSubmatch(testkit.Read(b, fmt.Sprint("/proc/", pid, "/status")))[1], 64)
		b.ReportMetric(resident/1024, "RSS-MiB")
		b.ReportMetric(100*(timeOnCPU(b, pid)-before).Seconds()/b.Elapsed().Seconds(), "%-of-a-core")
		b.ReportMetric(0, "ns/op")
	})
}
