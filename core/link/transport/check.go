package transport

import (
	"cmp"
	"context"

	"github.com/nats-io/nats.go"

	"agentrelay.invalid/relay/core/link"
)

// Check finds whether a config's server could carry the link, and writes nothing there.
func Check(ctx context.Context, config link.Config) error {
	ctx, cancel := context.WithTimeout(ctx, 2*setupTimeout)
	defer cancel()
	c, err := connect(ctx, config, nil)
	if err != nil {
		return Explain(config, err)
	}
	defer c.Close()
	return Explain(config, c.check())
}

func (c *Conn) check() error {
	account, err := c.account()
	if err != nil {
		return err
	}
	missing, err := c.findStreams()
	if err != nil {
		return err
	}
	if len(missing) > 0 {
		if _, err := c.chooseLayout(account, len(missing)); err != nil {
			return err
		}
	}
	return c.checkPermissions()
}

// checkPermissions tries one subject of each kind that a link uses, since a server does not tell a user's
// permissions. None leads to a stream that exists, and none is sent a request that could be carried out.
func (c *Conn) checkPermissions() error {
	none := c.name("none")
	for _, subject := range []string{
		c.subject("none"), "$KV." + none + ".key", "$O." + none + ".C.id", "$JS.ACK." + none + ".name.1.1.1.1.1",
		"$JS.API.STREAM.CREATE." + none, "$JS.API.STREAM.PURGE." + none, "$JS.API.DIRECT.GET." + none, "$JS.API.STREAM.MSG.GET." + none,
		"$JS.API.CONSUMER.CREATE." + none + ".name.filter", "$JS.API.CONSUMER.DELETE." + none + ".name", "$JS.API.CONSUMER.MSG.NEXT." + none + ".name",
	} {
		if err := c.conn.Publish(subject, []byte("not JSON")); err != nil {
			return err
		}
	}
	if _, err := c.conn.Subscribe(c.subject("none"), func(*nats.Msg) {}); err != nil {
		return err
	}
	err := c.conn.FlushTimeout(setupTimeout) // any refusal comes before the pong
	return cmp.Or(context.Cause(c.ctx), c.conn.LastError(), err)
}
