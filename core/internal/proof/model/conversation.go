package model

import (
	"encoding/json"
	"strings"
)

// Conversation is everything a session has been handed so far.
type Conversation struct {
	Model    string // that the request names
	Thinking string // the request's reasoning settings, as JSON; empty with none
	System   string
	Texts    []string // from the user, hooks and inboxes, oldest first
	Results  []Result // of the commands asked for, oldest first
}

// Result is what came of one shell command.
type Result struct {
	ID      string // the tool_use_id
	Command string
	Output  string
	Failed  bool // it was refused, or exited with an error
}

// All joins every text and output, for scripts that search what they were handed.
func (c Conversation) All() string {
	all := append([]string{c.System}, c.Texts...)
	for _, result := range c.Results {
		all = append(all, result.Output)
	}
	return strings.Join(all, "\n")
}

// request is the part of a Messages API request that a script needs.
type request struct {
	Model    string          `json:"model"`
	Thinking json.RawMessage `json:"thinking"`
	Stream   bool            `json:"stream"`
	System   content         `json:"system"`
	Messages []struct {
		Role    string  `json:"role"`
		Content content `json:"content"`
	} `json:"messages"`
	Tools []struct {
		Name string `json:"name"`
	} `json:"tools"`
}

type block struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	ID    string `json:"id"`
	Input struct {
		Command string `json:"command"`
	} `json:"input"`
	ToolUseID string  `json:"tool_use_id"`
	Content   content `json:"content"`
	IsError   bool    `json:"is_error"`
}

// content is a list of blocks, which the API also takes as one string.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Type: "text", Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) text() string {
	var texts []string
	for _, b := range c {
		if b.Type == "text" {
			texts = append(texts, b.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// shellTool returns the client's name for its shell, or "" for a side request such as a title.
func (r request) shellTool() string {
	for _, tool := range r.Tools {
		if strings.EqualFold(tool.Name, "bash") || tool.Name == "shell" {
			return tool.Name
		}
	}
	return ""
}

func (r request) conversation() Conversation {
	c := Conversation{Model: r.Model, Thinking: string(r.Thinking), System: r.System.text()}
	commands := map[string]string{}
	for _, message := range r.Messages {
		for _, b := range message.Content {
			switch {
			case b.Type == "tool_use":
				commands[b.ID] = b.Input.Command
			case b.Type == "tool_result":
				c.Results = append(c.Results, Result{b.ToolUseID, commands[b.ToolUseID], b.Content.text(), b.IsError})
			case b.Type == "text" && message.Role != "assistant":
				c.Texts = append(c.Texts, b.Text)
			}
		}
	}
	return c
}
