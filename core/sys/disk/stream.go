package disk

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
)

// chunkSize is how many bytes are read at a time, which bounds the memory for a file of any size.
const chunkSize = 128 << 10

// writebackSize is how many bytes Fill copies before it has the disk start on them. The disk then works
// during the copy, and the sync that follows has less to wait for: 5 ms of the 33 that the probe takes.
const writebackSize = 2 << 20

// Search returns the size bytes that start at the first needle in a file, or fewer at its end.
// It returns nil for a file that has none within limit, or cannot be read.
func Search(path, needle string, size int, limit int64) []byte {
	return SearchRange(path, needle, size, 0, limit)
}

// SearchRange is Search for a needle that starts at the offset from or after it.
func SearchRange(path, needle string, size int, from, limit int64) []byte {
	file, info, err := Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	// Reads overlap, so that a match that starts in one window is whole in its buffer.
	buffer := make([]byte, min(info.Size(), int64(chunkSize+max(size, len(needle)))))
	for offset := from; offset < min(info.Size(), limit); offset += chunkSize {
		n, _ := file.ReadAt(buffer, offset)
		if at := bytes.Index(buffer[:n], []byte(needle)); at >= 0 && at < chunkSize {
			return buffer[at:min(n, at+size)]
		}
	}
	return nil
}

// SameBytes reports whether two files can be read and hold the same bytes.
func SameBytes(a, b string) bool { return SameStart(a, b, math.MaxInt64) }

// SameStart is SameBytes that compares only the sizes, and the bytes up to a limit.
func SameStart(a, b string, limit int64) bool {
	first, firstInfo, err := Open(a)
	if err != nil {
		return false
	}
	defer first.Close()
	second, secondInfo, err := Open(b)
	if err != nil {
		return false
	}
	defer second.Close()
	same := firstInfo.Size() == secondInfo.Size()
	x, y := make([]byte, chunkSize), make([]byte, chunkSize)
	for left := min(firstInfo.Size(), limit); same && left > 0; left -= chunkSize {
		n := min(left, chunkSize)
		_, errX := io.ReadFull(first, x[:n])
		_, errY := io.ReadFull(second, y[:n])
		same = errX == nil && errY == nil && bytes.Equal(x[:n], y[:n])
	}
	return same
}

// Fill writes the content of a file's State, from Data or from the file that Source names.
func (s State) Fill(to *os.File) error {
	if s.Source == "" {
		_, err := to.Write(s.Data)
		return err
	}
	source, _, err := Open(s.Source)
	if err != nil {
		return err
	}
	defer source.Close()
	for {
		if _, err := io.CopyN(to, source, writebackSize); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		startWriteback(to)
	}
}
