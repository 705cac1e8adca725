package relay

import (
	"fmt"
	"os/exec"
	"testing"

	"agentrelay.invalid/relay/core/relay/relaytest"
	"agentrelay.invalid/relay/core/sys/proc"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
)

func TestANewSessionDoesNotSpeakAsTheOneThatStartedIt(t *testing.T) {
	rig := relaytest.New(t)
	child := exec.CommandContext(t.Context(), "sleep", "600")
	testkit.Must(t, child.Start())
	t.Cleanup(func() { _ = child.Wait() })
	process, _ := proc.Find(child.Process.Pid)

	beforeItJoined, _ := rig.Session()
	rig.Fake.Others = []tool.Session{{ID: "two", Process: process, Token: "its-own", Folder: "/inner", Inbox: rig.Fake}}
	asker, err := claim{PID: process.PID, Tokens: []string{"its-own"}}.identify(rig.Roster, beforeItJoined)
	if err != nil || asker.Name != "fake-inner" {
		t.Errorf("the caller is @%s: %v", asker.Name, err)
	}
}

func TestASessionThatDropsItsTokenIsNoPerson(t *testing.T) {
	rig := relaytest.New(t)
	daemon := exec.Command("sh", "-c", "exec 3<&0; cat <&3 & echo $!; wait")
	input, _ := daemon.StdinPipe()
	output, _ := daemon.StdoutPipe()
	testkit.Must(t, daemon.Start())
	defer daemon.Wait() //nolint:errcheck // it ends with its input
	defer input.Close()
	var command int
	_, err := fmt.Fscan(output, &command)
	testkit.Must(t, err)

	process, _ := proc.Find(daemon.Process.Pid)
	rig.Fake.Others = []tool.Session{{ID: "two", Process: process, Token: "its-own", Folder: "/inner", Inbox: rig.Fake}}
	v, _ := rig.Session()
	if asker, err := (claim{PID: command, User: "alice"}).identify(rig.Roster, v); err == nil {
		t.Errorf("the caller is @%s", asker.Name)
	}
	if asker, err := (claim{PID: command, User: "alice", Tokens: []string{"its-own"}}).identify(rig.Roster, v); asker.Name != "fake-inner" {
		t.Errorf("with its token, the caller is @%s: %v", asker.Name, err)
	}
}
