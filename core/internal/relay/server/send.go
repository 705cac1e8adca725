package server

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"agentrelay.invalid/relay/core/internal/relay/frame"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// maxNotices keeps a post full of @annotations from drowning its receipt.
const maxNotices = 10

func init() {
	destination := []string{"to", "address", "reply_to", "channel", "thread_id"}
	register("POST /send", (*server).send, destination...)
	register("POST /upload", (*server).upload, append(destination, "later")...)
}

// draft is a message on its way into the store.
type draft struct {
	store.Message
	sender  member
	notices []string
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
	if _, err := c.withID(sender.ID, sender.Name); err != nil {
		c.members = append(c.members, sender) // a person who has just joined
	}
	d := &draft{Message: store.Message{From: sender.Party, Text: text, Files: files, Sent: time.Now().UTC()}, sender: sender}
	has := c.query.Has
	switch {
	case strings.TrimSpace(text) == "" && len(files) == 0:
		err = badRequest("the message is empty")
	case has("channel") && !has("to") && !has("address") && !has("reply_to"):
		err = s.addressPost(c, d)
	case has("to") != has("address") && !has("channel") && !has("thread_id"):
		err = s.addressDirect(c, d)
	default:
		err = badRequest("say where the message goes: to=NAME or address=ADDRESS, with an optional reply_to; or channel=NAME, with an optional thread_id")
	}
	if err == nil && sender.Kind != wire.Person {
		err = s.sends.allow(d.Message)
	}
	if err == nil {
		err = s.store.Add(&d.Message)
	}
	if err != nil {
		return nil, err
	}
	s.changes.notify()
	receipt := wire.Receipt{ID: d.ID, From: sender.Name, To: []string{}, Notices: d.notices[:min(len(d.notices), maxNotices)]}
	for _, to := range d.To {
		receipt.To = append(receipt.To, to.Name)
	}
	return receipt, nil
}

func (s *server) addressDirect(c call, d *draft) error {
	name, err := checkName(strings.TrimSuffix(cmp.Or(c.query.Get("to"), c.query.Get("address")), frame.DirectSuffix), "@")
	if err != nil {
		return err
	}
	if d.ReplyTo, err = c.number("reply_to"); err != nil {
		return err
	}
	recipient, err := c.named(name)
	if d.ReplyTo != 0 {
		question, lookupErr := s.store.Message(d.ReplyTo)
		if !concerns(question, d.sender) {
			return notYours(lookupErr, "message")
		}
		// The name may have passed to another session since, which must not get the answer.
		if question.From.Name == name {
			recipient, err = c.withID(question.From.ID, name)
		}
		if d.sender.Kind != wire.Person {
			d.Chain = question.Chain + 1
		}
	}
	if err != nil {
		return err
	}
	return s.addRecipient(d, recipient)
}

func (s *server) addressPost(c call, d *draft) (err error) {
	if d.Channel, err = checkName(c.query.Get("channel"), "#"); err != nil {
		return err
	}
	if d.Thread, err = c.number("thread_id"); err != nil {
		return err
	}
	if d.Thread != 0 {
		post, err := s.store.Message(d.Thread)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if post.Channel != d.Channel {
			return refuse(http.StatusNotFound, "not_found", "Post without a thread.", "#%s has no post %d", d.Channel, d.Thread)
		}
		d.Thread = post.Root()
	}
	known := map[string]bool{}
	for _, m := range c.members {
		known[m.Name] = true
	}
	for _, name := range mentions(d.Text) {
		if name == d.sender.Name || !known[name] && len(d.notices) >= maxNotices {
			continue
		}
		recipient, err := c.named(name)
		if err == nil {
			err = s.addRecipient(d, recipient)
		}
		if refused, ok := errors.AsType[*refusal](err); ok {
			d.notices = append(d.notices, "Not delivered: "+refused.body.Message+". "+refused.body.Hint)
		}
	}
	return nil
}

// addRecipient turns a message away rather than accept one that the session would drop.
func (s *server) addRecipient(d *draft, m member) error {
	obstacle, notice := s.obstacle(m)
	if obstacle.Refuses {
		return refuse(http.StatusConflict, "refused", obstacle.Fix, "@%s refuses messages: %s", m.Name, obstacle.Cause)
	}
	if notice != "" {
		d.notices = append(d.notices, notice)
	}
	recipient := store.Recipient{Party: m.Party}
	if m.Kind != wire.Person {
		recipient.Ref = store.NewID()
	}
	d.To = append(d.To, recipient)
	return nil
}
