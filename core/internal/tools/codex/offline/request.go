package offline

import (
	"encoding/json"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/internal/proof/model"
)

// The shell tool, and two marks in what it hands back.
const (
	shellTool  = "exec_command"
	exitLine   = "Process exited with code "
	outputLine = "\nOutput:\n"
)

// request is the part of a Responses API request that a script needs.
type request struct {
	Model string `json:"model"`
	Input []struct {
		Type    string `json:"type"`
		Role    string `json:"role"`
		Content text   `json:"content"`
		CallID  string `json:"call_id"`
		Output  text   `json:"output"`
	} `json:"input"`
	Tools []offeredTool `json:"tools"`
	Text  struct {
		Format any `json:"format"`
	} `json:"text"`
}

type offeredTool struct {
	Name string `json:"name"`
}

// text is a string, or a list of parts that each hold one.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	for _, part := range parts {
		*t += text(part.Text + "\n")
	}
	return nil
}

func (r request) wantsTitle() bool { return r.Text.Format != nil }

func (r request) hasShellTool() bool { return slices.Contains(r.Tools, offeredTool{shellTool}) }

// unfinished returns the last call and its cell, if its JavaScript is still running. Codex goes
// back to the model early when new input joins the turn.
func (r request) unfinished() (call, cell string) {
	for _, item := range slices.Backward(r.Input) {
		if item.Output != "" {
			return item.CallID, cellOf(item.Output)
		}
	}
	return "", ""
}

func cellOf(output text) string {
	rest, running := strings.CutPrefix(string(output), "Script running with cell ID ")
	if !running {
		return ""
	}
	cell, _, _ := strings.Cut(rest, "\n")
	return cell
}

func (r request) conversation(commands map[string]string) model.Conversation {
	c := model.Conversation{Model: r.Model}
	for _, item := range r.Input {
		switch {
		case cellOf(item.Output) != "":
		case strings.HasSuffix(item.Type, "_call_output"):
			c.Results = append(c.Results, resultOf(item.CallID, commands[item.CallID], string(item.Output)))
		case item.Role == "user":
			c.Texts = append(c.Texts, string(item.Content))
		case item.Role == "developer":
			c.System += string(item.Content)
		}
	}
	return c
}

// resultOf takes a command's own output out of Codex's account of it. A command that was not
// started keeps the whole account, which gives the reason.
func resultOf(id, command, account string) model.Result {
	result := model.Result{ID: id, Command: command, Output: account, Failed: true}
	if _, ending, exited := strings.Cut(account, exitLine); exited {
		result.Failed = !strings.HasPrefix(ending, "0\n")
		_, result.Output, _ = strings.Cut(ending, outputLine)
	}
	return result
}
