package api

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
)

// listen returns a socket that takes few connections before it accepts one.
func listen(t *testing.T) (*net.UnixListener, Endpoint) {
	socket := filepath.Join(testkit.ShortTempDir(t), "s")
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	testkit.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	raw, err := listener.SyscallConn()
	testkit.Must(t, err)
	testkit.Must(t, raw.Control(func(fd uintptr) { testkit.Must(t, syscall.Listen(int(fd), 1)) }))
	return listener, Endpoint{Socket: socket}
}

func serve(t *testing.T, handler http.HandlerFunc) Endpoint {
	listener, client := listen(t)
	go http.Serve(listener, handler) //nolint:errcheck // until closed
	return client
}

func TestAFrozenServerFailsEveryKindOfCall(t *testing.T) {
	for name, body := range map[string]string{"waiting for the answer": "", "sending the body": strings.Repeat("x", 8<<20)} {
		t.Run(name, func(t *testing.T) {
			_, client := listen(t)
			client.Timeout = 20 * time.Millisecond
			_, _, err := client.Do(t.Context(), http.MethodPost, "/", strings.NewReader(body))
			if !errors.Is(err, ErrSilent) {
				t.Fatalf("got %v", err)
			}
			if hint := problem.From(Explain(client.Socket, err)).Hint; !strings.Contains(hint, "relay init --yes") {
				t.Errorf("the hint is %q", hint)
			}
		})
	}
}

func TestTheCallersDeadlineComesFirst(t *testing.T) {
	_, client := listen(t)
	client.Timeout = time.Hour
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, _, err := client.Do(ctx, http.MethodGet, "/", nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestNothingIsAskedAfterTheCallersDeadline(t *testing.T) {
	client := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the request was made") })
	ctx, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	for range 100 {
		if _, _, err := client.Do(ctx, http.MethodGet, "/", nil); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("got %v", err)
		}
	}
}

func TestAStreamIsReadAsItComes(t *testing.T) {
	client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "first")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stream, err := client.Stream(ctx, http.MethodGet, "/", nil)
	testkit.Must(t, err)
	defer stream.Close()
	lines := bufio.NewReader(stream)
	if line, err := lines.ReadString('\n'); line != "first\n" {
		t.Fatalf("got %q, %v", line, err)
	}
	cancel()
	if _, err := lines.ReadString('\n'); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestARefusalBeatsABrokenPipe(t *testing.T) {
	client := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, `{"error":{"code":"no"}}`)
	})
	_, err := client.Stream(t.Context(), http.MethodPost, "/", strings.NewReader(strings.Repeat("x", 8<<20)))
	if refusal, ok := problem.AsRefusal(err); !ok || refusal.Code != "no" {
		t.Errorf("got %v", err)
	}
}

func TestABodyThatFailsIsNotTakenForAWholeOne(t *testing.T) {
	received := make(chan error, 1)
	client := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, err := io.Copy(io.Discard, r.Body)
		received <- err
	})
	body := io.MultiReader(strings.NewReader(strings.Repeat("x", 1<<16)), iotest.ErrReader(errors.New("bad sector")))
	if _, _, err := client.Do(t.Context(), http.MethodPost, "/", body); err == nil || !strings.Contains(err.Error(), "bad sector") {
		t.Errorf("got %v", err)
	}
	if <-received == nil {
		t.Error("the server saw a whole body")
	}
}
