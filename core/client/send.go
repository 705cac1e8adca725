package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
)

// Draft is a message to send. It has either To or Channel.
type Draft struct {
	To      string // a name, or several with commas between
	Channel string
	Thread  uint64 // the post that a post answers, if any
	Text    string
	Files   []string // paths of attachments
	ReplyTo uint64   // the message that a direct message answers, if any
	FYI     bool     // wake nobody: a session gets it with its next turn
	Later   bool     // if the session has ended, keep the message until it is resumed

	Ask       bool // want an answer, and a notice if none is coming
	Waits     bool // the sender is going to call Wait, so the message wants an answer
	Progress  bool // report on a question without answering it
	Broadcast bool // To was a list or a group, so it answers no question unless ReplyTo names one, and the receipt lists who was skipped
}

func (d Draft) destination() url.Values {
	query := url.Values{}
	if d.FYI {
		query.Set("fyi", "1")
	}
	if d.To == "" {
		query.Set("channel", d.Channel)
		query.Set("thread_id", strconv.FormatUint(d.Thread, 10))
		return query
	}
	query.Set("to", d.To)
	if d.ReplyTo != 0 {
		query.Set("reply_to", strconv.FormatUint(d.ReplyTo, 10))
	}
	if d.Later {
		query.Set("later", "1")
	}
	if d.Ask {
		query.Set("ask", "1")
	}
	if d.Progress {
		query.Set("progress", "1")
	}
	return query
}

// Send returns once the message is on disk.
func (c *Client) Send(ctx context.Context, draft Draft) (api.Receipt, error) {
	if len(draft.Files) > api.MaxFiles {
		return api.Receipt{}, problem.New("", fmt.Errorf("a message carries at most %d files", api.MaxFiles), "Send them in several messages.")
	}
	// The form writes only its own lines, which cannot fail. Each file is read as the request goes out.
	var lines bytes.Buffer
	var body []io.Reader
	form := multipart.NewWriter(&lines)
	_ = form.WriteField("text", draft.Text)
	for _, path := range draft.Files {
		file, err := openAttachment(c.host.Abs(path))
		if err != nil {
			return api.Receipt{}, problem.New(path, err, "Name a file of up to 25 MB that you can read, or put its path in the text.")
		}
		defer file.Close()
		_, _ = form.CreateFormFile("file", api.FileName(filepath.Base(path)))
		body = append(body, bytes.NewReader(bytes.Clone(lines.Bytes())), io.LimitReader(file, api.MaxFile+1))
		lines.Reset()
	}
	_ = form.Close()
	body = append(body, &lines)

	endpoint := c.endpoint
	endpoint.Header = endpoint.Header.Clone()
	endpoint.Header.Set("Content-Type", form.FormDataContentType())
	if draft.Waits {
		endpoint.Header.Set(api.HeaderWaits, "1")
	}
	if draft.Broadcast {
		endpoint.Header.Set(api.HeaderAside, "1")
	}
	return call[api.Receipt](ctx, endpoint, http.MethodPost, "/upload?"+draft.destination().Encode(), io.MultiReader(body...))
}

func openAttachment(path string) (*os.File, error) {
	file, info, err := disk.Open(path)
	if err != nil {
		return nil, err
	}
	if info.Size() > api.MaxFile {
		_ = file.Close()
		return nil, errors.New("over the limit of 25 MB")
	}
	return file, nil
}
