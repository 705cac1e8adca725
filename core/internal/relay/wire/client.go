package wire

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"syscall"

	"agentrelay.invalid/relay/core/internal/disk"
	"agentrelay.invalid/relay/core/internal/problem"
	"agentrelay.invalid/relay/core/internal/relay/peer"
)

// maxAnswer bounds what a server can make a client hold.
const maxAnswer = 64 << 20

// Client makes one request a connection. It follows no redirect and repeats no request.
type Client struct {
	Socket string
	Header http.Header
	Start  func(context.Context) error // if set, called when nothing listens on Socket
}

// IsDown reports whether a failure to connect means that nothing listens on the socket.
func IsDown(err error) bool { return disk.IsAbsent(err) || errors.Is(err, syscall.ECONNREFUSED) }

// Call makes a request and returns the answer's data. A refusal is an *Error.
func Call[T any](ctx context.Context, c Client, method, path string, body io.Reader) (T, error) {
	status, data, err := c.Do(ctx, method, path, body)
	if err != nil {
		return *new(T), err
	}
	return Decode[T](status, data)
}

// Decode returns an answer's data. A refusal is an *Error.
func Decode[T any](status int, data []byte) (T, error) {
	var answer Answer[T]
	err := json.Unmarshal(data, &answer)
	switch {
	case err == nil && answer.OK && status/100 == 2:
		return answer.Data, nil
	case answer.Error != nil:
		return answer.Data, answer.Error
	}
	return answer.Data, fmt.Errorf("the server did not answer as a relay does (HTTP %d)", status)
}

// Do makes a request and returns the answer as it came.
func (c Client) Do(ctx context.Context, method, path string, body io.Reader) (status int, answer []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://relay", body)
	if err != nil {
		return 0, nil, err
	}
	// A space would end the path in the request line.
	if request.URL, err = url.ParseRequestURI(strings.ReplaceAll(path, " ", "%20")); err != nil {
		return 0, nil, err
	}
	if c.Header != nil {
		request.Header = c.Header
	}
	conn, err := c.connect(ctx)
	if err != nil {
		return 0, nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	status, answer, err = exchange(conn, request)
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return status, answer, err
}

// connect dials without ctx. A Unix socket answers at once, and a dialer would report the
// deadline a moment before ctx does, which callers could not tell from a failure.
func (c Client) connect(ctx context.Context) (net.Conn, error) {
	conn, err := net.Dial("unix", c.Socket)
	if IsDown(err) && c.Start != nil {
		if err := c.Start(ctx); err != nil {
			return nil, err
		}
		conn, err = net.Dial("unix", c.Socket)
	}
	if err != nil {
		return nil, err
	}
	// Under /tmp, another user could have bound the path first.
	server, err := peer.Of(conn)
	if err == nil && server.UID != os.Geteuid() && server.UID != 0 {
		err = fmt.Errorf("another user (uid %d) is listening on the socket", server.UID)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func exchange(conn net.Conn, request *http.Request) (int, []byte, error) {
	// A server may refuse before it has read the body, and its reason beats a broken pipe.
	if err := request.Write(conn); err != nil {
		_ = conn.(*net.UnixConn).CloseWrite()
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
	if len(answer) > maxAnswer {
		_ = conn.Close() // or closing the body would drain it
		return 0, nil, fmt.Errorf("the answer is %w", disk.TooLarge(maxAnswer))
	}
	return response.StatusCode, answer, err
}

// Explain turns a request's failure into an error for people.
func Explain(socket string, err error) error {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return problem.New("", refusal, refusal.Hint)
	}
	if _, explained := errors.AsType[*problem.Error](err); explained || err == nil {
		return err
	}
	if IsDown(err) {
		return problem.New(socket, errors.New("no relay is listening"), "Run `relay status` to see why.")
	}
	return problem.New(socket, err, "Try again; if it keeps failing, run `relay status`.")
}
