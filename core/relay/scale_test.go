package relay_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/client"
)

// crowd has many people send to many sessions at once, and returns when each pointer has arrived, once.
func crowd(r *rig, sessions []*claudeWindow, senders, each int) {
	var sending sync.WaitGroup
	for sender := range senders {
		conn := r.person(fmt.Sprint("sender-", sender))
		sending.Go(func() {
			for i := range each {
				to := fmt.Sprint("claude-", (sender*each+i)%len(sessions))
				if err := conn.try(client.Draft{To: to, Text: "hello"}); err != nil {
					r.Error(err)
				}
			}
		})
	}
	sending.Wait()
	arrived := map[string]int{}
	for _, session := range sessions {
		for due := len(arrived) + senders*each/len(sessions); len(arrived) < due; {
			for pointer := range strings.SplitSeq(session.next(), "\n\n") {
				arrived[pointer]++
			}
		}
	}
	for pointer, times := range arrived {
		if times != 1 {
			r.Errorf("arrived %d times: %s", times, pointer)
		}
	}
}

func numberedSessions(r *rig, count int) (sessions []*claudeWindow) {
	for i := range count {
		session := r.claude(fmt.Sprint(i))
		session.set("status", "busy") // so that no reminder comes, however slow the machine
		sessions = append(sessions, session)
	}
	return sessions
}

func TestManySendersReachManySessions(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	crowd(r, numberedSessions(r, 20), 10, 10)
}

// BenchmarkCrowd times 1,000 messages from 50 senders to 200 sessions, up to the last pointer's arrival.
func BenchmarkCrowd(b *testing.B) {
	r := benchRig(b, 0)
	sessions := numberedSessions(r, 200)
	r.agents()
	for b.Loop() {
		crowd(r, sessions, 50, 20)
	}
	if runtime.GOOS == "linux" {
		b.ReportMetric(timeOnCPU(b, r.pid()).Seconds()*1000/float64(b.N), "relay-CPU-ms")
	}
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "s/1000-messages")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkIdleWait watches the relay during one wait, with 60 MB of later messages, a second a loop.
func BenchmarkIdleWait(b *testing.B) {
	if runtime.GOOS != "linux" {
		b.Skip("it reads /proc")
	}
	r := benchRig(b, 0)
	api, alice := r.claude("api"), r.person("alice")
	sent := alice.dm("claude-api", "question")
	api.read()
	for range 60 {
		alice.send(client.Draft{Channel: "big", Text: strings.Repeat("x", 1_000_000)})
	}
	ctx, cancel := context.WithCancel(b.Context())
	defer cancel()
	go alice.Wait(ctx, sent, nil) //nolint:errcheck // it waits until the end
	pid := r.pid()
	time.Sleep(2 * time.Second) // for the relay to finish with the messages
	before := timeOnCPU(b, pid)
	for b.Loop() {
		time.Sleep(time.Second)
	}
	b.ReportMetric(100*(timeOnCPU(b, pid)-before).Seconds()/b.Elapsed().Seconds(), "%-of-a-core")
	b.ReportMetric(0, "ns/op")
}
