package grant

import "strings"

// The words that follow "relay" in a probe command. All but VerbRequest are plain commands.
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

// Words returns a plain command as its program receives it: unquoted, with absolute paths. It
// is for a tool whose rules list words.
func (s Speller) Words(verb string) []string {
	return []string{s.Probe, "relay", verb, "--socket", s.Socket}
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
