package tooltest_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/files/jsonfile"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/kit"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/tools/tooltest"
)

// wren is a made-up tool, and the model for a new one. It has only a hook in its settings.json,
// which it runs at each event and whose output it puts before its model.
type wren struct{ kit.Tool }

const wrenHook = "wren-event-hook"

func init() {
	tools.All = append(tools.All, wren{kit.Tool{
		About: tool.Info{
			ID: "wren", Title: "Wren", Program: "wren", Joins: "A Wren session joins when it starts.",
			Output: tool.Output{Bytes: 8000, Lines: 100},
		},
		Folder: func(h host.Host) string { return filepath.Join(h.Home(), ".wren") },
		Settings: func(s grant.Speller) []jsonfile.Slot {
			return []jsonfile.Slot{{
				Kind: jsonfile.Hook, Path: "hooks.Event", Verb: wrenHook, Want: []string{s.QuietHook(wrenHook)},
				Noun: "hook", Code: "hook", Meaning: "Hook: hand over messages",
			}}
		},
		Grant: func(env tool.Env, choices record.Choices) tool.Grant {
			return tool.Grant{Runs: "Any command: Wren never asks", Asks: "Nothing", Hook: env.Speller(choices).QuietHook(wrenHook)}
		},
	}})
}

// Hooks implements tool.HookRunner.
func (wren) Hooks() map[string]func(tool.HookRun) {
	return map[string]func(tool.HookRun){wrenHook: func(run tool.HookRun) {
		var event struct{ Name, Session, Folder, Error string }
		if json.NewDecoder(run.Stdin).Decode(&event) != nil {
			return
		}
		report := api.HookReport{SessionReport: api.SessionReport{ID: event.Session, Directory: event.Folder, Status: api.StatusIdle}}
		switch event.Name {
		case "prompt":
			report.Status, report.Collect = api.StatusBusy, true
		case "error":
			report.Failure = event.Error
		case "quit":
			report.Status = api.StatusEnded
		}
		fmt.Fprint(run.Stdout, run.Report(report))
	}}
}

func TestAMadeUpToolPassesTheContract(t *testing.T) {
	tooltest.Contract(t, tooltest.Subject{
		ID:           "wren",
		Prepare:      func(h *tooltest.Home) { h.Write(".wren/settings.json", "{\n  \"theme\": \"dark\"\n}\n") },
		StartSession: openWren,
		NoSignOfMode: true,
	})
}

// openWren stands in for a window at which someone keeps typing prompts.
func openWren(h *tooltest.Home) tooltest.Window {
	runHook := h.StartHooks()
	event := func(name, session string) string {
		return runHook(wrenHook, fmt.Sprintf(`{"name": %q, "session": %q, "folder": "/src/api"}`, name, session))
	}
	show := func(session string) <-chan string {
		var introduction string
		h.Await("an introduction", func() bool { introduction = event("start", session); return introduction != "" })
		if !strings.Contains(introduction, "This session is @wren-api ") {
			h.Errorf("the session was introduced with %q", introduction)
		}
		deliveries := make(chan string, 1)
		go func() {
			for ; h.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
				if pointers := event("prompt", session); pointers != "" {
					deliveries <- pointers
					return
				}
			}
		}()
		return deliveries
	}
	fail := func(session, reason string) {
		runHook(wrenHook, fmt.Sprintf(`{"name": "error", "session": %q, "folder": "/src/api", "error": %q}`, session, reason))
	}
	return tooltest.Window{Show: show, Fail: fail, Close: func() { event("quit", "two") }}
}
