package grant

// Examples returns one of each command that a session needs, to try a person's rules on.
func (s Speller) Examples() []string {
	return []string{s.Read("0123456789ab"), s.Send("a reply", "to", "name", "reply_to", "1"), s.Fetch("f0123456789ab"), s.Agents()}
}
