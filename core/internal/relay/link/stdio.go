package link

const (
	// StdioVerb is the probe's command that joins its standard input and output to a link,
	// which its one argument names by ID.
	StdioVerb = "link-stdio"

	// Marker is written by that command once its relay has taken the link, followed by a space,
	// the Protocol and a newline.
	Marker = "agent-relay-link-ready"
)
