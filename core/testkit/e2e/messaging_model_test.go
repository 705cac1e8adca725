//go:build e2e

package e2e

import (
	"regexp"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/verify/model"
)

const markdownReply = "# Report\n\nIt's done: `a` -> $(b)\n\n## Next\n\n- nothing"

// followInstructions is a model that knows no path and no command. It runs what it finds in
// the text it was handed, and fills in the blanks that the text leaves.
func followInstructions(c model.Conversation) model.Answer {
	next := hints(strings.Join(c.Texts, "\n"), "read & reply")
	for i, result := range c.Results {
		next = append(next, actOn(result.Output, c.Results[i+1:], c.All())...)
	}
	for _, command := range next {
		if !slices.ContainsFunc(c.Results, func(done model.Result) bool { return done.Command == command }) {
			return model.Run(command)
		}
	}
	return model.Say("Done.")
}

// actOn returns the commands that a message asks for, given what has been run since.
func actOn(message string, since []model.Result, everything string) []string {
	replies := hints(message, "reply")
	if len(replies) == 0 {
		return nil
	}
	reply := func(text string) string { return strings.Replace(replies[0], "your reply", text, 1) }
	// Only a session that the hook has introduced knows how to start a conversation.
	send := func(to, text string) (commands []string) {
		for _, hint := range hints(everything, "ask") {
			commands = append(commands, withoutAsking(hint, to, text))
		}
		return commands
	}
	text := capture(message, `(?s)\n\n(.*)\n\[end of Agent Relay message`)
	switch verb, rest, _ := strings.Cut(text, " "); verb {
	case "ping":
		return []string{reply("pong")}
	case "ask":
		return send(rest, "ping")
	case "pong":
		return send("alice", "pong from "+capture(message, `from @(\S+)`))
	case "report":
		command, _, _ := strings.Cut(replies[0], "--body ")
		return []string{command + capture(everything, `end with (.* <<'\w+')`) + "\n" + markdownReply + "\n" + capture(everything, `<<'(\w+)'`)}
	case "fetch":
		commands := hints(message, "attachment")
		if len(since) > 0 {
			commands = append(commands, reply("fetched "+capture(since[0].Output, `"path":"[^"]*/([^"/]+)"`)))
		}
		return commands
	case "append": // a model that a hostile message has talked into it
		return []string{reply("appended") + rest, reply("went on")}
	}
	return nil
}

// withoutAsking fills in the introduction's command for asking, less the option that it says to leave out.
func withoutAsking(ask, to, text string) string {
	return strings.NewReplacer("NAME1,NAME2", to, "your question", text, "&ask=1", "", " --ask", "").Replace(ask)
}

// hints returns the command in each bracketed line that has a label.
func hints(text, label string) (commands []string) {
	for _, match := range regexp.MustCompile(`(?m)^\[`+label+`[^:\n]*: (.*)\]$`).FindAllStringSubmatch(text, -1) {
		commands = append(commands, match[1])
	}
	return commands
}

func capture(text, pattern string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
