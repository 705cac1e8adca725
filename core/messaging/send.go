package messaging

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"path/filepath"
	"strconv"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// MaxText is the most that a message's text may hold, in bytes.
const MaxText = wire.MaxText

// Draft is a message to send. It has either To or Channel.
type Draft struct {
	To      string
	Channel string
	Thread  uint64 // the post that a post answers, if any
	Text    string
	Files   []string // paths of attachments
}

// Send returns once the message is on disk.
func (c *Client) Send(ctx context.Context, draft Draft) (Receipt, error) {
	query := url.Values{"to": {draft.To}}
	if draft.To == "" {
		query = url.Values{"channel": {draft.Channel}, "thread_id": {strconv.FormatUint(draft.Thread, 10)}}
	}
	if len(draft.Files) > wire.MaxFiles {
		return Receipt{}, problem.New("", fmt.Errorf("a message carries at most %d files", wire.MaxFiles), "Send them in several messages.")
	}
	var body bytes.Buffer // writing to it cannot fail
	form := multipart.NewWriter(&body)
	_ = form.WriteField("text", draft.Text)
	for _, path := range draft.Files {
		if err := attach(form, c.host.Abs(path)); err != nil {
			return Receipt{}, problem.New(path, err, "Name a file of up to 25 MB that you can read, or put its path in the text.")
		}
	}
	_ = form.Close()
	client := c.wire
	client.Header = client.Header.Clone()
	client.Header.Set("Content-Type", form.FormDataContentType())
	return call[Receipt](ctx, client, http.MethodPost, "/upload?"+query.Encode(), &body)
}

func attach(form *multipart.Writer, path string) error {
	file, info, err := disk.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if info.Size() > wire.MaxFile {
		return errors.New("over the limit of 25 MB")
	}
	part, _ := form.CreateFormFile("file", wire.FileName(filepath.Base(path)))
	_, err = io.Copy(part, io.LimitReader(file, wire.MaxFile+1))
	return err
}
