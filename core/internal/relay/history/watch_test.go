package history

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/events"
	"agentrelay.invalid/relay/core/internal/relay/relaytest"
	"agentrelay.invalid/relay/core/internal/relay/wire"
	"agentrelay.invalid/relay/core/internal/testkit"
)

func TestAWatcherHearsHeartbeatsThroughTrafficThatItDoesNotWant(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rig := relaytest.New(t)
		v, session := rig.Session()
		log := &Log{Shared: rig.Shared}
		watcher, err := log.Watch(v, session, Query{FromNow: true})
		testkit.Must(t, err)
		ctx, stop := context.WithTimeout(t.Context(), wire.DefaultPatience)
		defer stop()
		go func() {
			for ctx.Err() == nil {
				rig.Events.Publish(events.Stored, "")
				time.Sleep(eventGap / 3)
			}
		}()
		heartbeats := 0
		watcher.Run(ctx, func(event *wire.Event) error {
			if event == nil {
				heartbeats++
			}
			return nil
		})
		time.Sleep(eventGap) // for the traffic to end
		if heartbeats < 2 {
			t.Errorf("got %d heartbeats in the time after which a client gives up", heartbeats)
		}
	})
}
