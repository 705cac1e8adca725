package wire

// Setting is one of those of `relay config`.
type Setting struct {
	Key     string `json:"key"`
	Value   string `json:"value"`
	Default bool   `json:"default"` // the person has not set it
}

// Settings answers GET /config.
type Settings struct {
	Settings []Setting `json:"settings"`
}

// Sessions answers POST /pause and POST /resume with the names that they were applied to.
type Sessions struct {
	Sessions []string `json:"sessions"`
}
