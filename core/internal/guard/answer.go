package guard

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"agentrelay.invalid/relay/core/internal/spell"
)

// Verb is the probe's command that plugins ask, as in "PROBE relay judge ARGUMENTS <command".
const Verb = "judge"

// ParseArguments reads the arguments that name a speller's rules to a hook or to Verb, which then
// need no record.
func ParseArguments(arguments []string) (spell.Speller, error) {
	if len(arguments) != 2 {
		return spell.Speller{}, errors.New("give the probe and the socket as the rules write them")
	}
	return spell.AsWritten(arguments[0], arguments[1]), nil
}

// Answer reads one command, and writes its verdict as JSON. With Ask come its Calls.
func Answer(s spell.Speller, in io.Reader, out io.Writer) error {
	text, err := io.ReadAll(io.LimitReader(in, MaxCommand+1))
	if err != nil {
		return fmt.Errorf("reading the command: %w", err)
	}
	if len(text) > MaxCommand {
		return errors.New("the command is too long to judge")
	}
	answer := struct {
		Verdict Verdict  `json:"verdict"`
		Calls   []string `json:"calls,omitempty"`
	}{Verdict: Judge(s, string(text))}
	if answer.Verdict == Ask {
		answer.Calls = Calls(s, string(text))
	}
	return json.NewEncoder(out).Encode(answer)
}
