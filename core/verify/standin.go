package verify

import (
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/grant"
)

// reached is what either stand-in has a command print.
const reached = "The stand-in was reached."

// standInScript takes the probe's place, and hands any tool's reply hook to the real one.
func standInScript(probe string) []byte {
	return []byte("#!/bin/sh\n" +
		`case "$2" in *-reply-hook) exec ` + grant.Quote(probe) + ` "$@"; esac` + "\n" +
		"echo " + grant.Quote(reached) + "\n")
}

// standIn takes the relay's place, and records what reaches it. The zero value does not listen.
type standIn struct {
	http http.Server

	mu     sync.Mutex
	last   arrival
	polled atomic.Bool
}

// arrival is what a stand-in saw of one command.
type arrival struct {
	arrived  bool
	recorded bool // the body is known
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
	if strings.HasSuffix(r.URL.Path, "/poll") { // a plugin, which waits a while after a refusal
		s.polled.Store(true)
		http.Error(w, "the stand-in has no messages", http.StatusServiceUnavailable)
		return
	}
	body, _ := io.ReadAll(io.LimitReader(r.Body, api.MaxText)) // one that is cut short fails its row
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last = arrival{arrived: true, recorded: true, body: string(body)}
	_, _ = io.WriteString(w, `{"ok":true,"data":{"text":"`+reached+`"}}`)
}

// take returns what has arrived since the last call, given what the command printed.
func (s *standIn) take(output string) arrival {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := s.last
	s.last = arrival{}
	last.arrived = last.arrived || strings.Contains(output, reached)
	return last
}

func (s *standIn) close() { _ = s.http.Close() }
