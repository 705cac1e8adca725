package exchange

import (
	"slices"

	"agentrelay.invalid/relay/core/link/transport"
	"agentrelay.invalid/relay/core/relay/store"
)

// outbox is where each unsent message of a link stands. Each is in one of its lists.
type outbox struct {
	waiting  unsentList     // for their turn
	inFlight unsentList     // on the server, with no state report yet
	passed   unsentList     // over, as they may not go now
	load     transport.Load // of those in flight
}

// unsent is a message that the other end has yet to store. Its ref and load are set once it has been read.
type unsent struct {
	key  store.DeliveryKey
	ref  string
	load transport.Load
}

// unsentList is in the order of sending.
type unsentList []*unsent

func (l unsentList) find(key store.DeliveryKey) (at int, found bool) {
	return slices.BinarySearchFunc(l, key, func(u *unsent, key store.DeliveryKey) int { return u.key.Compare(key) })
}

func (l *unsentList) add(u *unsent) {
	at, _ := l.find(u.key)
	*l = slices.Insert(*l, at, u)
}

// remove returns nil if the list does not have the message.
func (l *unsentList) remove(key store.DeliveryKey) *unsent {
	at, found := l.find(key)
	if !found {
		return nil
	}
	u := (*l)[at]
	if at == 0 { // as it mostly is, so the rest are not moved
		*l = (*l)[1:]
	} else {
		*l = slices.Delete(*l, at, at+1)
	}
	return u
}

func (o *outbox) update(joined, left []store.DeliveryKey) {
	slices.SortFunc(left, store.DeliveryKey.Compare)
	for _, key := range left {
		o.waiting.remove(key)
		o.passed.remove(key)
		if u := o.inFlight.remove(key); u != nil {
			o.load = o.load.Plus(-1, u.load)
		}
	}
	slices.SortFunc(joined, store.DeliveryKey.Compare)
	for _, key := range joined {
		o.waiting.add(&unsent{key: key})
	}
}

// oldest returns the first message in flight or else the first of any other, and false if there is none.
func (o *outbox) oldest() (store.DeliveryKey, bool) {
	for _, list := range []unsentList{o.inFlight, o.waiting, o.passed} {
		if len(list) > 0 {
			return list[0].key, true
		}
	}
	return store.DeliveryKey{}, false
}

// isOldestInFlight reports whether some message in flight precedes all that wait.
func (o *outbox) isOldestInFlight() bool {
	return len(o.inFlight) > 0 && (len(o.waiting) == 0 || o.refBefore(o.waiting[0]) != "")
}

// refBefore returns the ref of the message in flight that precedes one, or "".
func (o *outbox) refBefore(u *unsent) string {
	if at, _ := o.inFlight.find(u.key); at > 0 {
		return o.inFlight[at-1].ref
	}
	return ""
}

func (o *outbox) markInFlight(u *unsent) {
	o.inFlight.add(o.waiting.remove(u.key))
	o.load = o.load.Plus(1, u.load)
}

func (o *outbox) passOver(u *unsent) { o.passed.add(o.waiting.remove(u.key)) }

// sendAgain gives a new turn to the messages in flight that the server lacks, and to those that were passed over.
func (o *outbox) sendAgain(isLost func(ref string) bool) {
	again := o.passed
	o.passed = nil
	o.inFlight = slices.DeleteFunc(o.inFlight, func(u *unsent) bool {
		if !isLost(u.ref) {
			return false
		}
		again = append(again, u)
		o.load = o.load.Plus(-1, u.load)
		return true
	})
	for _, u := range again {
		o.waiting.add(u)
	}
}
