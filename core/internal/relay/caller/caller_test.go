package caller

import (
	"os/exec"
	"testing"

	"agentrelay.invalid/relay/core/internal/relay/peer"
	"agentrelay.invalid/relay/core/internal/relay/relaytest"
	"agentrelay.invalid/relay/core/internal/testkit"
	"agentrelay.invalid/relay/core/internal/tool"
)

func TestANewSessionDoesNotSpeakAsTheOneThatStartedIt(t *testing.T) {
	rig := relaytest.New(t)
	child := exec.CommandContext(t.Context(), "sleep", "600")
	testkit.Must(t, child.Start())
	t.Cleanup(func() { _ = child.Wait() })
	process, _ := peer.Find(child.Process.Pid)

	beforeItJoined, _ := rig.Session()
	rig.Fake.Others = []tool.Session{{ID: "two", Process: process, Token: "its-own", Folder: "/inner", Inbox: rig.Fake}}
	asker, err := Claim{PID: process.PID, Tokens: []string{"its-own"}}.Identify(rig.Roster, beforeItJoined)
	if err != nil || asker.Name != "fake-inner" {
		t.Errorf("the caller is @%s: %v", asker.Name, err)
	}
}

func TestASessionThatDropsItsTokenIsNoPerson(t *testing.T) {
	rig := relaytest.New(t)
	daemon := exec.CommandContext(t.Context(), "sleep", "600")
	testkit.Must(t, daemon.Start())
	t.Cleanup(func() { _ = daemon.Wait() })
	process, _ := peer.Find(daemon.Process.Pid)
	rig.Fake.Others = []tool.Session{{ID: "two", Process: process, Token: "its-own", Folder: "/inner", Inbox: rig.Fake}}
	v, _ := rig.Session()
	if asker, err := (Claim{PID: process.PID, User: "alice"}).Identify(rig.Roster, v); err == nil {
		t.Errorf("the caller is @%s", asker.Name)
	}
}
