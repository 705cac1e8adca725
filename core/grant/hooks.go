package grant

// quietly makes a hook silent and successful where the probe is missing or too old for it. The
// input is read to its end, because a tool may report a hook that leaves while it is writing.
const quietly = " 2>/dev/null || cat >/dev/null"

// BareHook is the command that runs one of the probe's hooks, as Agent Relay writes it. A hook's
// verb ends in "-hook".
func (s Speller) BareHook(verb string) string { return s.Word(s.Probe) + " relay " + verb }

// QuietHook is BareHook as setup writes it for the built-in probe.
func (s Speller) QuietHook(verb string) string { return s.BareHook(verb) + quietly }

// PermissionHook is QuietHook with the probe and the socket as its arguments, as the rules write
// them, so that the hook needs no record and allows no other spelling.
func (s Speller) PermissionHook(verb string) string {
	return s.BareHook(verb) + " " + Quote(s.Written(s.Probe)) + " " + Quote(s.Written(s.Socket)) + quietly
}
