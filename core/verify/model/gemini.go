package model

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// StartGemini serves script as the Gemini API. It answers only requests for a stream, which a
// client uses for its turns, and the request for a compaction's summary.
func StartGemini(script Script) (*Server, error) {
	isTurn := func(request gjson.Result) bool { return geminiShell(request) != "" }
	return dialect{"POST /v1beta/models/{call}", isTurn, readGemini, writeGemini}.serve(script)
}

func geminiShell(request gjson.Result) string {
	return shellAmong(request.Get("tools.#.functionDeclarations.#.name|@flatten"))
}

func readGemini(request gjson.Result) Conversation {
	c := Conversation{System: textOf(request.Get("systemInstruction.parts"))}
	var command string
	for _, content := range request.Get("contents").Array() {
		for _, part := range content.Get("parts").Array() {
			switch call, result := part.Get("functionCall"), part.Get("functionResponse"); {
			case call.Exists():
				command = call.Get("args.command").Str
			case result.Exists():
				failure := result.Get("response.error").Str
				output := cmp.Or(failure, result.Get("response.output").Str)
				c.Results = append(c.Results, Result{ID: result.Get("id").Str, Command: command, Output: output, Failed: failure != ""})
				if _, fromHook, found := strings.Cut(output, "<hook_context>"); found {
					c.Texts = append(c.Texts, fromHook)
				}
			case content.Get("role").Str == "user":
				c.Texts = append(c.Texts, part.Get("text").Str)
			}
		}
	}
	return c
}

func writeGemini(r reply) {
	part := object{"text": r.text}
	if r.command != "" {
		part = object{"functionCall": object{"name": geminiShell(r.request), "args": object{"command": r.command}}}
	} else if r.tool != "" {
		part = object{"functionCall": object{"name": r.tool, "args": r.arguments}}
	}
	response := object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": max(r.promptTokens, 1), "totalTokenCount": max(r.promptTokens, 1) + 1},
	}
	if geminiShell(r.request) == "" && strings.Contains(textOf(r.request.Get("systemInstruction.parts")), "<state_snapshot>") {
		r.sendJSON(http.StatusOK, response)
		return
	}
	r.sendData(encode(response))
}
