package grant

import "errors"

// ignoreFailure ends a hook's command. It makes the hook silent and successful where the probe is missing
// or lacks that hook, as can happen when machines share a settings file. cat reads the input to its end,
// because a tool may report a hook that exits while the tool is still writing to it.
const ignoreFailure = " 2>/dev/null || cat >/dev/null"

// BareHook is the command that runs one of the probe's hooks, as Agent Relay writes it. It fails where the
// probe is missing. A hook's verb ends in "-hook".
func (s Speller) BareHook(verb string) string { return s.Word(s.Probe) + " relay " + verb }

// QuietHook is BareHook with any failure ignored. Setup writes it for the built-in probe.
func (s Speller) QuietHook(verb string) string { return s.BareHook(verb) + ignoreFailure }

// PermissionHook is QuietHook with the probe and the socket as its arguments, as the rules write
// them, so that the hook needs no record and allows no other spelling.
func (s Speller) PermissionHook(verb string) string {
	return s.BareHook(verb) + " " + Quote(s.Written(s.Probe)) + " " + Quote(s.Written(s.Socket)) + ignoreFailure
}

const plainFlag = "--plain"

// ParseHookArguments returns the Speller that the arguments of a PermissionHook or of VerbJudge name: the
// probe, the socket and perhaps --plain. Those commands therefore need not read the record.
func ParseHookArguments(arguments []string) (Speller, error) {
	plain := len(arguments) == 3 && arguments[2] == plainFlag
	if len(arguments) != 2 && !plain {
		return Speller{}, errors.New("give the probe and the socket as the rules write them, and then at most " + plainFlag)
	}
	s := AsWritten(arguments[0], arguments[1])
	s.Plain = plain
	return s, nil
}
