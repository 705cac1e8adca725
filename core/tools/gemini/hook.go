package gemini

import (
	"slices"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/tools/tool"
)

// The probe's commands that Gemini CLI's hooks run.
const (
	verbSessionHook = "gemini-session-hook"
	verbReplyHook   = "gemini-reply-hook"
)

// maxEvent is far more than a model can write or be shown. The guard must see every call.
const maxEvent = 64 << 20

// sessionEvent is what one of Gemini CLI's events means.
type sessionEvent struct {
	name     string
	status   api.Status
	collects bool // the model is about to be asked, and gets the hook's text
}

var sessionEvents = []sessionEvent{
	{"SessionStart", api.StatusIdle, false},
	{"BeforeAgent", api.StatusBusy, true},
	{"Notification", api.StatusWaiting, false},
	{"AfterTool", api.StatusBusy, true},
	{"AfterAgent", api.StatusIdle, false},
	{"SessionEnd", api.StatusEnded, false},
}

// Hooks implements tool.HookRunner.
func (Tool) Hooks() map[string]func(tool.HookRun) {
	return map[string]func(tool.HookRun){verbSessionHook: runSessionHook, verbReplyHook: runReplyHook}
}

// event is what Gemini CLI tells the session hook.
type event struct {
	Name           string `json:"hook_event_name"`
	Session        string `json:"session_id"`
	Folder         string `json:"cwd"`
	Transcript     string `json:"transcript_path"`
	Source, Reason string

	// Of AfterTool
	Tool     string         `json:"tool_name"`
	Input    map[string]any `json:"tool_input"`
	Response struct {
		LLMContent any // what the model is about to be given
	} `json:"tool_response"`
}

func (e event) input(name string) string {
	text, _ := e.Input[name].(string)
	return text
}

func (e event) result() string {
	text, _ := e.Response.LLMContent.(string)
	return text
}

// runSessionHook tells the relay what the session is doing, and passes on its text for the model.
func runSessionHook(run tool.HookRun) {
	var e event
	if !run.ReadEvent(&e, maxEvent) {
		return
	}
	at := slices.IndexFunc(sessionEvents, func(known sessionEvent) bool { return known.name == e.Name })
	// At /clear the window stays, and the hook's text is dropped. The next prompt introduces it.
	if at < 0 || e.Source == "clear" || e.Reason == "clear" {
		return
	}
	report := api.HookReport{Collect: sessionEvents[at].collects, SameRights: !showsYOLO(e)}
	report.SessionReport = api.SessionReport{ID: e.Session, Directory: e.Folder, Status: sessionEvents[at].status}
	report.Headless = true // no event says whether it is, so a Gemini CLI that another session starts is taken for that session's helper
	var output checkedOutput
	switch e.Name {
	case "SessionStart":
		run.StartRelay()
		report.Rights, report.SameRights = runningConfig(run.Host).rights(), false
	case "AfterTool":
		output = checkOutput(run, e)
	case "AfterAgent":
		// The person begins every turn, so none has a closing text, and its start does not matter. A reminder waits
		// for the next prompt: this hook could pass it on only as a block, which the window shows as a warning.
		if report.Failure = lastFailure(e.Transcript); report.Failure == "" {
			report.Finished = []api.FinishedTurn{{Ended: time.Now()}}
		}
		removeCopies(e)
	case "SessionEnd":
		removeCopies(e)
	}
	if output.exactCopy != "" { // this result is dropped, and the hook runs again for the one that replaces it
		run.Answer(replaceWith(output.exactCopy))
		return
	}
	report.Shown = output.shown
	if text := strings.TrimSpace(output.warning + "\n\n" + run.Report(report)); text != "" {
		run.Answer(tool.HookOutput(map[string]any{"additionalContext": "\n" + text + "\n"})) // it is put between tags
	}
}

// lastFailure returns the error with which the latest turn ended, or "". Only the transcript has it.
func lastFailure(path string) (failure string) {
	var reader tool.Transcript[struct {
		Type    string
		Content any
	}]
	rows, _, _ := reader.Read(path) // without one, the turn counts as ended
	for _, row := range rows {
		switch row.Type {
		case "error":
			failure, _ = row.Content.(string)
		case "user", "gemini":
			failure = ""
		}
	}
	return failure
}
