package tool

import "agentrelay.invalid/relay/core/record"

// Want is the state that a plan should bring about for one tool.
type Want struct {
	Operation record.Operation
	Connected bool // the tool should be connected afterwards
	Choices   record.Choices
	Found     Found    // what Detect returned
	Targets   []Target // in a setup, the tool's targets as the person left them ticked
}

// Result is one tool's part of a plan.
type Result struct {
	Writes
	Reports []Report
	Grant   *Grant // nil unless the tool is to be connected

	// Intent and Final are the tool's part of the record. Intent is saved before the first edit. It
	// lists both what was ours and what will be, so that it is right wherever the run stops. Final is
	// saved after the last edit.
	Intent, Final record.Part
}

// ResultBuilder collects a Result while a tool plans. S is the type of the tool's state.
type ResultBuilder[S any] struct {
	Env
	Want
	Writes
	Reports               []Report
	Stored, Intent, Final S // separate copies: the state as it is on disk, and those for Result
}

// NewResultBuilder starts a result that changes nothing.
func NewResultBuilder[S any](env Env, want Want) *ResultBuilder[S] {
	return &ResultBuilder[S]{
		Env: env, Want: want, Writes: NewWrites(env.View),
		Stored: StateOf[S](env.State), Intent: StateOf[S](env.State), Final: StateOf[S](env.State),
	}
}

// Result returns what has been collected. The grant is left out unless the tool is to be connected.
func (b *ResultBuilder[S]) Result(grant Grant) Result {
	result := Result{Writes: b.Writes, Reports: b.Reports, Intent: record.PartOf(b.Intent), Final: record.PartOf(b.Final)}
	if b.Connected {
		result.Grant = &grant
	}
	return result
}
