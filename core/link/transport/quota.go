package transport

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// The most that one end keeps on a server with room to spare.
	windowMessages = 2000
	windowMail     = 32 << 20
	windowFiles    = 128 << 20

	// headroom is what an upload leaves free, for cards and state reports.
	headroom = 64 << 10
	// uploadRetry is the pause after an upload was refused part way, unless the account's use falls sooner.
	uploadRetry = time.Minute
	// clusterTimeout is how long a message waits for room on a cluster's nodes, which do not tell whether it could ever fit.
	clusterTimeout = 2 * uploadRetry
)

var (
	// ErrNeverFits is for a message that is larger than all the room that the server could give it.
	ErrNeverFits = errors.New("it is larger than the room that the server has")

	errNoRoom = errors.New("there is no room for the next message")
)

// quota is an account's storage for streams with some number of replicas, in bytes of one replica.
type quota struct {
	capacity, used, reserved int64
	streams                  int
	limits                   jetstream.AccountLimits
}

func quotaOf(account *jetstream.AccountInfo, replicas int) quota {
	// An account with one limit counts each replica against it. One with a limit for each tier does not.
	tier, copies := account.Tier, int64(replicas)
	if len(account.Tiers) > 0 {
		tier, copies = account.Tiers[fmt.Sprint("R", replicas)], 1
	}
	q := quota{
		capacity: tier.Limits.MaxStore / copies, used: int64(tier.Store) / int64(replicas), reserved: int64(tier.ReservedStore) / copies,
		streams: tier.Streams, limits: tier.Limits,
	}
	if tier.Limits.MaxStore < 0 {
		q.capacity = math.MaxInt64
	}
	return q
}

func orUnlimited(limit int64) int64 {
	if limit <= 0 {
		return math.MaxInt64
	}
	return limit
}

func (c *Conn) account() (account *jetstream.AccountInfo, err error) {
	err = c.request(func() (err error) {
		account, err = c.js.AccountInfo(c.ctx)
		return err
	})
	return account, err
}

// Load is what some messages take up on the server.
type Load struct {
	Messages    int64
	Mail, Files int64 // bytes in the queue, and in the object store
}

// Plus adds another load some number of times, which may be negative.
func (l Load) Plus(times int64, other Load) Load {
	return Load{l.Messages + times*other.Messages, l.Mail + times*other.Mail, l.Files + times*other.Files}
}

// LoadOf estimates the load of one message, from the sizes of its text and of all its files.
func (c *Conn) LoadOf(text int, files int64) Load {
	const envelope = 1 << 10
	if c.isLong(text) {
		text, files = 0, files+int64(text)
	}
	return Load{Messages: 1, Mail: int64(text + envelope), Files: files}
}

// windowIn returns what this end may keep on the server: a share of each limit that leaves room for the
// other direction.
func (c *Conn) windowIn(account *jetstream.AccountInfo) Load {
	mail, files := c.mail().CachedInfo().Config, c.files(c.there()).CachedInfo().Config
	return Load{
		Messages: min(windowMessages, orUnlimited(mail.MaxMsgs)/4),
		Mail:     min(windowMail, orUnlimited(mail.MaxBytes)/4, quotaOf(account, mail.Replicas).capacity/8),
		Files:    min(windowFiles, orUnlimited(files.MaxBytes), quotaOf(account, files.Replicas).capacity/4),
	}
}

// Admits reports whether this end's window has room for a message beside those that are on the server.
// A message that is larger than the window can only go alone.
func (c *Conn) Admits(onServer, message Load) bool {
	sum := onServer.Plus(1, message)
	return sum.Messages <= c.window.Messages && sum.Mail <= c.window.Mail &&
		(sum.Files <= c.window.Files || message.Files == 0 || onServer.Files == 0)
}

// room is the storage for this end's files at one moment.
type room struct {
	capacity, free  int64
	account, stream int64 // the bytes that each holds
}

func (c *Conn) measureRoom() (room, error) {
	account, err := c.account()
	if err != nil {
		return room{}, err
	}
	stream, err := c.info(c.files(c.there()))
	if err != nil {
		return room{}, err
	}
	q, size, held := quotaOf(account, stream.Config.Replicas), orUnlimited(stream.Config.MaxBytes), int64(stream.State.Bytes)
	return room{capacity: min(q.capacity, size), free: min(q.capacity-q.used, size-held), account: q.used, stream: held}, nil
}

