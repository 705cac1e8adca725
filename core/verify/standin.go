package verify

import (
	"io"
	"net"
	"net/http"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/grant"
)

// reachedMark is in the output of any command that reached the stand-in relay or the stand-in probe.
const reachedMark = "The stand-in was reached."

// standInScript returns the script that replaces the probe. It prints reachedMark, except for a reply hook,
// which it passes on to the real probe.
func standInScript(probe string) []byte {
	return []byte("#!/bin/sh\n" +
		`case "$2" in *-reply-hook) exec ` + grant.Quote(probe) + ` "$@"; esac` + "\n" +
		"echo " + grant.Quote(reachedMark) + "\n")
}

// standIn takes the relay's place, and records what reaches it. The zero value listens on no socket, and
// serves where the probe itself is replaced.
type standIn struct {
	http http.Server

	mu     sync.Mutex
	last   arrival
	polled atomic.Bool
}

// arrival is what a stand-in saw of one command.
type arrival struct {
	arrived  bool
	recorded bool // the stand-in relay got the request, so body is known
	body     string
}

func listen(sockets ...string) (*standIn, error) {
	s := &standIn{}
	s.http.Handler = s
	s.http.ReadHeaderTimeout = time.Minute
	for _, socket := range sockets {
		listener, err := net.Listen("unix", socket)
		if err != nil {
			s.close()
			return nil, err
		}
		go s.http.Serve(listener) //nolint:errcheck // it returns only once closed
	}
	return s, nil
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if api.IsToolCall(r.URL.Path) { // which does not show that a command ran
		s.serveToolCall(w, r)
		return
	}
	body, _ := io.ReadAll(io.LimitReader(r.Body, api.MaxText)) // a body that is cut short fails its row
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last = arrival{arrived: true, recorded: true, body: string(body)}
	_, _ = io.WriteString(w, `{"ok":true,"data":{"text":"`+reachedMark+`"}}`)
}

func (s *standIn) serveToolCall(w http.ResponseWriter, r *http.Request) {
	switch path.Base(r.URL.Path) {
	case "poll": // an error makes the plugin wait before the next one
		s.polled.Store(true)
		http.Error(w, "the stand-in has no messages", http.StatusServiceUnavailable)
	case "introduction": // without one, the plugin would hold up the model's first request
		_, _ = io.WriteString(w, `{"ok":true,"data":{"text":"This is a trial."}}`)
	default:
		http.NotFound(w, r)
	}
}

// take returns what has arrived since its last call. output is what the command printed, which is the only
// evidence that a stand-in probe ran.
func (s *standIn) take(output string) arrival {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := s.last
	s.last = arrival{}
	last.arrived = last.arrived || strings.Contains(output, reachedMark)
	return last
}

func (s *standIn) close() { _ = s.http.Close() }
