package grant

import "strings"

// The verbs, which follow the word "relay" in a probe command. All but VerbRequest are plain commands.
const (
	VerbRequest     = "socket-request"
	VerbRead        = "read"
	VerbSend        = "send"
	VerbConnectSend = "connect-send"
	VerbFetch       = "fetch-attachment"
	VerbAgents      = "agents"
	VerbWhoami      = "whoami"
)

// PlainVerbs lists the plain commands.
func PlainVerbs() []string {
	return []string{VerbRead, VerbSend, VerbConnectSend, VerbFetch, VerbAgents, VerbWhoami}
}

// hereDocumentEnd is the delimiter of a here-document. A reply may hold a shell script, so it cannot be
// EOF.
const hereDocumentEnd = "END_OF_RELAY_TEXT"

// Read is the command that prints a message.
func (s Speller) Read(ref string) string {
	if s.Probe == "" {
		return s.Request("GET", "/messages?"+encodeQuery([]string{"ref", ref}))
	}
	return s.command(VerbRead, ref)
}

// Send is the command that sends body to a destination, given as the names and values of /send's query.
func (s Speller) Send(body string, destination ...string) string {
	if s.usesPlain() {
		return s.command(VerbSend, destinationFlags(destination)...) + " --body " + s.quoting().quoted(body)
	}
	return s.Post(SendPath(destination...), body)
}

// ConnectSend is the command that replies in a Relay Connect room.
func (s Speller) ConnectSend(body, to string) string {
	if s.usesPlain() {
		return s.command(VerbConnectSend, "--to", to) + " --body " + s.quoting().quoted(body)
	}
	return s.Post(ConnectPath(to), body)
}

// Fetch is the command that fetches an attachment.
func (s Speller) Fetch(fileID string) string {
	if s.usesPlain() {
		return s.command(VerbFetch, fileID)
	}
	return s.Request("POST", FetchPath(fileID))
}

// Agents is the command that lists who can be messaged.
func (s Speller) Agents() string {
	if s.usesPlain() {
		return s.command(VerbAgents)
	}
	return s.Request("GET", "/agents")
}

// Whoami is the command that prints a session's own name. Only the plain rules cover it.
func (s Speller) Whoami() string {
	if s.usesPlain() {
		return s.command(VerbWhoami)
	}
	return s.Request("GET", "/whoami")
}

// SeveralLines is the instruction that tells a session how to send a body of several lines. The plain
// commands get no here-document, because those of Agent Relay's probe take no standard input.
func (s Speller) SeveralLines() string {
	if s.usesPlain() {
		return s.quoting().SeveralLines
	}
	return "end with " + s.stdinFlag() + " <<'" + hereDocumentEnd + "' and a here-document"
}

// AskOption is the part of Send's command that asks for an answer.
func (s Speller) AskOption() string {
	if s.usesPlain() {
		return "--ask"
	}
	return "&ask=1"
}

func (s Speller) usesPlain() bool { return s.Plain && s.Probe != "" }

// Examples returns one of each command that a session needs, so that a check can match the person's own
// rules against them.
func (s Speller) Examples() []string {
	return []string{s.Read("0123456789ab"), s.Send("a reply", "to", "name", "reply_to", "1"), s.Fetch("f0123456789ab"), s.Agents()}
}

// Words returns the start of a plain command as the probe receives it: unquoted, with absolute paths. It is
// for a tool whose rules are lists of words.
func (s Speller) Words(verb string) []string {
	return []string{s.Probe, "relay", verb, "--socket", s.Socket}
}

// Request is the command for any request without a body.
func (s Speller) Request(method, path string) string {
	if s.Probe == "" {
		return "curl -sS --unix-socket " + s.Word(s.Socket) + " -X " + s.quoting().word(method) + " " + s.quoting().word("http://relay"+path)
	}
	return s.command(VerbRequest) + " --method " + s.quoting().word(method) + " --path " + s.quoting().word(path)
}

// Post is the command that sends body to path, as a quoted argument.
func (s Speller) Post(path, body string) string {
	if s.Probe == "" {
		return s.Request("POST", path) + " --data-raw " + s.quoting().quoted(body)
	}
	return s.Request("POST", path) + " --body " + s.quoting().quoted(body)
}

// PostLines is the command that sends body to path as a here-document.
func (s Speller) PostLines(path, body string) string {
	end := hereDocumentEnd
	for strings.Contains(body, end) {
		end += "_"
	}
	return s.Request("POST", path) + " " + s.stdinFlag() + " <<'" + end + "'\n" + body + "\n" + end
}

// stdinFlag is the flag that makes a command read its body from standard input.
func (s Speller) stdinFlag() string {
	if s.Probe == "" {
		return "--data-binary @-"
	}
	return "--body -"
}

// command is how every command starts: the probe, a verb and the socket, then any arguments.
func (s Speller) command(verb string, arguments ...string) string {
	words := []string{s.Word(s.Probe), "relay", verb, "--socket", s.Word(s.Socket)}
	for _, argument := range arguments {
		words = append(words, s.quoting().word(argument))
	}
	return strings.Join(words, " ")
}

// destinationFlags turns the names and values of /send's query into those of the send command.
func destinationFlags(query []string) []string {
	var flags []string
	for i := 0; i+1 < len(query); i += 2 {
		switch name, value := query[i], query[i+1]; name {
		case "address":
			flags = append(flags, "--to", strings.TrimSuffix(value, "@direct"))
		case "ask", "progress":
			flags = append(flags, "--"+name)
		case "reply_to":
			flags = append(flags, "--reply-to", value)
		case "thread_id":
			flags = append(flags, "--thread", value)
		default:
			flags = append(flags, "--"+name, value)
		}
	}
	return flags
}
