package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/screens"
)

// broadcastResult is the result of sending to a list, or of waiting for several replies.
type broadcastResult struct {
	OK      bool          `json:"ok"`
	Sent    []api.Receipt `json:"sent"` // one for each recipient
	Replies []api.Message `json:"replies,omitzero"`
	Errors  []api.Skipped `json:"errors"`
}

func newBroadcastResult(sent ...api.Receipt) *broadcastResult {
	result := &broadcastResult{Sent: []api.Receipt{}, Errors: []api.Skipped{}}
	for _, receipt := range sent {
		for _, name := range receipt.To {
			one := api.Receipt{ID: receipt.ID, From: receipt.From, To: []string{name}, Notices: receipt.Notices}
			if handOver, known := receipt.HandOvers[name]; known {
				one.HandOvers = map[string]api.HandOver{name: handOver}
			}
			result.Sent = append(result.Sent, one)
		}
	}
	return result
}

// sendToSeveral sends one message to a list. It goes on past a recipient that fails, and then fails the command.
func (s *sendRun) sendToSeveral(ctx context.Context, list string) error {
	names, err := s.client.Recipients(ctx, list)
	if err != nil {
		return explainTimeout(err)
	}
	s.draft.To = strings.Join(names, ",")
	s.draft.Broadcast = true
	receipt, err := s.send(ctx)
	result := newBroadcastResult(receipt)
	if err != nil {
		for _, name := range names {
			s.noteFailure(result, name, err)
		}
	}
	for _, skipped := range receipt.Skipped {
		s.noteFailure(result, skipped.To, skipped.Error)
	}
	if s.draft.Waits {
		if err := s.collectReplies(ctx, result, receipt); err != nil {
			return err
		}
	} else if !s.asJSON && len(receipt.To) > 0 {
		if err := s.printReceipt(receipt, screens.SentText(s.host, receipt)); err != nil {
			return outputError(err)
		}
	}
	return s.finishBroadcast(ctx, result)
}

// finishBroadcast prints the JSON document, if one is wanted, and fails the command if any recipient has failed.
func (s *sendRun) finishBroadcast(ctx context.Context, result *broadcastResult) error {
	result.OK = len(result.Errors) == 0
	if s.asJSON {
		if err := s.printJSON(result); err != nil {
			return outputError(err)
		}
		s.markPrinted(ctx, result.Replies...)
	}
	switch {
	case result.OK:
		return nil
	case !errors.Is(ctx.Err(), context.Canceled):
		return errReported
	case len(s.leftOpen) > 0:
		return afterJSONError{s.withWaitHint(ctx.Err(), s.leftOpen...)}
	}
	return afterJSONError{ctx.Err()}
}

func (s *sendRun) noteFailure(result *broadcastResult, name string, err error) {
	failure := s.asProblem(err)
	// A fault in the message itself is the same for every recipient.
	said := slices.ContainsFunc(result.Errors, func(earlier api.Skipped) bool {
		return earlier.Error.Error() == failure.Error() && earlier.Error.Hint == failure.Hint
	})
	result.Errors = append(result.Errors, api.Skipped{To: name, Error: failure})
	if !said && !errors.Is(err, context.Canceled) {
		s.printError(failure)
	}
}

func outputError(cause error) error {
	return afterJSONError{&problem.Error{
		Code: "output_failed", Cause: fmt.Errorf("cannot print: %w", cause),
		Hint: "The message was sent. A reply stays unread, for `relay inbox`.",
	}}
}
