package model

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// commandWait is the longest that Codex waits for a command before it hands back a session id.
const commandWait = 30 * time.Second

// Codex's shell tool, how JavaScript calls it, and two marks in what it hands back.
const (
	codexShell = "exec_command"
	codexCall  = "const result = await tools." + codexShell + "("
	exitLine   = "Process exited with code "
	outputLine = "\nOutput:\n"
)

// StartResponses serves script as the OpenAI Responses API, as Codex uses it.
func StartResponses(script Script) (*Server, error) {
	isTurn := func(request gjson.Result) bool {
		wantsTitle := request.Get("text.format").IsObject()
		return !wantsTitle && unfinishedCell(request) == ""
	}
	return dialect{"POST /v1/responses", isTurn, readResponses, writeResponse}.serve(script)
}

// unfinishedCell returns the id of the last call's cell, if that is still running, and otherwise "". A cell
// is Codex's word for one piece of JavaScript that it runs for the model. Codex goes back to the model
// before the cell has ended if new input joins the turn.
func unfinishedCell(request gjson.Result) string {
	outputs := request.Get("input.#.output").Array()
	if len(outputs) == 0 {
		return ""
	}
	return cellOf(textOf(outputs[len(outputs)-1]))
}

func cellOf(output string) string {
	rest, running := strings.CutPrefix(output, "Script running with cell ID ")
	if !running {
		return ""
	}
	cell, _, _ := strings.Cut(rest, "\n")
	return cell
}

func readResponses(request gjson.Result) Conversation {
	c := Conversation{Model: request.Get("model").Str}
	var command string
	for _, item := range request.Get("input").Array() {
		switch output := textOf(item.Get("output")); {
		case strings.HasSuffix(item.Get("type").Str, "_call_output") && cellOf(output) == "":
			c.Results = append(c.Results, resultOf(item.Get("call_id").Str, command, output))
		case item.Get("name").Str == codexShell:
			command = gjson.Get(item.Get("arguments").Str, "cmd").Str
		case item.Get("name").Str == "exec":
			command = gjson.Get(strings.TrimPrefix(item.Get("input").Str, codexCall), "cmd").Str
		case item.Get("type").Str == "function_call" && item.Get("name").Str != "wait":
			command = ""
		case item.Get("role").Str == "user":
			c.Texts = append(c.Texts, textOf(item.Get("content")))
		case item.Get("role").Str == "developer":
			c.System += textOf(item.Get("content")) + "\n"
		}
	}
	return c
}

// resultOf takes a command's own output out of Codex's report of the call. For a command that was never
// started, the output is the whole report, which gives the reason.
func resultOf(id, command, report string) Result {
	result := Result{ID: id, Command: command, Output: report, Failed: true}
	if _, ending, exited := strings.Cut(report, exitLine); exited {
		result.Failed = !strings.HasPrefix(ending, "0\n")
		_, result.Output, _ = strings.Cut(ending, outputLine)
	}
	return result
}

func writeResponse(r reply) {
	id := r.id("turn")
	r.sendEvent("response.created", object{"response": object{"id": id}})
	r.sendEvent("response.output_item.done", object{"item": responseItem(r, id)})
	r.sendEvent("response.completed", object{"response": object{"id": id}})
}

func responseItem(r reply, id string) object {
	if cell := unfinishedCell(r.request); cell != "" {
		return object{"type": "function_call", "call_id": id, "name": "wait", "arguments": encode(object{"cell_id": cell})}
	}
	if r.tool != "" {
		return object{"type": "function_call", "call_id": id, "name": r.tool, "arguments": encode(r.arguments)}
	}
	if r.command == "" {
		return object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": r.text}}}
	}
	arguments := encode(object{"cmd": r.command, "yield_time_ms": commandWait.Milliseconds()})
	if r.request.Get(`tools.#(name=="` + codexShell + `")`).Exists() {
		return object{"type": "function_call", "call_id": id, "name": codexShell, "arguments": arguments}
	}
	// Newer models reach the shell from JavaScript. This prints what the plain tool would.
	program := codexCall + arguments + ");\n" +
		"text(`" + exitLine + "${result.exit_code}" + outputLine + "${result.output}`)"
	return object{"type": "custom_tool_call", "call_id": id, "name": "exec", "input": program}
}
