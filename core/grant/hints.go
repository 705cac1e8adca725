package grant

// endOfLines ends a here-document. Replies hold shell scripts, so it cannot be EOF.
const endOfLines = "END_OF_RELAY_TEXT"

// Read is the command that prints a message.
func (s Speller) Read(ref string) string {
	if s.Probe == "" {
		return s.Request("GET", "/messages?"+encode([]string{"ref", ref}))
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

// SeveralLines says how to write a body that does not fit the quotes of Send. Agent Relay's plain
// commands take no standard input.
func (s Speller) SeveralLines() string {
	if s.usesPlain() {
		return s.quoting().SeveralLines
	}
	return "in place of the quoted body and its flag, write " + s.StdinFlag() + " <<'" + endOfLines +
		"' with your lines below it, then a line holding only " + endOfLines + " (choose another word if one of your lines is that)"
}

func (s Speller) usesPlain() bool { return s.Plain && s.Probe != "" }
