package model

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
)

const geminiShell = "run_shell_command"

// StartGemini serves script as the Gemini API, on a free loopback port. It answers only requests
// for a stream, which a client uses for its turns.
func StartGemini(script Script) (*Server, error) {
	return Serve("POST /v1beta/models/{call}", script, respondAsGemini)
}

// geminiRequest is the part of a request that a script needs.
type geminiRequest struct {
	SystemInstruction geminiContent
	Contents          []geminiContent
	Tools             []struct{ FunctionDeclarations []struct{ Name string } }
}

type geminiContent struct {
	Role  string
	Parts []struct {
		Text         string
		FunctionCall *struct {
			Args struct{ Command string }
		}
		FunctionResponse *struct {
			ID       string
			Response struct{ Output, Error string }
		}
	}
}

func (r geminiRequest) offersShell() bool {
	for _, tool := range r.Tools {
		for _, function := range tool.FunctionDeclarations {
			if function.Name == geminiShell {
				return true
			}
		}
	}
	return false
}

// conversation takes each result for that of the call before it, as a script makes one at a time.
func (r geminiRequest) conversation() (c Conversation) {
	for _, part := range r.SystemInstruction.Parts {
		c.System += part.Text
	}
	var command string
	for _, content := range r.Contents {
		for _, part := range content.Parts {
			switch {
			case part.FunctionCall != nil:
				command = part.FunctionCall.Args.Command
			case part.FunctionResponse != nil:
				response := part.FunctionResponse.Response
				output := cmp.Or(response.Error, response.Output)
				c.Results = append(c.Results, Result{ID: part.FunctionResponse.ID, Command: command, Output: output, Failed: response.Error != ""})
				if _, fromHook, found := strings.Cut(output, "<hook_context>"); found {
					c.Texts = append(c.Texts, fromHook)
				}
			case content.Role == "user":
				c.Texts = append(c.Texts, part.Text)
			}
		}
	}
	return c
}

func respondAsGemini(w http.ResponseWriter, req geminiRequest, turn Turn) {
	answer := Say("ok")
	if req.offersShell() {
		answer = turn.Script(req.conversation())
	}
	if answer.WriteFailure(w) {
		return
	}
	part := object{"text": answer.text}
	if answer.command != "" {
		part = object{"functionCall": object{"name": geminiShell, "args": object{"command": answer.command}}}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: %s\n\n", Encode(object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 1, "totalTokenCount": 2},
	}))
}
