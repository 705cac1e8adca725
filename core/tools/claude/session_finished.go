package claude

import (
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/tools/tool"
)

// toolsWithoutDialogs are the tools whose results cannot hold the person's words. Any other might:
// a question or a plan has a dialog, an MCP server can open a form, and what the person tells a
// subagent is not in this transcript.
var toolsWithoutDialogs = []string{
	"Bash", "Read", "Edit", "Write", "NotebookEdit", "Glob", "Grep", "LSP", "WebFetch", "WebSearch",
	"ToolSearch", "TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "ListAgents", "SendMessage",
}

// turnFollower works out a session's finished turns from the rows of its transcript. A turn keeps its
// closing text only if relay's pointers began it, and nothing in it can have come from the person.
type turnFollower struct {
	log     tool.TurnLog
	current runningTurn

	// otherQueued is when something other than a pointer was last queued. The queue's rows are written
	// ahead of the rest, so only their time says in which turn they belong.
	otherQueued time.Time
	// localPrompt is the id of the latest command, such as a ! line, that the person ran between turns.
	localPrompt string
}

// runningTurn is the zero value between turns.
type runningTurn struct {
	began        time.Time
	response     string    // the id of the model's latest
	text         string    // of that response
	answered     time.Time // when that response ended, unless the turn has gone on since
	startedAgent bool
}

func (f *turnFollower) isRunning() bool { return !f.current.began.IsZero() }

// apply takes the next row of the main conversation. at is its time.
func (f *turnFollower) apply(r transcriptRow, at time.Time) {
	switch r.Type {
	case "user":
		f.applyUserRow(r, at)
	case "assistant":
		f.applyResponse(r, at)
	case "attachment":
		if r.Attachment.Type == "queued_command" || r.Attachment.Origin != nil {
			f.prompt(at, f.isRunning() && r.Attachment.Origin.isRelay())
		}
	case "queue-operation":
		if r.Operation == "enqueue" && (len(r.Content) != 1 || !api.IsPointers(unwrap(r.Content.firstText()))) {
			f.otherQueued = at
		}
	case "system":
		f.applySystemRow(r, at)
	}
}

func (f *turnFollower) applyUserRow(r transcriptRow, at time.Time) {
	switch {
	case r.Origin != nil:
		f.finishIfAnswered(at)
		joinsCommand := f.localPrompt != "" && r.PromptID == f.localPrompt
		f.prompt(at, r.Origin.isRelay() && len(r.Message.Content) == 1 && !joinsCommand)
	case strings.HasPrefix(r.Message.Content.firstText(), interruption):
		f.abandon()
	case !f.isRunning(): // if the model answers this, its response begins the turn
		f.localPrompt = r.PromptID
	default:
		f.prompt(at, r.isPlainResult())
	}
}

func (f *turnFollower) applyResponse(r transcriptRow, at time.Time) {
	if r.APIError {
		f.abandon()
		return
	}
	if !f.isRunning() || r.Message.Model == "<synthetic>" { // Claude Code's own words, in the model's place
		f.prompt(at, false)
	}
	turn := &f.current
	if r.Message.ID != turn.response {
		turn.response, turn.text = r.Message.ID, ""
	}
	for _, b := range r.Message.Content {
		switch {
		case b.Type == "tool_use":
			turn.text = ""
			turn.startedAgent = turn.startedAgent || b.Tool == "Agent"
			f.log.Prompt(at, slices.Contains(toolsWithoutDialogs, b.Tool))
		case b.Type == "text" && turn.text == "":
			turn.text = b.Text
		case b.Type == "text":
			turn.text += "\n\n" + b.Text
		}
	}
	turn.answered = time.Time{}
	if r.Message.StopReason == "end_turn" {
		turn.answered = at
	}
}

func (f *turnFollower) applySystemRow(r transcriptRow, at time.Time) {
	switch {
	case !f.isRunning():
	case r.Subtype == "local_command":
		f.log.Missed(at)
	case r.Subtype == "turn_duration" && f.current.startedAgent && r.PendingAgents > 0:
		f.abandon() // the work goes on, and the agent's report begins another turn
	case r.Subtype == "turn_duration":
		f.finish(at)
	}
}

// prompt notes anything that the model is given. It begins a turn, or joins the one that runs.
func (f *turnFollower) prompt(at time.Time, fromRelay bool) {
	if !f.isRunning() {
		f.current.began = at
	}
	f.current.text, f.current.answered = "", time.Time{}
	f.log.Prompt(at, fromRelay)
}

// missed notes that rows could not be read. The person may have typed in them.
func (f *turnFollower) missed() {
	if !f.isRunning() {
		f.abandon()
		return
	}
	f.log.Missed(f.current.began)
	f.current.answered = time.Time{}
}

// finishIfAnswered ends a turn whose last row is the model's answer, if that came by a given time. It
// is for the editor and the desktop app, where no row marks the end of a turn.
func (f *turnFollower) finishIfAnswered(by time.Time) {
	if answered := f.current.answered; !answered.IsZero() && !answered.After(by) {
		f.finish(answered)
	}
}

func (f *turnFollower) finish(at time.Time) {
	if f.otherQueued.Before(f.current.began) {
		f.log.Say(f.current.text)
	}
	f.log.Finish(at)
	f.current = runningTurn{}
}

// abandon keeps back the next turn's closing text, whoever began this one. The person's words may be in
// a row that began no turn, such as a command or a queued prompt, and the model may yet answer them.
func (f *turnFollower) abandon() {
	f.log.Missed(time.Now())
	f.log.Abandon()
	f.current = runningTurn{}
}

func (o *origin) isRelay() bool { return o != nil && o.Kind == "peer" && api.IsPointers(o.Body) }

// isPlainResult reports whether a user row holds only what tools returned. Words that the person adds to
// an approval are a further block, and those added to a refusal are inside the result.
func (r transcriptRow) isPlainResult() bool {
	isOther := func(b block) bool { return b.Type != "tool_result" }
	return len(r.Message.Content) > 0 && !slices.ContainsFunc(r.Message.Content, isOther) &&
		r.Denial == "" && !gjson.GetBytes(r.Result, "userModified").Bool()
}
