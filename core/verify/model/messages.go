package model

import (
	"maps"
	"net/http"

	"github.com/tidwall/gjson"
)

// Start serves script as the Anthropic Messages API.
func Start(script Script) (*Server, error) {
	isTurn := func(request gjson.Result) bool { return messagesShell(request) != "" }
	return dialect{"POST /v1/messages", isTurn, readMessages, writeMessage}.serve(script)
}

func messagesShell(request gjson.Result) string { return shellAmong(request.Get("tools.#.name")) }

func readMessages(request gjson.Result) Conversation {
	c := Conversation{Model: request.Get("model").Str, Thinking: request.Get("thinking").Raw, System: textOf(request.Get("system"))}
	var command string
	for _, message := range request.Get("messages").Array() {
		content := message.Get("content")
		if message.Get("role").Str != "assistant" {
			c.Texts = append(c.Texts, textsOf(content)...)
		}
		for _, block := range content.Array() {
			switch block.Get("type").Str {
			case "tool_use":
				command = block.Get("input.command").Str
			case "tool_result":
				c.Results = append(c.Results, Result{block.Get("tool_use_id").Str, command, textOf(block.Get("content")), block.Get("is_error").Bool()})
			}
		}
	}
	return c
}

func writeMessage(r reply) {
	// A stream opens the block empty, and sends what it holds as a delta.
	block := object{"type": "text", "text": r.text}
	empty := object{"text": ""}
	delta := object{"type": "text_delta", "text": r.text}
	stopReason := "end_turn"
	if name, arguments := r.call(messagesShell(r.request)); name != "" {
		block = object{"type": "tool_use", "id": r.id("toolu"), "name": name, "input": arguments}
		empty = object{"input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": encode(arguments)}
		stopReason = "tool_use"
	}
	message := func(blocks []object, stopReason any) object {
		return object{
			"id": r.id("msg"), "type": "message", "role": "assistant", "model": r.request.Get("model").Str,
			"content": blocks, "stop_reason": stopReason, "usage": object{"input_tokens": 1, "output_tokens": 1},
		}
	}
	if !r.request.Get("stream").Bool() {
		r.sendJSON(http.StatusOK, message([]object{block}, stopReason))
		return
	}
	maps.Copy(block, empty)
	r.sendEvent("message_start", object{"message": message([]object{}, nil)})
	r.sendEvent("content_block_start", object{"index": 0, "content_block": block})
	r.sendEvent("content_block_delta", object{"index": 0, "delta": delta})
	r.sendEvent("content_block_stop", object{"index": 0})
	r.sendEvent("message_delta", object{"delta": object{"stop_reason": stopReason}, "usage": object{"output_tokens": 1}})
	r.sendEvent("message_stop", object{})
}
