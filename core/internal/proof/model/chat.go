package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
)

// chatShells are the names that clients of the Chat Completions API give their shell.
var chatShells = []string{"bash", "run_shell_command"}

// StartChat serves script as the Chat Completions API, on a free loopback port.
// That API does not mark a failed command, so Result.Failed is never set.
func StartChat(script Script) (*Server, error) {
	return Serve("POST /v1/chat/completions", script, respondToChat)
}

// chatRequest is the part of a Chat Completions request that a script needs.
type chatRequest struct {
	Model    string `json:"model"`
	Stream   bool   `json:"stream"`
	Messages []struct {
		Role       string  `json:"role"`
		Content    content `json:"content"`
		ToolCallID string  `json:"tool_call_id"`
		ToolCalls  []struct {
			ID       string `json:"id"`
			Function struct {
				Arguments string `json:"arguments"`
			} `json:"function"`
		} `json:"tool_calls"`
	} `json:"messages"`
	Tools []struct {
		Function struct {
			Name string `json:"name"`
		} `json:"function"`
	} `json:"tools"`
}

// shellTool returns the client's name for its shell, or "" for a side request such as a title.
func (r chatRequest) shellTool() string {
	for _, tool := range r.Tools {
		if slices.Contains(chatShells, tool.Function.Name) {
			return tool.Function.Name
		}
	}
	return ""
}

func (r chatRequest) conversation() Conversation {
	c := Conversation{Model: r.Model}
	commands := map[string]string{}
	for _, message := range r.Messages {
		switch message.Role {
		case "system", "developer":
			c.System += message.Content.text()
		case "user":
			for _, b := range message.Content {
				c.Texts = append(c.Texts, b.Text)
			}
		case "assistant":
			for _, call := range message.ToolCalls {
				var input struct{ Command string }
				_ = json.Unmarshal([]byte(call.Function.Arguments), &input) // a call that is no command has none
				commands[call.ID] = input.Command
			}
		case "tool":
			c.Results = append(c.Results, Result{ID: message.ToolCallID, Command: commands[message.ToolCallID], Output: message.Content.text()})
		}
	}
	return c
}

func respondToChat(w http.ResponseWriter, req chatRequest, turn Turn) {
	next := reply{Answer: Say("ok"), serial: turn.Serial, model: req.Model, tool: req.shellTool()}
	if next.tool != "" {
		next.Answer = turn.Script(req.conversation())
	}
	if next.WriteFailure(w) {
		return
	}
	message, finish := next.chatMessage()
	if !req.Stream {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, next.completion("chat.completion", object{"index": 0, "message": message, "finish_reason": finish}))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: %s\n\n", next.completion("chat.completion.chunk", object{"index": 0, "delta": message, "finish_reason": nil}))
	fmt.Fprintf(w, "data: %s\n\n", next.completion("chat.completion.chunk", object{"index": 0, "delta": object{}, "finish_reason": finish}))
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func (r reply) chatMessage() (message object, finishReason string) {
	if r.command == "" {
		return object{"role": "assistant", "content": r.text}, "stop"
	}
	call := object{
		"index": 0, "id": fmt.Sprintf("call_%06d", r.serial), "type": "function",
		"function": object{"name": r.tool, "arguments": Encode(r.input())},
	}
	return object{"role": "assistant", "tool_calls": []object{call}}, "tool_calls"
}

func (r reply) completion(kind string, choice object) string {
	return Encode(object{
		"id": fmt.Sprintf("chat_%06d", r.serial), "object": kind, "created": 1, "model": r.model, "choices": []object{choice},
		"usage": object{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
	})
}
