package grant

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// VerbJudge is the probe's command that plugins ask, as in "PROBE relay judge ARGUMENTS <command".
const VerbJudge = "judge"

const plainFlag = "--plain"

// ParseHookArguments reads the arguments that name a speller's rules to a hook or to Verb, which then
// need no record.
func ParseHookArguments(arguments []string) (Speller, error) {
	plain := len(arguments) == 3 && arguments[2] == plainFlag
	if len(arguments) != 2 && !plain {
		return Speller{}, errors.New("give the probe and the socket as the rules write them, and then at most " + plainFlag)
	}
	s := AsWritten(arguments[0], arguments[1])
	s.Plain = plain
	return s, nil
}

// AnswerJudge reads one command, and writes its verdict as JSON. With Ask come its Calls.
func AnswerJudge(s Speller, in io.Reader, out io.Writer) error {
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
		answer.Calls = ProbeCalls(s, string(text))
	}
	return json.NewEncoder(out).Encode(answer)
}
