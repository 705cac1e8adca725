package transport

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	// retention bounds what an abandoned link leaves on a server. A sender sends again whatever has expired.
	retention = 30 * 24 * time.Hour

	// consumersPerStream is the most that both ends together keep on one stream.
	consumersPerStream = 6

	// Where each stream must have a size, the sizes are shares of a budget. With the largest, a
	// message of ten full files fits.
	minBudget = 1 << 20
	maxBudget = 1 << 30
)

// layout is how a link's missing streams are made.
type layout struct {
	replicas  int
	budget    int64 // 0 if the account lets a stream go without a size
	maxStream int64 // the account's limit on that size, if it is above 0
}

func (l layout) capped(size int64) int64 {
	if l.maxStream > 0 {
		return min(size, l.maxStream)
	}
	return size
}

// linkStream is one of the four streams of a link.
type linkStream struct {
	name   string
	create func(layout) error
}

func (c *Conn) filesName(to link.End) string { return "OBJ_" + c.name(string(to)) }

func (c *Conn) linkStreams() []linkStream {
	files := func(to link.End) linkStream {
		return linkStream{c.filesName(to), func(l layout) error {
			size := max(l.budget/4, min(32<<20, l.budget*2/5)) // a small budget goes to fit the largest file
			_, err := c.js.CreateObjectStore(c.ctx, jetstream.ObjectStoreConfig{
				Bucket: c.name(string(to)), TTL: retention, Replicas: l.replicas, MaxBytes: l.capped(size),
			})
			return err
		}}
	}
	return []linkStream{
		{c.name("mail"), func(l layout) error {
			config := jetstream.StreamConfig{
				Name: c.name("mail"), Subjects: []string{c.subject("mail", ">")}, Retention: jetstream.WorkQueuePolicy,
				MaxAge: retention, Replicas: l.replicas, MaxBytes: l.capped(min(16<<20, l.budget/8)),
			}
			if config.MaxBytes > 0 {
				config.Discard = jetstream.DiscardNew
			}
			_, err := c.js.CreateStream(c.ctx, config)
			return err
		}},
		{"KV_" + c.name("notes"), func(l layout) error {
			_, err := c.js.CreateKeyValue(c.ctx, jetstream.KeyValueConfig{
				Bucket: c.name("notes"), Replicas: l.replicas, MaxBytes: l.capped(min(2<<20, l.budget/16)),
			})
			return err
		}},
		files(link.Near), files(link.Far),
	}
}

// findStreams looks up the link's streams, and returns those that are missing. One that exists is used as
// it is, whatever its operator has changed.
func (c *Conn) findStreams() (missing []linkStream, _ error) {
	for _, stream := range c.linkStreams() {
		if c.streams[stream.name] != nil {
			continue
		}
		err := c.request(func() (err error) {
			c.streams[stream.name], err = c.js.Stream(c.ctx, stream.name)
			return err
		})
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			missing = append(missing, stream)
		} else if err != nil {
			return nil, err
		}
	}
	if mail := c.mail(); mail != nil && mail.CachedInfo().Config.Retention != jetstream.WorkQueuePolicy {
		return nil, problem.Coded(CodeServerAccount, "the stream "+c.name("mail")+" is not a work queue",
			"Delete that stream. The link makes it again, and sends again what it held.")
	}
	return missing, nil
}

// createStreams makes the streams that findStreams has found missing. The other end may be making them too.
func (c *Conn) createStreams(missing []linkStream, l layout) error {
	for len(missing) > 0 {
		err := c.confirmed(func() error { return missing[0].create(l) })
		switch {
		case err == nil, errors.Is(err, jetstream.ErrStreamNameAlreadyInUse):
			missing = missing[1:]
		case l.replicas > 1 && hasCode(err, tooFewNodes, notClustered):
			l.replicas = 1
		case l.budget > minBudget && (IsOverQuota(err) || hasCode(err, tooFewNodes)): // a server does not tell how much it has left
			l.budget /= 2
		default:
			return err
		}
	}
	missing, err := c.findStreams()
	if len(missing) > 0 {
		return jetstream.ErrStreamNotFound
	}
	return err
}

// chooseLayout finds how the account can hold some more streams: on three nodes if there is a cluster.
func (c *Conn) chooseLayout(account *jetstream.AccountInfo, streams int) (_ layout, lack error) {
	choices := []int{1}
	if _, hasTier := account.Tiers["R3"]; hasTier || c.conn.ConnectedClusterName() != "" {
		choices = []int{3, 1}
	}
	if offered := slices.DeleteFunc(slices.Clone(choices), func(n int) bool { return quotaOf(account, n).capacity == 0 }); len(offered) > 0 {
		choices = offered
	}
	for _, replicas := range choices {
		q := quotaOf(account, replicas)
		l := layout{replicas: replicas, maxStream: q.limits.StoreMaxStreamBytes}
		if q.limits.MaxBytesRequired {
			l.budget = min(maxBudget, q.capacity-q.reserved)
		}
		switch limits := q.limits; {
		case limits.MaxStreams > 0 && q.streams+streams > limits.MaxStreams:
			lack = fmt.Errorf("the account may have %d streams and has %d, and the link needs %d more", limits.MaxStreams, q.streams, streams)
		case limits.MaxConsumers > 0 && limits.MaxConsumers < consumersPerStream:
			lack = fmt.Errorf("the account may have %d consumers on a stream, and the link needs %d", limits.MaxConsumers, consumersPerStream)
		case q.capacity == 0 || limits.MaxBytesRequired && l.budget < minBudget:
			lack = errors.New("the account has no disk storage left for a stream")
		default:
			return l, nil
		}
	}
	return layout{}, accountError{lack}
}

// accountError says what an account lacks for a link.
type accountError struct{ error }

func (c *Conn) mail() jetstream.Stream { return c.streams[c.name("mail")] }

// files returns the stream of the object store from which an end fetches.
func (c *Conn) files(to link.End) jetstream.Stream { return c.streams[c.filesName(to)] }

// info asks the server about a stream.
func (c *Conn) info(stream jetstream.Stream, options ...jetstream.StreamInfoOpt) (info *jetstream.StreamInfo, err error) {
	err = c.request(func() (err error) {
		info, err = stream.Info(c.ctx, options...)
		return err
	})
	return info, err
}

// maxMessage is the size of the largest NATS message that a stream takes.
func (c *Conn) maxMessage(stream jetstream.Stream) int {
	return int(min(c.conn.MaxPayload(), orUnlimited(int64(stream.CachedInfo().Config.MaxMsgSize))))
}
