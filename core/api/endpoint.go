package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"time"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	// DefaultTimeout is an idle timeout. It does not limit the whole call, so that a large upload can take its time.
	DefaultTimeout = 10 * time.Second
	// Heartbeat is the longest that a route may stay silent while it waits for a change.
	Heartbeat = 3 * time.Second

	// maxAnswerBytes bounds what a server can make a client hold.
	maxAnswerBytes = 64 << 20
)

// ErrSilent is the failure of a call to a server that is frozen.
var ErrSilent = errors.New("the relay does not answer")

// Endpoint is an HTTP client for the relay's socket. It opens a new connection for each request,
// follows no redirect, and never retries a request.
type Endpoint struct {
	Socket string
	Header http.Header
	Start  func(context.Context) error // if set, called when nothing listens on Socket
	// Timeout is how long the server may neither read nor write before a call fails with
	// ErrSilent. Zero stands for DefaultTimeout.
	Timeout time.Duration
}

// IsDown reports whether a failure to connect means that nothing listens on the socket.
// ENOTSOCK is what macOS says of another kind of file.
func IsDown(err error) bool {
	return disk.IsAbsent(err) || errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ENOTSOCK)
}

// Call makes a request and returns the answer's data. For a refusal, see problem.AsRefusal.
func Call[T any](ctx context.Context, e Endpoint, method, path string, body io.Reader) (T, error) {
	response, err := e.roundTrip(ctx, method, path, body) //nolint:bodyclose // decodeResponse closes it
	if err != nil {
		return *new(T), err
	}
	return decodeResponse[T](response)
}

// Decode returns an answer's data. For a refusal, see problem.AsRefusal.
func Decode[T any](status int, data []byte) (T, error) {
	var answer Answer[T]
	err := json.Unmarshal(data, &answer)
	switch {
	case err == nil && answer.OK && status/100 == 2:
		return answer.Data, nil
	case answer.Error != nil:
		answer.Error.Status = status
		return answer.Data, answer.Error
	}
	return answer.Data, fmt.Errorf("the server did not answer as a relay does (HTTP %d)", status)
}

// Do makes a request and returns the answer as it came.
func (e Endpoint) Do(ctx context.Context, method, path string, body io.Reader) (status int, answer []byte, err error) {
	response, err := e.roundTrip(ctx, method, path, body)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err = readAnswer(response.Body)
	return response.StatusCode, answer, err
}

// Stream makes a request and returns the answer to read as it comes, with no limit on its size.
// For a refusal, see problem.AsRefusal. Timeout applies to each read, so a route that has nothing
// to say must write something at every Heartbeat.
func (e Endpoint) Stream(ctx context.Context, method, path string, body io.Reader) (io.ReadCloser, error) {
	response, err := e.roundTrip(ctx, method, path, body)
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 == 2 {
		return response.Body, nil
	}
	_, err = decodeResponse[any](response)
	return nil, err
}

// LinkUpgrade is what the answer to POST /links/attach switches the connection to.
const LinkUpgrade = "relay-link"

// Attach returns a connection on which the relay speaks as the far end of a link. It reaches no
// other route. For a refusal, see problem.AsRefusal.
func (e Endpoint) Attach(ctx context.Context, id string) (io.ReadWriteCloser, error) {
	e.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {LinkUpgrade}}
	response, err := e.roundTrip(ctx, http.MethodPost, "/links/attach?link="+url.QueryEscape(id), nil) //nolint:bodyclose // the body is the connection
	if err != nil {
		return nil, err
	}
	if conn, ok := response.Body.(io.ReadWriteCloser); ok {
		return conn, nil
	}
	if _, err := decodeResponse[any](response); err != nil {
		return nil, err
	}
	return nil, errors.New("the relay did not take the link")
}

func (e Endpoint) roundTrip(ctx context.Context, method, path string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://relay", body)
	if err != nil {
		return nil, err
	}
	// A space would end the path in the request line.
	if request.URL, err = url.ParseRequestURI(strings.ReplaceAll(path, " ", "%20")); err != nil {
		return nil, err
	}
	request.URL.Scheme, request.URL.Host = "http", request.Host
	maps.Copy(request.Header, e.Header)
	connect := func(context.Context, string, string) (net.Conn, error) { return e.connect(ctx) }
	return (&http.Transport{DialContext: connect, DisableKeepAlives: true, DisableCompression: true}).RoundTrip(request)
}

func decodeResponse[T any](response *http.Response) (data T, err error) {
	defer response.Body.Close()
	answer, err := readAnswer(response.Body)
	if err != nil {
		return data, err
	}
	return Decode[T](response.StatusCode, answer)
}

func readAnswer(stream io.Reader) ([]byte, error) {
	answer, err := io.ReadAll(io.LimitReader(stream, maxAnswerBytes+1))
	if len(answer) > maxAnswerBytes {
		return nil, fmt.Errorf("the answer is %w", disk.TooLarge(maxAnswerBytes))
	}
	return answer, err
}

// Explain turns a request's failure into an error for people. A refusal keeps the relay's code.
func Explain(socket string, err error) error {
	if _, explained := errors.AsType[*problem.Error](err); explained || err == nil {
		return err
	}
	if errors.Is(err, ErrSilent) || errors.Is(err, context.DeadlineExceeded) {
		return problem.New(socket, err, "If it stays so, run `relay init --yes`, which replaces a frozen relay and keeps its messages.")
	}
	if IsDown(err) {
		return problem.New(socket, errors.New("no relay is listening"), "Run `relay status` to see why.")
	}
	return problem.New(socket, err, "Try again; if it keeps failing, run `relay status`.")
}
