package tui

import (
	"context"
	"errors"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/verify"
)

var (
	setup  = core.Job{Operation: record.Setup}
	roster = []api.Agent{
		{Name: "me", Kind: api.Person},
		{Name: "tool-api", Status: "idle", Folder: "/src/api", Branch: "main", Login: "/login", Pane: "work:1.0"},
	}
)

// agree starts a first setup, and goes as far as the y.
func agree(t *testing.T, prepare ...func(*flow)) *session {
	s := start(t, newHost(t, ".claude"), setup, prepare...)
	s.press(toConsent, "Make these changes?")
	return s
}

// atPingList goes on to the list of sessions, and has one appear in it.
func atPingList(t *testing.T) *session {
	s := agree(t)
	s.press("y", "Proved")
	s.press(enter, "No session yet")
	s.relay.rosters <- roster
	if list := s.press("", "Ping tool-api", "/src/api · branch main · login /login · pane work:1.0"); strings.Contains(list, "Ping me") {
		t.Errorf("a person is offered:\n%s", list)
	}
	return s
}

func wantIn(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

func TestEnterAloneRunsTheProofAndSendsNoPing(t *testing.T) {
	s := atPingList(t)
	s.press(enter, "● Done", "relay is set up")
	wantIn(t, s.finish(enter), "relay is set up\n", "send NAME TEXT", "console")
	if len(s.relay.sent) > 0 {
		t.Errorf("sent %v", s.relay.sent)
	}
}

func TestAPingShowsItsProgressAndItsReply(t *testing.T) {
	s := atPingList(t)
	s.press(down+enter, "It has read it.")
	s.relay.replies <- nil
	s.press("", "tool-api replied", "│ pong!")
	s.press(enter, "● Done")
	wantIn(t, s.finish(enter), "relay is set up\n")
	if len(s.relay.sent) != 1 || s.relay.sent[0].To != "tool-api" {
		t.Errorf("sent %v", s.relay.sent)
	}
}

func TestAPingThatFailsIsShownAndStaysInTheSummary(t *testing.T) {
	s := atPingList(t)
	s.relay.replies <- errors.New("the session has ended")
	s.press(down+enter, "No reply from tool-api", "the session has ended")
	wantIn(t, s.finish("q"), "not shown to work", "the session has ended")
}

func TestEscStopsWaitingForAReplyAndLeadsBackToTheProof(t *testing.T) {
	s := atPingList(t)
	s.press(down+enter, "It has read it.")
	s.press(esc, "Ping a session?")
	s.press(esc, "Proved")
	wantIn(t, s.finish("q"), "relay is set up\n")
}

func TestARelayThatCannotBeReachedIsShown(t *testing.T) {
	s := agree(t, func(f *flow) {
		f.connect = func(host.Host) (messenger, error) { return nil, errors.New("the socket is taken") }
	})
	s.press("y", "Proved")
	s.press(enter, "the socket is taken")
	wantIn(t, s.finish(enter+enter), "not shown to work", "the socket is taken")
}

func TestAProofThatFailsIsShownAndStaysInTheSummary(t *testing.T) {
	s := agree(t, func(f *flow) { f.verify = proves(verify.Asks) })
	s.press("y", "Not proved", "Should run without asking", "✗ asked  read a message")
	wantIn(t, s.finish(enter+enter+enter), "not shown to work", "1 of 1 failed")
}

func TestAProofThatCannotRunIsShown(t *testing.T) {
	s := agree(t, func(f *flow) {
		f.verify = func(context.Context, host.Host, verify.Options) (verify.Proof, error) {
			return verify.Proof{}, errors.New("there is no such program")
		}
	})
	s.press("y", "could not be run", "there is no such program")
	wantIn(t, s.finish("q"), "there is no such program")
}

func TestTheProofFillsInAndCanBeLeft(t *testing.T) {
	endless := func(f *flow) {
		f.verify = func(ctx context.Context, _ host.Host, options verify.Options) (verify.Proof, error) {
			options.Progress(proofOf(verify.Pending))
			<-ctx.Done()
			return verify.Proof{}, ctx.Err()
		}
	}
	s := agree(t, endless)
	s.press("y", "0 of 1 tried")
	s.press(esc, "Ping a session?")
	wantIn(t, s.finish("q"), "relay is set up\n")

	s = agree(t, endless)
	s.press("y", "0 of 1 tried")
	wantIn(t, s.finish("\x03"), "relay is set up\n")
}
