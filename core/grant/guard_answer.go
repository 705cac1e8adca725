package grant

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// VerbJudge is the verb with which a plugin, written in JavaScript, asks the guard about a command: "PROBE
// relay judge ARGUMENTS", with the command on standard input.
const VerbJudge = "judge"

// AnswerJudge carries out VerbJudge. It reads one command, and writes the verdict as JSON. If the verdict
// is Ask, the answer also lists the ProbeCalls.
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
