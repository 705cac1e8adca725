package model

import (
	"strings"

	"github.com/tidwall/gjson"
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
	ID      string // the API's id for the call, such as Anthropic's tool_use_id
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

// textOf reads content that is one string, or a list of parts of which some hold text.
func textOf(content gjson.Result) string { return strings.Join(textsOf(content), "\n") }

func textsOf(content gjson.Result) []string {
	if content.Type == gjson.String {
		return []string{content.Str}
	}
	var texts []string
	for _, text := range content.Get("#.text").Array() {
		texts = append(texts, text.Str)
	}
	return texts
}
