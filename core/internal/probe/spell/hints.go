package spell

// Hints are the commands that a session is handed, in the spelling that its tool's rules match.
type Hints interface {
	Read(ref string) string
	// Send sends body to a destination, given as the names and values of /send's query.
	Send(body string, destination ...string) string
	Fetch(fileID string) string
	Agents() string
	// SeveralLines says how to write a body that does not fit the quotes of Send.
	SeveralLines() string
}

// Send implements Hints.
func (s Speller) Send(body string, destination ...string) string {
	return s.Post(SendPath(destination...), body)
}

// SeveralLines implements Hints.
func (s Speller) SeveralLines() string {
	return "in place of the quoted body and its flag, write " + s.StdinFlag() +
		" <<'EOF' with your lines below it, then a line holding only EOF"
}
