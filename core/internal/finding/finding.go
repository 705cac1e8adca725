// Package finding is what a check of the setup reports.
package finding

// Level says how much a finding matters.
type Level string

const (
	// Fault means that the setup does not do its job. It makes `relay status` exit 1.
	Fault Level = "fault"
	// Warning means that it works, with a risk or a limit worth knowing.
	Warning Level = "warning"
)

// Finding is one thing that needs attention, with its cause and its cure.
type Finding struct {
	Level      Level  `json:"level"`
	Code       string `json:"code"` // stable, for scripts: "hook-missing"
	Path       string `json:"path,omitempty"`
	Cause      string `json:"cause"`
	Fix        string `json:"fix"`
	Repairable bool   `json:"repairable"` // `relay init --yes` mends it
}

// Drift is a fault that running setup again mends.
func Drift(code, path, cause string) Finding {
	return Finding{Level: Fault, Code: code, Path: path, Cause: cause, Fix: "Run `relay init --yes`.", Repairable: true}
}
