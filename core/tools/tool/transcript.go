package tool

import (
	"bytes"
	"encoding/json"
	"io"

	"agentrelay.invalid/relay/core/sys/disk"
)

// This file follows the file to which a tool adds a line of JSON for each thing that
// happens in a conversation.

// maxRead bounds the work of one look. A long conversation's file has hundreds of megabytes.
const maxRead = 2 << 20

// Transcript remembers how far a file has been read. The zero value starts at its beginning.
type Transcript[Row any] struct {
	path   string
	offset int64
}

// Offset returns how many bytes have been read or skipped.
func (r *Transcript[Row]) Offset() int64 { return r.offset }

// Read returns the rows that were added since the last call, but for those that do not decode.
// When there are too many it returns the latest, and reports that it skipped some.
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
		}
	}
	return rows, skipped, nil
}
