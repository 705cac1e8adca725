package relay

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"unicode/utf8"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/mail"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
)

// send takes the body as the text, whatever it looks like.
func (s *server) send(c call) (any, error) {
	text, err := readText(c.Body)
	if err != nil {
		return nil, err
	}
	return s.submit(c, text, nil)
}

// upload is send for a multipart body: the text, then any files. Every `relay send` comes here. No
// permission rule covers this route, so a session cannot attach a file unprompted.
func (s *server) upload(c call) (_ any, err error) {
	var files []store.File
	defer func() {
		if err != nil {
			s.Store.Discard(files...)
		}
	}()
	parts, err := c.MultipartReader()
	if err != nil {
		return nil, problem.BadRequest("%v", err)
	}
	for text := ""; ; {
		part, err := parts.NextPart()
		switch {
		case err == io.EOF: //nolint:errorlint // a wrapped EOF is a body cut short
			return s.submit(c, text, files)
		case err != nil:
			return nil, problem.BadRequest("%v", err)
		case part.FileName() == "":
			text, err = readText(part)
		case len(files) == api.MaxFiles:
			err = tooLarge("a message carries at most %d files", api.MaxFiles)
		default:
			var file store.File
			if file, err = s.Store.SaveFile(part.FileName(), io.LimitReader(part, api.MaxFile+1)); err == nil {
				files = append(files, file)
			}
			if file.Size > api.MaxFile {
				err = tooLarge("%s is over the limit of 25 MB", file.Name)
			}
		}
		if err != nil {
			return nil, err
		}
	}
}

func readText(body io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(body, api.MaxText+1))
	switch {
	case err != nil:
		return "", problem.BadRequest("the message was cut short: %v", err)
	case len(text) > api.MaxText:
		return "", tooLarge("the message is over the limit of 1 MiB")
	case !utf8.Valid(text):
		return "", problem.BadRequest("the message is not UTF-8 text")
	}
	return string(text), nil
}

func tooLarge(format string, args ...any) error {
	return problem.Refuse(http.StatusRequestEntityTooLarge, "too_large", "Send less, or send the path of a file.", format, args...)
}

func (s *server) submit(c call, text string, files []store.File) (any, error) {
	has := c.query.Has
	isPost := has("channel") && !has("to") && !has("address") && !has("reply_to") && !has("later") && !has("ask") && !has("progress")
	isDirect := has("to") != has("address") && !has("channel") && !has("thread_id")
	if !isPost && !isDirect {
		return nil, problem.BadRequest("say where the message goes: to=NAME, with an optional reply_to, and ask or progress; or channel=NAME, with an optional thread_id")
	}
	var purpose api.Purpose
	switch {
	case c.number("progress") != 0:
		purpose = api.PurposeProgress
	case c.Header.Get(api.HeaderAside) != "", c.claim.InGitHook, c.label != "", c.number("fyi") != 0:
		purpose = api.PurposeAside
	}
	receipt, err := s.Mail.Submit(c.caller, mail.Draft{
		Text: text, Files: files, Ask: c.number("ask") != 0, Purpose: purpose, Label: c.label, Broadcast: c.Header.Get(api.HeaderAside) != "", FYI: c.number("fyi") != 0,
		To: cmp.Or(c.query.Get("to"), c.query.Get("address")), ReplyTo: c.number("reply_to"), Later: c.number("later") != 0,
		Waits: c.Header.Get(api.HeaderWaits) != "", Channel: c.query.Get("channel"), Thread: c.number("thread_id"),
	})
	if refused, ok := problem.AsRefusal(err); ok && errors.Is(err, mail.ErrUnreached) && c.claim.isOutside() {
		return nil, refuseOutsider(refused.Status, "relay_elsewhere")
	}
	if err != nil {
		return nil, err
	}
	if receipt.ID == 0 { // a broadcast that reached nobody was not stored
		s.Store.Discard(files...)
	}
	return s.Outcomes.AddHandOvers(c.Context(), c.view, c.caller, receipt), nil
}
