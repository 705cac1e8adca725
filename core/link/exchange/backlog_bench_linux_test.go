package exchange_test

import (
	"fmt"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/relay/daemon"
)

// BenchmarkSendWithABacklog gives the relay's CPU time for one send over a link, while the other machine is off and
// messages wait for it. The sends are spaced out, so that none shares the work of another.
func BenchmarkSendWithABacklog(b *testing.B) {
	const sends = 50
	for _, waiting := range []int{0, 1000, 10_000} {
		b.Run(fmt.Sprint(waiting, "-waiting"), func(b *testing.B) {
			s := newServer(b)
			alice, bob := linkThrough(s)
			bob.stop()
			alice.awaitLink("link_absent")
			for range waiting {
				alice.send("bob@box", "it waits")
			}
			eventually(b, "the window to fill", func() bool { return s.stored() >= uint64(min(waiting, 2000)) })
			relay, _ := daemon.Find(alice.folder)
			before := cpuTime([]int{relay.PID})
			for range sends * b.N {
				alice.send("bob@box", "ping")
				time.Sleep(60 * time.Millisecond)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric((cpuTime([]int{relay.PID})-before).Seconds()*1000/float64(sends*b.N), "cpu-ms/send")
		})
	}
}