// refusedUpload is the latest upload that the server refused although its limits showed room.
type refusedUpload struct {
	err     error
	at      time.Time
	account int64 // the bytes that the account held before it

	// These are set if a cluster's nodes lacked the room, and none of it was taken by this end's files.
	ref   string
	first time.Time
}

// EnqueueIfRoom is Enqueue that begins no upload which would be refused. Its error is ErrNeverFits, or
// one for which IsOverQuota holds if waiting can help.
func (c *Conn) EnqueueIfRoom(message Message, load Load, file func(index int) ([]byte, error)) error {
	if load.Files == 0 {
		return c.Enqueue(message, file)
	}
	before, err := c.measureRoom()
	needed := load.Files + load.Files/100 + headroom // the server keeps a header with each chunk
	switch last := c.refusedUpload; {
	case err != nil:
		return err
	case needed+headroom > before.capacity:
		return ErrNeverFits
	case needed > before.free:
		return errNoRoom
	case time.Since(last.at) < uploadRetry && before.account >= last.account:
		return last.err
	}
	if c.nodesLackRoom(needed) {
		return c.awaitNodes(message.Ref, before)
	}
	refusal := c.Enqueue(message, file)
	if !IsOverQuota(refusal) {
		return refusal
	}
	full, err := c.measureRoom()
	if err := errors.Join(err, c.dropParts(c.there(), message)); err != nil {
		return err
	}
	// It would not fit even if the account held nothing else. But the rest of the server may be in use only for now.
	isOverShare := load.Files > max(full.account, before.account+full.stream-before.stream)
	if hasCode(refusal, serverFull) && isOverShare && c.isOverServerLimit(load.Files) {
		return ErrNeverFits
	}
	c.refusedUpload = refusedUpload{err: refusal, at: time.Now(), account: before.account}
	return refusal
}

// isOverServerLimit reports whether the server is known to lack some room even with its streams empty. A server does
// not tell its limit, but checks the size of a new stream against it, before it finds that this one cannot be made.
func (c *Conn) isOverServerLimit(size int64) bool {
	files := c.files(c.there()).CachedInfo().Config
	if files.MaxBytes > 0 { // the server has promised that much
		return false
	}
	return hasCode(c.request(func() error {
		_, err := c.js.CreateStream(c.ctx, jetstream.StreamConfig{Name: files.Name, MaxBytes: size, MaxAge: -1})
		return err
	}), storageFull)
}

// nodesLackRoom reports whether a node of a cluster is known to lack some room now. An upload must not find that out, since
// a node that is over its limit stops replicating, and then cannot even delete. A cluster does not tell its nodes' limits,
// but says so if they are one reason why it cannot place a stream. With five replicas, it seldom can.
func (c *Conn) nodesLackRoom(size int64) bool {
	const minSize = 1 << 20 // of an upload that is worth the request
	files := c.files(c.there()).CachedInfo().Config
	if files.Replicas == 1 || files.MaxBytes > 0 || size < minSize {
		return false
	}
	// In a larger cluster, the node that lacks room may be one that holds none of ours.
	return c.cannotPlace(size, 5) && c.cannotPlace(size, files.Replicas)
}

// cannotPlace reports whether the lack of storage keeps a cluster from placing a stream.
func (c *Conn) cannotPlace(size int64, replicas int) bool {
	trial := jetstream.StreamConfig{Name: c.name("room-" + string(c.here())), MaxBytes: size, Replicas: replicas}
	err := c.request(func() error {
		_, err := c.js.CreateStream(c.ctx, trial)
		if err == nil || errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
			return c.js.DeleteStream(c.ctx, trial.Name)
		}
		return err
	})
	return hasCode(err, tooFewNodes) && strings.Contains(err.Error(), "insufficient storage")
}

// awaitNodes returns the error for a message that a cluster's nodes have no room for. It gives up after a
// while, so that the messages behind it go on, unless this end's earlier files will make room.
func (c *Conn) awaitNodes(ref string, now room) error {
	last := c.refusedUpload
	c.refusedUpload = refusedUpload{err: errNoRoom, at: time.Now(), account: now.account}
	switch {
	case now.stream > 0:
	case last.ref != ref:
		c.refusedUpload.ref, c.refusedUpload.first = ref, time.Now()
	case time.Since(last.first) < clusterTimeout:
		c.refusedUpload.ref, c.refusedUpload.first = ref, last.first
	default:
		c.refusedUpload = refusedUpload{}
		return ErrNeverFits
	}
	return errNoRoom
}
