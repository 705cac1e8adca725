package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// maxFrame is generous because the daemon also sends subagents' output, unasked.
const maxFrame = 64 << 20

// connection speaks JSON-RPC to the daemon, one call at a time.
type connection struct {
	socket  *websocket.Conn
	answers chan incoming // closed when the connection has ended
	lastID  int
}

type request struct {
	ID     int    `json:"id,omitempty"`
	Method string `json:"method"`
	Params any    `json:"params,omitempty"`
}

// incoming is an answer, or else a request or notification of the daemon's own, which has a Method.
type incoming struct {
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  *refusal        `json:"error"`
}

// refusal is an error that the daemon answered with. The connection is still good.
type refusal struct {
	Message string `json:"message"`
}

func (r *refusal) Error() string { return "Codex's daemon answered: " + r.Message }

// handshake introduces the relay on a connected socket, which it then owns. The daemon's own
// requests and notifications go to hear.
func handshake(ctx context.Context, conn net.Conn, hear func(incoming)) (*connection, error) {
	transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return conn, nil }}
	//nolint:bodyclose // the library owns the body
	socket, _, err := websocket.Dial(ctx, "ws://localhost/", &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}})
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	socket.SetReadLimit(maxFrame)
	c := &connection{socket: socket, answers: make(chan incoming, 1)}
	go c.receive(hear)

	client := map[string]string{"name": "agent-relay", "version": "1"}
	err = c.call(ctx, "initialize", map[string]any{"clientInfo": client}, nil)
	if err == nil {
		err = wsjson.Write(ctx, socket, request{Method: "initialized"})
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// receive never replies. A request from the daemon, such as for the approval of a command, is the
// person's to answer: even an error from us would settle it.
func (c *connection) receive(hear func(incoming)) {
	defer close(c.answers)
	defer c.close()
	for {
		var next incoming
		if wsjson.Read(context.Background(), c.socket, &next) != nil {
			return
		}
		if next.Method != "" {
			hear(next)
			continue
		}
		select {
		case c.answers <- next:
		default:
			return // more answers than calls
		}
	}
}

// call decodes the result into a pointer, if it is given one. After any error but a refusal
// the connection must be closed, as a late answer would be taken for the next call's.
func (c *connection) call(ctx context.Context, method string, params, result any) error {
	c.lastID++
	if err := wsjson.Write(ctx, c.socket, request{c.lastID, method, params}); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return fmt.Errorf("%s: %w", method, ctx.Err())
	case got, ok := <-c.answers:
		switch {
		case !ok:
			return fmt.Errorf("%s: %w", method, net.ErrClosed)
		case got.Error != nil:
			return got.Error
		case result == nil:
			return nil
		}
		return json.Unmarshal(got.Result, result)
	}
}

func (c *connection) close() { _ = c.socket.CloseNow() }
