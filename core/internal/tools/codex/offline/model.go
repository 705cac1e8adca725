package offline

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"agentrelay.invalid/relay/core/internal/proof/model"
)

// commandWait is the longest that Codex waits for a command before it hands back a session id.
const commandWait = 30 * time.Second

type object = map[string]any

// Model is a scripted stand-in for the OpenAI Responses API, on loopback.
type Model struct {
	*model.Server

	commands   map[string]string // by call id
	originator atomic.Value
}

// StartModel serves script on a free loopback port.
func StartModel(script model.Script) (*Model, error) {
	m := &Model{commands: map[string]string{}}
	var err error
	if m.Server, err = model.Serve("POST /v1/responses", script, m.respond); err != nil {
		return nil, err
	}
	return m, nil
}

// Originator returns the name of the client that the last request was made for.
func (m *Model) Originator() string {
	name, _ := m.originator.Load().(string)
	return name
}

func (m *Model) respond(w http.ResponseWriter, req request, turn model.Turn) {
	m.originator.Store(turn.Header.Get("Originator"))
	id := fmt.Sprintf("turn_%06d", turn.Serial)
	answer := model.Say("ok")
	if _, cell := req.unfinished(); cell == "" && !req.wantsTitle() {
		answer = turn.Script(req.conversation(m.commands))
	}
	if answer.WriteFailure(w) {
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range []object{
		{"type": "response.created", "response": object{"id": id}},
		{"type": "response.output_item.done", "item": m.item(id, req, answer)},
		{"type": "response.completed", "response": object{"id": id}},
	} {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], model.Encode(event))
	}
}

func (m *Model) item(id string, req request, answer model.Answer) object {
	if call, cell := req.unfinished(); cell != "" {
		m.commands[id] = m.commands[call]
		return object{"type": "function_call", "call_id": id, "name": "wait", "arguments": model.Encode(object{"cell_id": cell})}
	}
	if answer.Command() == "" {
		return object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": answer.Text()}}}
	}
	m.commands[id] = answer.Command()
	arguments := model.Encode(object{"cmd": answer.Command(), "yield_time_ms": commandWait.Milliseconds()})
	if req.hasShellTool() {
		return object{"type": "function_call", "call_id": id, "name": shellTool, "arguments": arguments}
	}
	// Newer models reach the shell from JavaScript. This prints what the plain tool would.
	program := "const result = await tools." + shellTool + "(" + arguments + ");\n" +
		"text(`" + exitLine + "${result.exit_code}" + outputLine + "${result.output}`)"
	return object{"type": "custom_tool_call", "call_id": id, "name": "exec", "input": program}
}
