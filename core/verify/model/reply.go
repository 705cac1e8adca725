package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

type object = map[string]any

// shellNames are what clients call their shell, in lower case.
var shellNames = []string{"bash", "shell", "run_shell_command"}

// shellAmong returns the client's name for its shell, or "" if it offers none.
func shellAmong(toolNames gjson.Result) string {
	for _, name := range toolNames.Array() {
		if slices.Contains(shellNames, strings.ToLower(name.Str)) {
			return name.Str
		}
	}
	return ""
}

// reply is the answer to one request, on its way to the client.
type reply struct {
	Answer
	w       http.ResponseWriter
	request gjson.Result
	serial  int // from 1
}

func (r reply) id(prefix string) string { return fmt.Sprintf("%s_%06d", prefix, r.serial) }

// call returns the tool to use and its arguments, given the client's name for its shell. The name
// is empty in a reply that is only text.
func (r reply) call(shell string) (name string, arguments object) {
	if r.command == "" {
		return r.tool, r.arguments
	}
	return shell, object{"command": r.command, "description": "Scripted step"}
}

// sendJSON sends a reply that is not a stream.
func (r reply) sendJSON(status int, fields object) {
	r.w.Header().Set("Content-Type", "application/json")
	r.w.WriteHeader(status)
	fmt.Fprint(r.w, encode(fields))
}

func (r reply) fail() {
	r.w.Header().Set("Retry-After-Ms", "1")
	r.sendJSON(r.status, object{"type": "error", "error": object{"type": "scripted", "message": r.text}})
}

// sendData sends a server-sent event that has no name.
func (r reply) sendData(text string) {
	r.w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(r.w, "data: %s\n\n", text)
}

// sendEvent sends a server-sent event that has a name.
func (r reply) sendEvent(name string, fields object) {
	fields["type"] = name
	r.w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(r.w, "event: %s\ndata: %s\n\n", name, encode(fields))
}

func encode(fields object) string {
	data, _ := json.Marshal(fields) // strings, numbers and maps of them always encode
	return string(data)
}
