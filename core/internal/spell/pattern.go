package spell

// AnyCommand is the pattern that covers every command of this probe.
func (s Speller) AnyCommand() string { return Quote(s.Probe) + " relay *" }
