package offline

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/internal/proof/model"
)

const (
	maxRequestSize = 64 << 20

	// commandWait is the longest that Codex waits for a command before it hands back a session id.
	commandWait = 30 * time.Second
)

type object = map[string]any

// Model is a scripted stand-in for the OpenAI Responses API, on loopback.
type Model struct {
	URL string

	http       *http.Server
	mu         sync.Mutex
	script     model.Script
	turns      int
	commands   map[string]string // by call id
	originator string
}

// StartModel serves script on a free loopback port.
func StartModel(script model.Script) (*Model, error) {
	m := &Model{script: script, commands: map[string]string{}}
	var err error
	m.http, m.URL, err = model.Listen("POST /v1/responses", m.respond)
	if err != nil {
		return nil, err
	}
	return m, nil
}

// Close stops the model. Once it returns, the script is not called again.
func (m *Model) Close() {
	_ = m.http.Close()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = model.InOrder()
}

// Originator returns the name of the client that the last request was made for.
func (m *Model) Originator() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.originator
}

func (m *Model) respond(w http.ResponseWriter, r *http.Request) {
	var req request
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestSize)).Decode(&req); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	id, item := m.next(req, r.Header.Get("Originator"))
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range []object{
		{"type": "response.created", "response": object{"id": id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": id}},
	} {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], encode(event))
	}
}

func (m *Model) next(req request, originator string) (id string, item object) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.turns++
	m.originator = originator
	id = fmt.Sprintf("turn_%06d", m.turns)
	if call, cell := req.unfinished(); cell != "" {
		m.commands[id] = m.commands[call]
		return id, object{"type": "function_call", "call_id": id, "name": "wait", "arguments": encode(object{"cell_id": cell})}
	}
	answer := model.Say("ok")
	if !req.wantsTitle() {
		answer = m.script(req.conversation(m.commands))
	}
	if answer.Command() == "" {
		return id, object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": answer.Text()}}}
	}
	m.commands[id] = answer.Command()
	arguments := encode(object{"cmd": answer.Command(), "yield_time_ms": commandWait.Milliseconds()})
	if req.hasShellTool() {
		return id, object{"type": "function_call", "call_id": id, "name": shellTool, "arguments": arguments}
	}
	// Newer models reach the shell from JavaScript. This prints what the plain tool would.
	program := "const result = await tools." + shellTool + "(" + arguments + ");\n" +
		"text(`" + exitLine + "${result.exit_code}" + outputLine + "${result.output}`)"
	return id, object{"type": "custom_tool_call", "call_id": id, "name": "exec", "input": program}
}

func encode(fields object) string {
	data, _ := json.Marshal(fields) // strings, numbers and maps of them always encode
	return string(data)
}
