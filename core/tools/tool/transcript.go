package tool

import (
	"bytes"
	"encoding/json"
	"io"

	"agentrelay.invalid/relay/core/sys/disk"
)

// maxRead is the most bytes that one Read takes in. A long conversation's file has hundreds of megabytes.
const maxRead = 2 << 20

// Transcript tails the file to which a tool appends a line of JSON for each event in a conversation.
// It remembers how far it has read. The zero value starts at the beginning of the file.
type Transcript[Row any] struct {
	path   string
	offset int64
}

// UnreadableRow is a pointer to a Row that can stand for a line which does not decode. It is for a
// reader that must know of every gap.
type UnreadableRow interface{ MarkUnreadable() }

// Offset returns how many bytes have been read or skipped.
func (r *Transcript[Row]) Offset() int64 { return r.offset }

// Read returns the rows that were added since the last call, leaving out any that do not decode,
// unless Row is an UnreadableRow. If more than maxRead bytes were added, it returns only the latest
// rows and sets skipped.
func (r *Transcript[Row]) Read(path string) (rows []Row, skipped bool, err error) {
	file, info, err := disk.Open(path)
	if err != nil {
		return nil, false, err
	}
	defer file.Close()
	if path != r.path || info.Size() < r.offset {
		*r = Transcript[Row]{path: path}
	}
	if info.Size()-r.offset > maxRead {
		r.offset = info.Size() - maxRead
		skipped = true
	}
	added, err := io.ReadAll(io.NewSectionReader(file, r.offset, info.Size()-r.offset))
	if err != nil {
		return nil, false, err
	}
	complete := added[:bytes.LastIndexByte(added, '\n')+1] // the tool may be half way through a line
	r.offset += int64(len(complete))
	for line := range bytes.Lines(complete) {
		var row Row
		if json.Unmarshal(line, &row) == nil {
			rows = append(rows, row)
		} else if gap, canMark := any(&row).(UnreadableRow); canMark {
			gap.MarkUnreadable()
			rows = append(rows, row)
		}
	}
	return rows, skipped, nil
}
