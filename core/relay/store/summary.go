package store

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	bolt "go.etcd.io/bbolt"
)

// blockSize is how many ids one summary covers. Block n begins at id n*blockSize.
const blockSize = 256

// A summary lets a search of the log skip a full block of messages. It holds their earliest and
// latest dates in Unix seconds, then their agents' ids, names and channels, each between NULs.
// Whatever deletes or readdresses a message deletes its block's summary, and Tidy writes it again.
// A block that has no summary is read.
type summary []byte

func (s summary) earliest() int64 { return int64(binary.BigEndian.Uint64(s)) }
func (s summary) latest() int64   { return int64(binary.BigEndian.Uint64(s[8:])) }

func (s summary) has(word string) bool { return bytes.Contains(s[16:], []byte("\x00"+word+"\x00")) }

// rulesOut reports whether a filter can pick none of the block's messages.
func (s summary) rulesOut(f Filter) bool {
	lacks := func(word string, others ...string) bool {
		return word != "" && !s.has(word) && !slices.ContainsFunc(others, s.has)
	}
	if len(s) < 16 {
		return false
	}
	return lacks(f.Own) || lacks(f.Channel) || lacks(f.Name, f.Holders...) || lacks(f.Other, f.OtherHolders...) ||
		s.latest() < f.Since.Unix() || !f.Until.IsZero() && s.earliest() > f.Until.Unix()
}

func summarize(tx *bolt.Tx, block uint64) error {
	earliest, latest := int64(math.MaxInt64), int64(math.MinInt64)
	var words []string
	for _, data := range spanOf(block).entries(tx) {
		sent, _ := sentAt(data)
		earliest = min(earliest, sent.Unix())
		latest = max(latest, sent.Unix())
		words = append(words, gjson.GetBytes(data, "channel").Str)
		for _, agent := range append(recipientsOf(data), senderOf(data)) {
			words = append(words, agent.ID, agent.Name)
		}
	}
	if len(words) == 0 {
		return nil // they have all expired
	}
	slices.Sort(words)
	value := slices.Concat(idKey(uint64(earliest)), idKey(uint64(latest)), []byte("\x00"+strings.Join(slices.Compact(words), "\x00")+"\x00"))
	return summaries.in(tx).Put(idKey(block), value)
}

// addSummaries summarizes each full block that has no summary.
func (s *Store) addSummaries() error {
	const blocksAtOnce = 32 // other writes wait for as long as these take
	missing, err := query(s, func(tx *bolt.Tx) (missing []uint64, _ error) {
		for _, block := range (Span{Before: math.MaxUint64}).blocks(tx) {
			isFull := spanOf(block).Before-1 <= messages.in(tx).Sequence()
			if isFull && summaries.in(tx).Get(idKey(block)) == nil {
				missing = append(missing, block)
			}
		}
		return missing, nil
	})
	if err != nil {
		return err
	}
	return updateInBatches(s, missing, blocksAtOnce, summarize)
}

func spanOf(block uint64) Span {
	return Span{After: max(block*blockSize, 1) - 1, Before: (block + 1) * blockSize}
}
