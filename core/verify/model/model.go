// Package model is a scripted stand-in for a model's API, on loopback. It lets the
// real coding tools run chosen shell commands with no account and no tokens.
//
// A [Script] decides each answer. [Start], [StartChat], [StartGemini] and [StartResponses] each serve a
// script in one vendor's format. "The client" is the coding tool, and a "tool" is a function that the
// client offers to the model, such as its shell.
package model

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

const maxRequestSize = 64 << 20

// dialect is one API's format. A script makes only one call in each answer, so a dialect pairs each result
// with the call just before it, and need not match their ids.
type dialect struct {
	route string
	// isTurn is false for a side request, such as for a title, which the script does not see.
	isTurn       func(request gjson.Result) bool
	conversation func(request gjson.Result) Conversation
	write        func(reply)
}

// Server is a running model.
type Server struct {
	URL string // some clients want "/v1" after it

	http     http.Server
	dialect  dialect
	mu       sync.Mutex
	script   Script
	header   http.Header // of the last request
	requests int
	turns    int // how many of the requests the script has answered
}

// serve plays script on a free loopback port.
func (d dialect) serve(script Script) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the scripted model: %w", err)
	}
	routes := http.NewServeMux()
	s := &Server{URL: "http://" + listener.Addr().String(), http: http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}, dialect: d, script: script}
	routes.HandleFunc(d.route, s.respond)
	go s.http.Serve(listener) //nolint:errcheck // it returns only once closed
	return s, nil
}

func (s *Server) respond(w http.ResponseWriter, r *http.Request) {
	var body json.RawMessage
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestSize)).Decode(&body); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.header = r.Header
	s.requests++
	// A side request may be for a summary, which saves only as many tokens as its prompt had.
	next := reply{Answer: Say("ok").WithPromptTokens(len(body) / 4), w: w, request: gjson.ParseBytes(body), serial: s.requests}
	if s.dialect.isTurn(next.request) {
		s.turns++
		next.Answer = s.script(s.dialect.conversation(next.request))
	}
	if next.status != 0 {
		next.fail()
		return
	}
	s.dialect.write(next)
}

// LastHeader returns a header of the last request.
func (s *Server) LastHeader(name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.header.Get(name)
}

// Close stops the server. Once it returns, the script is not called again.
func (s *Server) Close() {
	_ = s.http.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = InOrder()
}

// SawOnlySideRequests reports whether the client called, but never offered the model a shell.
func (s *Server) SawOnlySideRequests() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests > 0 && s.turns == 0
}
