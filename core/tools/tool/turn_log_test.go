package tool

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/testkit"
)

// Each text is unique, so a closing text names the turn that it came from.
func TestOnlyATurnThatRelayAlonePromptedHasAClosingText(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		var log TurnLog
		var thisTurn, want []string // thisTurn also holds what the person said in abandoned turns
		var isRunning bool
		events := rapid.SliceOfN(rapid.SampledFrom([]string{"pointer", "pointer", "typed", "missed", "text", "text", "call", "abandon", "finish", "finish"}), 0, 60).Draw(t, "events")
		got := map[string]bool{}
		for i, event := range events {
			at := time.Unix(int64(i+1), 0)
			thisTurn = append(thisTurn, event)
			isRunning = isRunning || event == "pointer" || event == "typed" || event == "missed"
			switch event {
			case "pointer", "typed":
				log.Prompt(at, event == "pointer")
			case "missed":
				log.Missed(at)
			case "text":
				log.Say(fmt.Sprint(i))
			case "call":
				log.Say("")
			case "abandon":
				log.Abandon()
				isRunning = false
				thisTurn = slices.DeleteFunc(thisTurn, func(event string) bool { return event != "typed" && event != "missed" })
			case "finish":
				log.Finish(at)
				isRelays := slices.Contains(thisTurn, "pointer") && !slices.Contains(thisTurn, "typed") && !slices.Contains(thisTurn, "missed")
				if isRelays && events[i-1] == "text" {
					want = append(want, fmt.Sprint(i-1))
				}
				if isRunning {
					thisTurn, isRunning = nil, false
				}
			}
			for _, turn := range log.Finished() {
				got[turn.Closing] = true
			}
		}
		delete(got, "")
		if len(got) != len(want) || slices.ContainsFunc(want, func(text string) bool { return !got[text] }) {
			t.Fatalf("the closing texts are %v, want %v", got, want)
		}
		if len(log.Finished()) > api.MaxFinishedTurns {
			t.Fatalf("%d turns are kept", len(log.Finished()))
		}
	})
}

func TestAClosingTextOverTheLimitIsLeftOut(t *testing.T) {
	var log TurnLog
	log.Prompt(time.Unix(1, 0), true)
	log.Say(string(make([]byte, api.MaxClosing+1)))
	log.Finish(time.Unix(2, 0))
	if turns := log.Finished(); len(turns) != 1 || turns[0].Closing != "" {
		t.Errorf("%d turns, the first with %d bytes", len(turns), len(turns[0].Closing))
	}
}
