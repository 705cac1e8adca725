package problem

// Level says how much a finding matters.
type Level string

const (
	// Fault means that the setup does not do its job. It makes `relay status` exit 1.
	Fault Level = "fault"
	// Warning means that it works, with a risk or a limit worth knowing.
	Warning Level = "warning"
)

// Finding is one thing that a check of the setup reports, with its cause and a hint.
type Finding struct {
	Level      Level  `json:"level"`
	Code       string `json:"code"` // stable, for scripts: "hook-missing"
	Path       string `json:"path,omitempty"`
	Cause      string `json:"cause"`
	Hint       string `json:"fix"`
	Repairable bool   `json:"repairable"` // `relay init --yes` mends it
}

// Drift is a fault that running setup again mends.
func Drift(code, path, cause string) Finding {
	return Finding{Level: Fault, Code: code, Path: path, Cause: cause, Hint: "Run `relay init --yes`.", Repairable: true}
}

// Findings collects the findings of a check.
type Findings []Finding

// Fault adds a fault that only the person can mend.
func (l *Findings) Fault(code, path, cause, hint string) {
	*l = append(*l, Finding{Level: Fault, Code: code, Path: path, Cause: cause, Hint: hint})
}

// Warn adds a warning.
func (l *Findings) Warn(code, path, cause, hint string) {
	*l = append(*l, Finding{Level: Warning, Code: code, Path: path, Cause: cause, Hint: hint})
}

// Untried adds something that a proof leaves out. It has no code, since `relay status` never shows it.
func (l *Findings) Untried(path, cause string) { *l = append(*l, Finding{Path: path, Cause: cause}) }
