package api

import (
	"bufio"
	"context"
	"io"
	"maps"
	"net/http"
)

// CallBriefly is Call for a hook, whose request is small and whose context has a deadline. It writes the
// whole request and then reads the answer, without the three goroutines of an http.Transport. In a new
// process that takes 0.3 ms in place of 0.55, and a whole hook may take only about 5 ms.
func CallBriefly[T any](ctx context.Context, e Endpoint, method, path string, body io.Reader) (data T, err error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://relay"+path, body)
	if err != nil {
		return data, err
	}
	request.Close = true
	maps.Copy(request.Header, e.Header)
	conn, err := e.connect(ctx)
	if err != nil {
		return data, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := request.Write(conn); err != nil {
		return data, err
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), request) //nolint:bodyclose // decodeResponse closes it
	if err != nil {
		return data, err
	}
	return decodeResponse[T](response)
}
