package api

import "agentrelay.invalid/relay/core/sys/problem"

// Setting is one setting of `relay config`.
type Setting struct {
	Key     string   `json:"key"`
	Value   string   `json:"value"`
	Default bool     `json:"default"`         // the person has not set it
	Keeps   []string `json:"keeps,omitempty"` // only when notify is set: the variables that its command will run with
}

// HeaderVariable carries one NAME=value, escaped, of the shell that changes a setting.
const HeaderVariable = "Relay-Variable"

// PagerVariables are what the pager's command needs in order to find programs, the desktop and
// the network. The relay itself runs with none of them.
var PagerVariables = []string{
	"PATH", "LANG", "LC_ALL", "LC_CTYPE",
	"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS",
	"http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY",
}

// Settings answers GET /config.
type Settings struct {
	Settings []Setting `json:"settings"`
}

// SessionNames answers POST /pause and POST /resume with the names that they were applied to.
type SessionNames struct {
	Sessions []string    `json:"sessions"`
	Errors   []LinkError `json:"errors,omitempty"`
}

// LinkError is why another machine did not confirm its part of a command.
type LinkError struct {
	Link  string         `json:"link"`
	Error *problem.Error `json:"error"`
}

// Health answers GET /health.
type Health struct {
	Folder    string         `json:"folder"`              // the product's folder that this relay serves
	Namespace string         `json:"namespace,omitempty"` // the processes that it can see; see proc.Namespace
	Store     *problem.Error `json:"store,omitempty"`     // what is wrong with its store, which it has just read whole
	Pager     string         `json:"pager,omitempty"`     // why the notify command failed, if its latest run did
}

// Stats answers GET /stats.
type Stats struct {
	Messages int `json:"messages"`
}
