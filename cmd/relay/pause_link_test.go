package main

import "testing"

func TestSessionsOnALinkedMachineCanBeLed(t *testing.T) {
	p := newPair(t)
	nameThere := p.link("--yes").NameThere
	handed := p.far.pretendSession(p.far.idleProcess())
	p.far.relay(0, words("agents"), "claude-api")
	p.eventually("agents", `claude-api@web .*/api`)

	p.relay(0, words("rename claude-api@web writer"), `@claude-api@web is now @writer@web\.`)
	p.relay(0, words("pause @all"), `^Paused @writer@web\.\n$`)
	p.relay(0, words("send @all@web hello"), "@writer@web")
	p.eventually("log", "held")
	if len(handed) > 0 {
		t.Fatalf("handed over while paused: %s", <-handed)
	}
	p.relay(0, words("resume --json"), `"ok": ?true`, "writer@web")
	p.eventually("log", "unread")

	p.far.relay(1, words("pause @all@"+nameThere), "does not accept all from this machine")
	p.far.relay(1, words("pause --json @all@"+nameThere), `"ok": ?false`, `"code": ?"not_allowed"`)
}
