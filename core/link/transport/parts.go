package transport

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link"
)

// A part of a message is one file, or a long text. It is stored as an object, in the format of NATS's object
// store, but moved chunk by chunk here. The library's Put and Get push a whole object at once, which
// starves the heartbeats and gets a slow client cut off. Its Get also hangs when the connection
// ends, and its Delete needs room to write.

const (
	// sealOverhead is more than a seal and its purpose add to an object.
	sealOverhead = 256

	textPart = "text"
)

// What can be wrong with a message's text or file. Any other error is the connection's.
var (
	ErrTooLarge = errors.New("it is over the limit")
	ErrMissing  = errors.New("it is not on the server, or not whole")
)

func partName(to link.End, ref, part string) string { return string(to) + "." + ref + "." + part }

func (c *Conn) chunkSubject(to link.End, id string) string {
	return "$O." + c.name(string(to)) + ".C." + id
}

func (c *Conn) infoSubject(to link.End, name string) string {
	return "$O." + c.name(string(to)) + ".M." + base64.URLEncoding.EncodeToString([]byte(name))
}

// objectID follows from the name, so that an upload replaces the chunks of one that was cut short.
func objectID(name string) string { return strings.ReplaceAll(name, ".", "-") }

// chunking returns the size of a chunk, and how many may be unconfirmed. On a server that is one,
// so that a heartbeat never waits behind more.
func (c *Conn) chunking() (size, unconfirmed int) {
	size = min(256<<10, c.maxMessage(c.files(c.there()))/2) // over a slow network, each must cross within IdleTimeout
	switch {
	case c.config.Server != nil:
		return size, 1
	case c.config.Via != nil: // the hub is on this machine, and syncs each chunk
		return 1 << 20, 1
	}
	return size, 8
}

func (c *Conn) putPart(ref, part string, content []byte) error {
	to, name := c.there(), partName(c.there(), ref, part)
	sealed, err := c.sealer.seal(name, content)
	if err != nil {
		return err
	}
	subject := c.chunkSubject(to, objectID(name))
	if err := c.purge(to, subject); err != nil {
		return err
	}
	size, unconfirmed := c.chunking()
	chunks := slices.Collect(slices.Chunk(sealed, size))
	for batch := range slices.Chunk(chunks, unconfirmed) {
		if err := c.putChunks(subject, batch); err != nil {
			return err
		}
	}
	digest := sha256.New()
	digest.Write(sealed)
	info, _ := json.Marshal(jetstream.ObjectInfo{ // strings and numbers always encode
		ObjectMeta: jetstream.ObjectMeta{Name: name}, Bucket: c.name(string(to)), NUID: objectID(name),
		Size: uint64(len(sealed)), Chunks: uint32(len(chunks)), Digest: jetstream.GetObjectDigestValue(digest),
	})
	return c.confirmed(func() error {
		replace := nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupSubject}}
		_, err := c.js.PublishMsg(c.ctx, &nats.Msg{Subject: c.infoSubject(to, name), Header: replace, Data: info})
		return err
	})
}

func (c *Conn) putChunks(subject string, chunks [][]byte) (err error) {
	acks := make([]jetstream.PubAckFuture, len(chunks))
	for i, chunk := range chunks {
		if acks[i], err = c.js.PublishAsync(subject, chunk); err != nil {
			return err
		}
	}
	for _, ack := range acks {
		if refusal := c.awaitAck(ack); err == nil {
			err = refusal
		}
	}
	return err
}

func (c *Conn) getPart(ref, part string, limit int) ([]byte, error) {
	to, name := c.here(), partName(c.here(), ref, part)
	info, err := c.objectInfo(to, name)
	if err != nil {
		return nil, err
	}
	if info.Size > uint64(limit+sealOverhead) {
		return nil, ErrTooLarge
	}
	sealed := make([]byte, 0, info.Size)
	for next := uint64(1); len(sealed) < int(info.Size); {
		chunk, err := c.fetch(func() (*jetstream.RawStreamMsg, error) {
			return c.files(to).GetMsg(c.ctx, next, jetstream.WithGetMsgSubject(c.chunkSubject(to, info.NUID)))
		})
		if err != nil {
			return nil, err
		}
		sealed, next = append(sealed, chunk.Data...), chunk.Sequence+1
	}
	content, err := c.sealer.open(name, sealed)
	if err != nil {
		return nil, ErrMissing
	}
	if len(content) > limit {
		return nil, ErrTooLarge
	}
	return content, nil
}

func (c *Conn) objectInfo(to link.End, name string) (info jetstream.ObjectInfo, _ error) {
	stored, err := c.fetch(func() (*jetstream.RawStreamMsg, error) {
		return c.files(to).GetLastMsgForSubject(c.ctx, c.infoSubject(to, name))
	})
	if err != nil {
		return info, err
	}
	// The id is not sealed, and goes into a subject.
	if json.Unmarshal(stored.Data, &info) != nil || info.NUID == "" || strings.ContainsAny(info.NUID, ".*> \t\r\n") {
		return jetstream.ObjectInfo{}, ErrMissing
	}
	return info, nil
}

func (c *Conn) fetch(get func() (*jetstream.RawStreamMsg, error)) (stored *jetstream.RawStreamMsg, err error) {
	err = c.request(func() (err error) {
		stored, err = get()
		return err
	})
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, ErrMissing
	}
	return stored, err
}

// dropParts deletes a message's objects, whole or not.
func (c *Conn) dropParts(to link.End, message Message) error {
	var parts []string
	for i := range min(len(message.Files), api.MaxFiles) {
		parts = append(parts, strconv.Itoa(i))
	}
	if message.LongText || to == c.there() && c.isLong(len(message.Text)) {
		parts = append(parts, textPart)
	}
	for _, part := range parts {
		name := partName(to, message.Ref, part)
		info, err := c.objectInfo(to, name)
		if errors.Is(err, ErrMissing) {
			info.NUID = objectID(name)
		} else if err != nil {
			return err
		}
		if err := errors.Join(c.purge(to, c.chunkSubject(to, info.NUID)), c.purge(to, c.infoSubject(to, name))); err != nil {
			return err
		}
	}
	return nil
}

func (c *Conn) purge(to link.End, subject string) error {
	return c.request(func() error { return c.files(to).Purge(c.ctx, jetstream.WithPurgeSubject(subject)) })
}

// DropFiles deletes this end's files from the server, with the pieces of any whose upload was cut
// short. Call it only when none of this end's messages is queued.
func (c *Conn) DropFiles() error {
	info, err := c.info(c.files(c.there()))
	if err != nil || info.State.Msgs == 0 {
		return err
	}
	return c.purge(c.there(), "")
}
