package model

import (
	"net/http"

	"github.com/tidwall/gjson"
)

// StartChat serves script as the Chat Completions API.
// That API does not mark a failed command, so Result.Failed is never set.
func StartChat(script Script) (*Server, error) {
	isTurn := func(request gjson.Result) bool { return chatShell(request) != "" }
	return dialect{"POST /v1/chat/completions", isTurn, readChat, writeChat}.serve(script)
}

func chatShell(request gjson.Result) string { return shellAmong(request.Get("tools.#.function.name")) }

func readChat(request gjson.Result) Conversation {
	c := Conversation{Model: request.Get("model").Str}
	var command string
	for _, message := range request.Get("messages").Array() {
		switch content := message.Get("content"); message.Get("role").Str {
		case "system", "developer":
			c.System += textOf(content)
		case "user":
			c.Texts = append(c.Texts, textsOf(content)...)
		case "assistant":
			command = gjson.Get(message.Get("tool_calls.0.function.arguments").Str, "command").Str
		case "tool":
			c.Results = append(c.Results, Result{ID: message.Get("tool_call_id").Str, Command: command, Output: textOf(content)})
		}
	}
	return c
}

func writeChat(r reply) {
	message := object{"role": "assistant", "content": r.text}
	finish := "stop"
	if name, arguments := r.call(chatShell(r.request)); name != "" {
		function := object{"name": name, "arguments": encode(arguments)}
		message = object{"role": "assistant", "tool_calls": []object{{"index": 0, "id": r.id("call"), "type": "function", "function": function}}}
		finish = "tool_calls"
	}
	completion := func(kind string, choice object) object {
		return object{
			"id": r.id("chat"), "object": kind, "created": 1, "model": r.request.Get("model").Str, "choices": []object{choice},
			"usage": object{"prompt_tokens": max(r.promptTokens, 1), "completion_tokens": 1, "total_tokens": max(r.promptTokens, 1) + 1},
		}
	}
	if !r.request.Get("stream").Bool() {
		r.sendJSON(http.StatusOK, completion("chat.completion", object{"index": 0, "message": message, "finish_reason": finish}))
		return
	}
	r.sendData(encode(completion("chat.completion.chunk", object{"index": 0, "delta": message, "finish_reason": nil})))
	r.sendData(encode(completion("chat.completion.chunk", object{"index": 0, "delta": object{}, "finish_reason": finish})))
	r.sendData("[DONE]")
}
