package server

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

func init() {
	destination := []string{"to", "address", "reply_to", "channel", "thread_id"}
	register("POST /send", (*server).send, destination...)
	register("POST /upload", (*server).upload, append(destination, "later")...)
}

// send takes the body as the text, whatever it looks like.
func (s *server) send(c call) (any, error) {
	text, err := readText(c.Body)
	if err != nil {
		return nil, err
	}
	return s.submit(c, text, nil)
}

// upload is send for a multipart body: the text, then each file. No rule reaches it.
func (s *server) upload(c call) (_ any, err error) {
	var files []store.File
	defer func() {
		if err != nil {
			s.store.Discard(files...)
		}
	}()
	parts, err := c.MultipartReader()
	if err != nil {
		return nil, badRequest("%v", err)
	}
	for text := ""; ; {
		part, err := parts.NextPart()
		switch {
		case err == io.EOF: //nolint:errorlint // a wrapped EOF is a body cut short
			return s.submit(c, text, files)
		case err != nil:
			return nil, badRequest("%v", err)
		case part.FileName() == "":
			text, err = readText(part)
		case len(files) == wire.MaxFiles:
			err = tooLarge("a message carries at most %d files", wire.MaxFiles)
		default:
			var file store.File
			if file, err = s.store.SaveFile(part.FileName(), io.LimitReader(part, wire.MaxFile+1)); err == nil {
				files = append(files, file)
			}
			if file.Size > wire.MaxFile {
				err = tooLarge("%s is over the limit of 25 MB", file.Name)
			}
		}
		if err != nil {
			return nil, err
		}
	}
}

func readText(body io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(body, wire.MaxText+1))
	switch {
	case err != nil:
		return "", badRequest("the message was cut short: %v", err)
	case len(text) > wire.MaxText:
		return "", tooLarge("the message is over the limit of 1 MiB")
	case !utf8.Valid(text):
		return "", badRequest("the message is not UTF-8 text")
	}
	return string(text), nil
}

func tooLarge(format string, args ...any) error {
	return refuse(http.StatusRequestEntityTooLarge, "too_large", "Send less, or send the path of a file.", format, args...)
}

func (s *server) submit(c call, text string, files []store.File) (any, error) {
	sender, err := s.caller(c)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(text) == "" && len(files) == 0 {
		return nil, badRequest("the message is empty")
	}
	d, err := s.compose(c, draft{Message: store.Message{From: sender.Party, Text: text, Files: files}, sender: sender})
	if err == nil {
		err = s.post(d)
	}
	if err != nil {
		return nil, err
	}
	receipt := wire.Receipt{ID: d.ID, From: sender.Name, To: []string{}, Notices: d.notices[:min(len(d.notices), maxNotices)]}
	for _, to := range d.To {
		receipt.To = append(receipt.To, to.Name)
	}
	return receipt, nil
}

// compose addresses a message. Only one that meets a doubt pays for a new scan.
func (s *server) compose(c call, blank draft) (_ *draft, err error) {
	if c.snapshot, err = s.look(); err != nil { // an upload may have taken long
		return nil, err
	}
	d := blank
	err = s.address(c, &d)
	if d.doubtful {
		if c.snapshot, err = s.lookAfresh(); err != nil {
			return nil, err
		}
		d = blank
		err = s.address(c, &d)
	}
	if refused, ok := errors.AsType[*refusal](err); ok && d.doubtful && c.isOutside() {
		return nil, refuse(refused.status, "relay_elsewhere", outsideHint, "%s", outsideCause)
	}
	if err != nil {
		return nil, err
	}
	d.Chain, err = s.chainOf(c.snapshot, &d)
	return &d, err
}

// post stores a message that has been addressed.
func (s *server) post(d *draft) (err error) {
	d.Sent = time.Now().UTC()
	switch {
	case d.sender.isSession():
		err = s.sends.allow(d.Message)
	case d.sender.Visitor:
		err = s.roster.edit(d.sender.ID, func(m *member) { m.Visitor = false })
	}
	if err == nil && d.Later {
		err = s.roster.edit(d.To[0].ID, func(m *member) { m.Expected = m.isSession() })
	}
	if err != nil {
		return err
	}
	defer s.changes.notify()
	return s.store.AddAnswer(&d.Message, s.waits.on(d.sender.ID))
}
