package tool

import (
	"fmt"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

// Grant is what one tool's sessions may do without asking, in words for the person.
type Grant struct {
	Tool  string       `json:"tool"`
	Title string       `json:"title"`
	Runs  string       `json:"runs"` // one line: what will run with no prompt
	Asks  string       `json:"asks"` // one line: what still asks
	Rules []grant.Rule `json:"rules"`
	Hook  string       `json:"hook,omitempty"` // the command that runs when a session starts
	Terms []Term       `json:"terms,omitempty"`
	Next  []string     `json:"next,omitempty"` // what the person should do or expect afterwards
}

// Term is a part of a grant besides its rules, as the consent screen lists it: a hook, a setting or
// a limit.
type Term struct {
	Summary string `json:"summary"`
	Exact   string `json:"exact,omitempty"` // the text that is written, if any
	Detail  string `json:"detail,omitempty"`
	Option  string `json:"option,omitempty"` // the option that decides it
}

// Respeller is a tool whose rules match the probe's commands only in a spelling other than the usual one.
type Respeller interface {
	// Respell takes the usual speller, and returns the one for the commands that the tool's sessions
	// are told to run.
	Respell(Env, grant.Speller) grant.Speller
}

// Vetoer is a tool in which our rule can outrank a deny or ask rule of the person's. Its hook then keeps
// our rule from matching, and the probe asks Veto in case the hook did not run.
type Vetoer interface {
	// Veto returns an error if the probe runs in one of the tool's sessions, and our rule may have
	// allowed this command over a rule of the person's. The args are those after the word "relay".
	// The installed function returns the speller of this setup's commands.
	Veto(h host.Host, installed func() grant.Speller, args []string) error
}

// PlainerPathsHint is the hint for a probe or socket whose path a tool's rules cannot match.
const PlainerPathsHint = "Choose plainer paths with AGENT_RELAY_HOME, AGENT_RELAY_INSTALL_DIR or --socket."

// RulesWithheld returns a fault if no rule can safely be written for the speller's paths, and
// otherwise nothing. The fault says that the tool, named by who, will ask before each command.
func RulesWithheld(who string, s grant.Speller) (faults problem.Findings) {
	if _, err := s.Rules(); err != nil {
		faults.Fault("rules-withheld", "", fmt.Sprintf("No permission rule is written, so %s will ask before each read and reply: %v.", who, err), PlainerPathsHint)
	}
	return faults
}
