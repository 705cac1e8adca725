package mail

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/relay/frame"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// What may follow a file's id. Being part of the id, these need no new flag or rule.
const (
	endPart    = "end"
	searchMark = ".find."
)

const (
	longNote = "To see the end or to search, use these commands: opening the file at path may need the user's approval. " +
		"In search, put your own in place of WORDS, with + between them. Case is ignored."
	notTextNote = "This is not UTF-8 text, so it is not shown. The copy at path is outside the project, and opening it may need the user's approval."
)

// Fetched is a part of an attachment. The text stays a JSON string, so that nothing in a
// file can pass for the relay's own words.
type Fetched struct {
	api.File
	Part  int `json:"part,omitempty"`
	Parts int `json:"parts,omitempty"`

	// Commands, for a file of several parts.
	Next   string `json:"next,omitempty"`
	End    string `json:"end,omitempty"`
	Search string `json:"search,omitempty"`

	Note string  `json:"note,omitempty"`
	Text *string `json:"text,omitempty"`
}

// Fetch returns as much of a file, or of the lines that a search finds in it, as the reader's tool shows.
// It takes ID, then .N or .end, then .find.WORDS.
func (o *Office) Fetch(v roster.View, reader roster.Agent, fileID string) (*Fetched, error) {
	selected, words, isSearch := strings.Cut(fileID, searchMark)
	id, wantedPart, hasPart := strings.Cut(selected, ".")
	if !hasPart {
		wantedPart = "1"
	}
	file, text, err := o.loadAttachment(reader, id)
	if err != nil {
		return nil, err
	}
	speller := v.Speller(reader)
	room := roomForText(v.OutputLimit(reader), speller, file, id)
	answer := &Fetched{File: file}
	parts := frame.SplitPages(text, room, widthInJSON)
	if len(parts) > 1 {
		answer.offerCommands(speller, id)
	}
	if isSearch {
		text, answer.Note, err = search(text, parts, words)
		if err != nil {
			return nil, err
		}
		parts = frame.SplitPages(text, room, widthInJSON)
	}
	if wantedPart == endPart { // the last part may be only a few bytes
		answer.show(frame.TailOf(text, room.Bytes, widthInJSON))
		return answer, nil
	}
	part, err := strconv.Atoi(wantedPart)
	if err != nil || part < 1 || part > len(parts) {
		return nil, problem.BadRequest("the parts are %[1]s.1 to %[1]s.%[2]d; %[1]s.end is the end, and %[1]s.find.WORDS a search", id, len(parts))
	}
	answer.show(parts[part-1])
	if len(parts) > 1 {
		answer.Part = part
		answer.Parts = len(parts)
	}
	if part < len(parts) {
		answer.Next = speller.Fetch(fmt.Sprintf("%s.%d%s", id, part+1, strings.TrimPrefix(fileID, selected)))
	}
	return answer, nil
}

// loadAttachment returns a file that the reader sent or received, and its content.
func (o *Office) loadAttachment(reader roster.Agent, id string) (api.File, string, error) {
	message, err := o.Store.ByFile(id)
	at := slices.IndexFunc(message.Files, func(file store.File) bool { return file.ID == id })
	if at < 0 || !isSenderOrRecipient(message, reader) {
		return api.File{}, "", notYours(err, "file")
	}
	if message.From.ID != reader.ID {
		if err := o.checkReadable(reader, message); err != nil {
			return api.File{}, "", err
		}
	}
	stored := message.Files[at]
	file := api.File{Name: stored.Name, Size: stored.Size, Path: o.Store.Path(stored)}
	content, err := os.ReadFile(file.Path)
	if errors.Is(err, os.ErrNotExist) {
		err = problem.Refuse(http.StatusGone, "file_gone", "Ask the sender for it again.", "the relay's copy of %s was deleted", file.Name)
	}
	return file, string(content), err
}

func (f *Fetched) offerCommands(speller grant.Speller, id string) {
	f.End = speller.Fetch(id + "." + endPart)
	f.Search = speller.Fetch(id + searchMark + "WORDS")
	f.Note = longNote
}

func (f *Fetched) show(text string) {
	if utf8.ValidString(text) && !strings.Contains(text, "\x00") {
		f.Text = &text
		return
	}
	f.Note = notTextNote
}

// roomForText leaves room for the longest answer, so that a part is the same whatever was asked.
// The answer is one line, so only bytes count.
func roomForText(limit tool.Output, speller grant.Speller, file api.File, id string) tool.Output {
	const percentEncoded = 3
	longest := Fetched{File: file, Part: api.MaxFile, Parts: api.MaxFile, Text: new("")}
	longest.offerCommands(speller, id)
	longest.Next = longest.Search + strings.Repeat("x", percentEncoded*maxSearch)
	around, _ := json.Marshal(api.Answer[Fetched]{OK: true, Data: longest}) // strings and numbers always encode
	return frame.PageRoom(tool.Output{Bytes: limit.Bytes}, string(around))
}

// widthInJSON also counts what the probe escapes as it prints.
func widthInJSON(r rune) int {
	switch {
	case r == '"' || r == '\\' || r == '\n' || r == '\r' || r == '\t':
		return len(`\n`)
	case r >= ' ' && r <= '~':
		return 1
	case r == utf8.RuneError || !unicode.IsGraphic(r) && r <= 0xffff:
		return len(`\u0000`)
	}
	return utf8.RuneLen(r)
}
