package model

import (
	"encoding/json"
	"fmt"
	"net/http"
)

type object = map[string]any

// reply is an answer in the API's two forms: one message, or a stream of events.
type reply struct {
	Answer
	serial      int
	model, tool string
}

// Start serves script as the Anthropic Messages API, on a free loopback port.
func Start(script Script) (*Server, error) { return Serve("POST /v1/messages", script, respond) }

func respond(w http.ResponseWriter, req request, turn Turn) {
	next := reply{Answer: Say("ok"), serial: turn.Serial, model: req.Model, tool: req.shellTool()}
	if next.tool != "" {
		next.Answer = turn.Script(req.conversation())
	}
	if next.WriteFailure(w) {
		return
	}
	if req.Stream {
		next.stream(w)
	} else {
		next.write(w)
	}
}

func (r reply) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(r.message([]object{r.block(r.text, r.input())}, r.stopReason()))
}

func (r reply) stream(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(event string, fields object) {
		fields["type"] = event
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event, Encode(fields))
	}
	delta := object{"type": "text_delta", "text": r.text}
	if r.command != "" {
		delta = object{"type": "input_json_delta", "partial_json": Encode(r.input())}
	}
	send("message_start", object{"message": r.message([]object{}, nil)})
	send("content_block_start", object{"index": 0, "content_block": r.block("", object{})})
	send("content_block_delta", object{"index": 0, "delta": delta})
	send("content_block_stop", object{"index": 0})
	send("message_delta", object{"delta": object{"stop_reason": r.stopReason()}, "usage": object{"output_tokens": 1}})
	send("message_stop", object{})
}

func (r reply) message(blocks []object, stopReason any) object {
	return object{
		"id": fmt.Sprintf("msg_%06d", r.serial), "type": "message", "role": "assistant", "model": r.model,
		"content": blocks, "stop_reason": stopReason, "usage": object{"input_tokens": 1, "output_tokens": 1},
	}
}

func (r reply) block(text string, input object) object {
	if r.command == "" {
		return object{"type": "text", "text": text}
	}
	return object{"type": "tool_use", "id": fmt.Sprintf("toolu_%06d", r.serial), "name": r.tool, "input": input}
}

func (r reply) input() object { return object{"command": r.command, "description": "Scripted step"} }

func (r reply) stopReason() string {
	if r.command == "" {
		return "end_turn"
	}
	return "tool_use"
}

// Encode returns an object as JSON.
func Encode(fields map[string]any) string {
	data, _ := json.Marshal(fields) // strings, numbers and maps of them always encode
	return string(data)
}
