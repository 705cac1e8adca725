package tool

import (
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/record"
)

// Want is what a plan should bring about for one tool.
type Want struct {
	Operation record.Operation
	Connected bool // the tool should be connected afterwards
	Choices   record.Choices
	Found     Found    // what Detect returned
	Targets   []Target // in a setup, the tool's targets as the person left them ticked
}

// Result is one tool's share of a plan.
type Result struct {
	Writes
	Reports []Report
	Grant   *Grant // nil unless the tool is to be connected

	// Intent is saved before the first edit and owns both what was ours and what will be, so
	// that it is right wherever the run stops. Final is saved after the last.
	Intent, Final record.Part
}

// Grant is what one tool's sessions may do without asking, in words for the person.
type Grant struct {
	Tool  string       `json:"tool"`
	Title string       `json:"title"`
	Runs  string       `json:"runs"` // one line: what will run with no prompt
	Asks  string       `json:"asks"` // one line: what still asks
	Rules []grant.Rule `json:"rules"`
	Hook  string       `json:"hook,omitempty"` // the command that runs when a session starts
	Terms []Term       `json:"terms,omitempty"`
	Next  []string     `json:"next,omitempty"` // what the person should do or expect afterwards
}

// Term is a part of a grant besides its rules: a hook, a setting, or a limit.
type Term struct {
	Summary string `json:"summary"`
	Exact   string `json:"exact,omitempty"` // the text that is written, if any
	Detail  string `json:"detail,omitempty"`
	Option  string `json:"option,omitempty"` // the option that decides it
}

// ResultBuilder is where a tool puts its Result together. S is the tool's state.
type ResultBuilder[S any] struct {
	Env
	Want
	Writes
	Reports               []Report
	Stored, Intent, Final S // three separate copies
}

// NewResultBuilder starts a result that changes nothing.
func NewResultBuilder[S any](env Env, want Want) *ResultBuilder[S] {
	return &ResultBuilder[S]{
		Env: env, Want: want, Writes: NewWrites(env.View),
		Stored: StateOf[S](env.State), Intent: StateOf[S](env.State), Final: StateOf[S](env.State),
	}
}

// Result returns what has been drafted. The grant counts only if the tool is to be connected.
func (d *ResultBuilder[S]) Result(grant Grant) Result {
	result := Result{Writes: d.Writes, Reports: d.Reports, Intent: record.PartOf(d.Intent), Final: record.PartOf(d.Final)}
	if d.Connected {
		result.Grant = &grant
	}
	return result
}
