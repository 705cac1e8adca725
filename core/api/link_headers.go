package api

// The headers with which a person's command keeps the links working. The probe sends none of them,
// and the relay takes them only from a person.
const (
	HeaderAgentSocket = "Relay-Agent-Socket" // the command's SSH_AUTH_SOCK
	HeaderHub         = "Relay-Hub"          // the relay-hub that was installed with the command
	HeaderRetryLink   = "Relay-Retry-Link"   // a link to try again at once, even after a refused login
)
