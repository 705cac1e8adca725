package mail

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"agentrelay.invalid/relay/core/internal/relay/refusal"
	"agentrelay.invalid/relay/core/internal/relay/roster"
	"agentrelay.invalid/relay/core/internal/relay/store"
	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// partSize keeps an answer under what the tools show of a command's output. Past that they cut
// it, or move it to a file that the session must ask to read.
const partSize = 16 << 10

// Fetched is a part of an attachment. The text stays a JSON string, so that nothing in a
// file can pass for the relay's own words.
type Fetched struct {
	wire.File
	Part  int64   `json:"part,omitempty"`
	Parts int64   `json:"parts,omitempty"`
	Next  string  `json:"next,omitempty"` // the command that fetches the next part
	Note  string  `json:"note,omitempty"`
	Text  *string `json:"text,omitempty"`
}

// Fetch takes a file's id, or ID.N for its Nth part. That needs no new flag or rule.
func (o *Office) Fetch(v roster.View, reader roster.Member, fileID string) (*Fetched, error) {
	id, number, numbered := strings.Cut(fileID, ".")
	message, err := o.Store.ByFile(id)
	at := slices.IndexFunc(message.Files, func(file store.File) bool { return file.ID == id })
	if at < 0 || !concerns(message, reader) {
		return nil, NotYours(err, "file")
	}
	file := message.Files[at]
	parts := max(1, (file.Size+partSize-1)/partSize)
	part := int64(1)
	if numbered {
		part, err = strconv.ParseInt(number, 10, 64)
		if err != nil || part < 1 || part > parts {
			return nil, refusal.BadRequest("this file's parts are %s.1 to %s.%d", id, id, parts)
		}
	}
	answer := &Fetched{File: wire.File{Name: file.Name, Size: file.Size, Path: o.Store.Path(file)}}
	content, err := readPart(answer.Path, part)
	if errors.Is(err, os.ErrNotExist) {
		return nil, refusal.New(refusal.Gone, "file_gone", "Ask the sender for it again.", "the relay's copy of %s was deleted", file.Name)
	}
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
		answer.Note = "This is not UTF-8 text, so it is not shown. The copy at path is outside the project, and opening it may need the user's approval."
		return answer, nil
	}
	answer.Text = new(string(content))
	if parts > 1 {
		answer.Part = part
		answer.Parts = parts
	}
	if part < parts {
		answer.Next = v.Hints(reader).Fetch(fmt.Sprintf("%s.%d", id, part+1))
	}
	return answer, nil
}

// readPart returns a part of a file, with each character in the part where it starts.
func readPart(path string, part int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.NewSectionReader(file, (part-1)*partSize, partSize+utf8.UTFMax-1))
	if err != nil {
		return nil, err
	}
	start := 0
	if part > 1 {
		start = nextCharacter(data, 0)
	}
	return data[start:nextCharacter(data, min(partSize, len(data)))], nil
}

// nextCharacter moves an offset past the rest of a character that began before it.
func nextCharacter(data []byte, offset int) int {
	limit := min(offset+utf8.UTFMax-1, len(data))
	for offset < limit && !utf8.RuneStart(data[offset]) {
		offset++
	}
	return offset
}
