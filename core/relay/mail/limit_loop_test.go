package mail

import (
	"testing"

	"agentrelay.invalid/relay/core/relay/relaytest"
)

func TestPeopleHearOfALoopOnceThoughTheFirstNoticeWasNotStored(t *testing.T) {
	rig := relaytest.New(t)
	v, session := rig.Session()
	office := &Office{Store: rig.Store, Roster: rig.Roster, Gate: Gate{rig.Store, rig.Roster}}
	try := func() {
		if office.refuseLoop(&submission{view: v, sender: session}, "other", 1, nil) == nil {
			t.Error("the message was not refused")
		}
	}
	restore := rig.FailWrites()
	try()
	restore()
	try()
	try()
	if notices, err := rig.Store.Count(); notices != 1 || err != nil {
		t.Errorf("%d notices, want 1: %v", notices, err)
	}
}
