package model

// Script decides the model's next answer. Calls never overlap. A client may repeat a request,
// so a script should go by the conversation rather than count its own calls.
type Script func(Conversation) Answer

// Answer is one turn of the model.
type Answer struct {
	text, command string
	tool          string // to call, if it is not the shell
	arguments     object
	status        int // the HTTP status of a failure, or 0
	promptTokens  int // that it says the request had, or 0 for 1
}

// Say ends the turn with text.
func Say(text string) Answer { return Answer{text: text} }

// Run asks the client to run a shell command.
func Run(command string) Answer { return Answer{command: command} }

// Call asks the client to use one of its other tools. The Result has no Command.
func Call(tool string, arguments map[string]any) Answer {
	return Answer{tool: tool, arguments: arguments}
}

// Fail makes the API answer with an HTTP error. A client that retries is told to do so at once.
func Fail(status int, reason string) Answer { return Answer{text: reason, status: status} }

// WithPromptTokens has the Chat Completions or Gemini API say that the request was this large. A client
// keeps a compaction only if it makes the conversation smaller than that.
func (a Answer) WithPromptTokens(count int) Answer {
	a.promptTokens = count
	return a
}

// Command returns the shell command that an answer runs, or "". It is for a script that wraps another.
func (a Answer) Command() string { return a.command }

// InOrder is the script that runs each command once and then stops.
func InOrder(commands ...string) Script {
	return func(c Conversation) Answer {
		if done := len(c.Results); done < len(commands) {
			return Run(commands[done])
		}
		return Say("Done.")
	}
}
