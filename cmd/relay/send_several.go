package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/screens"
)

// broadcastResult is the result of sending to a list. Each recipient gets a message of their own.
type broadcastResult struct {
	OK      bool             `json:"ok"`
	Sent    []api.Receipt    `json:"sent"`
	Replies []api.Message    `json:"replies,omitzero"`
	Errors  []recipientError `json:"errors"`
}

type recipientError struct {
	To    string         `json:"to"`
	Error *problem.Error `json:"error"`
}

// sendToSeveral goes on past a recipient that fails, and then fails the command.
func (s *sendRun) sendToSeveral(ctx context.Context, list string) error {
	names, err := s.client.Recipients(ctx, list)
	if err != nil {
		return explainTimeout(err)
	}
	result := &broadcastResult{Sent: []api.Receipt{}, Errors: []recipientError{}}
	s.draft.Broadcast = true
	for _, name := range names {
		s.draft.To = name
		receipt, err := s.send(ctx)
		if err != nil {
			s.noteFailure(result, name, err)
			continue
		}
		result.Sent = append(result.Sent, receipt)
		if !s.asJSON && !s.draft.Waits {
			_ = s.printReceipt(receipt, screens.SentText(s.host, receipt)) // the others are sent all the same
		}
	}
	if s.draft.Waits {
		if err := s.collectReplies(ctx, result); err != nil {
			return err
		}
	}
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
	case errors.Is(ctx.Err(), context.Canceled):
		return afterJSONError{ctx.Err()}
	}
	return errReported
}

// collectReplies prints each reply as it comes, unless they are for one JSON document.
func (s *sendRun) collectReplies(ctx context.Context, result *broadcastResult) error {
	result.Replies = []api.Message{}
	gap := ""
	return s.awaitReplies(ctx, result.Sent, func(outcome client.WaitResult) error {
		switch {
		case outcome.Err != nil:
			s.noteFailure(result, outcome.Sent.To[0], outcome.Err)
		case s.asJSON:
			result.Replies = append(result.Replies, outcome.Reply)
		default:
			if _, err := io.WriteString(s.stdout, gap+screens.InboxText([]api.Message{outcome.Reply})); err != nil {
				return outputError(err)
			}
			s.markPrinted(ctx, outcome.Reply)
			gap = "\n"
		}
		return nil
	})
}

func (s *sendRun) noteFailure(result *broadcastResult, name string, err error) {
	failure := s.asProblem(err)
	// A fault in the message itself is the same for every recipient.
	said := slices.ContainsFunc(result.Errors, func(earlier recipientError) bool { return earlier.Error.Error() == failure.Error() })
	result.Errors = append(result.Errors, recipientError{name, failure})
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
