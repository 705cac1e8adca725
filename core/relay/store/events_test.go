package store

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAListenerHearsOnlyItsOwnEvents(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var bus EventBus
		listener := bus.Listen(func(e Event) bool { return e.Agent == "ann" })
		bus.Publish(Queued, "bob", 1)
		if listener.Wait(t.Context(), time.Minute) {
			t.Error("woken by another's event")
		}
		bus.Publish(Advanced, "ann", 2)
		woken := listener.Wait(t.Context(), time.Minute)
		if news := listener.Take(); !woken || !news.Concerns("ann", 2) || news.Concerns("ann", 3) || news.Concerns("bob", 1) {
			t.Errorf("woken = %t, with %+v", woken, news)
		}
	})
}

func TestAListenerThatFallsBehindMissesNothing(t *testing.T) {
	var bus EventBus
	listener := bus.Listen(func(Event) bool { return true })
	for id := range uint64(2 * maxPending) {
		bus.Publish(Advanced, "ann", id+1)
	}
	if news := listener.Take(); !news.Concerns("ann", 2*maxPending) || len(news) > maxPending {
		t.Errorf("the last event was lost, or %d were kept", len(news))
	}
}
