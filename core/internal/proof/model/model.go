// Package model is a scripted stand-in for a model's API, on loopback. It lets the
// real coding tools run chosen shell commands with no account and no tokens.
package model

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"
)

const maxRequestSize = 64 << 20

// Script decides the model's next answer. Calls never overlap. A client may repeat a request,
// so a script should go by the conversation rather than count its own calls.
type Script func(Conversation) Answer

// Answer is one turn of the model.
type Answer struct {
	text, command string
	status        int // of a failure
}

// Say ends the turn with text.
func Say(text string) Answer { return Answer{text: text} }

// Run asks the client to run a shell command.
func Run(command string) Answer { return Answer{command: command} }

// Fail has the API answer with an HTTP error, and ask the client to try again at once if it will.
func Fail(status int, reason string) Answer { return Answer{text: reason, status: status} }

// WriteFailure writes the answer if it is a failure, and reports whether it was.
func (a Answer) WriteFailure(w http.ResponseWriter) bool {
	if a.status == 0 {
		return false
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Retry-After-Ms", "1")
	w.WriteHeader(a.status)
	fmt.Fprint(w, Encode(object{"type": "error", "error": object{"type": "scripted", "message": a.text}}))
	return true
}

// Text returns what the answer says, if it ends the turn.
func (a Answer) Text() string { return a.text }

// Command returns the shell command that the answer asks for, or "".
func (a Answer) Command() string { return a.command }

// InOrder is the script that runs each command once and then stops.
func InOrder(commands ...string) Script {
	return func(c Conversation) Answer {
		if done := len(c.Results); done < len(commands) {
			return Run(commands[done])
		}
		return Say("Done.")
	}
}

// Server is a running model.
type Server struct {
	URL string // some clients want "/v1" after it

	http     *http.Server
	mu       sync.Mutex
	script   Script
	turns    int // requests answered
	scripted int // those of them that offered a shell
}

// Turn is what answering one request takes.
type Turn struct {
	Serial int // from 1
	Header http.Header
	Script Script // not to be called for a side request, such as for a title
}

// Serve plays script in one API's format, on a free loopback port. Calls of respond never overlap.
func Serve[Request any](route string, script Script, respond func(http.ResponseWriter, Request, Turn)) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the scripted model: %w", err)
	}
	routes := http.NewServeMux()
	s := &Server{URL: "http://" + listener.Addr().String(), http: &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}, script: script}
	routes.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
		var request Request
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestSize)).Decode(&request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.turns++
		respond(w, request, Turn{Serial: s.turns, Header: r.Header, Script: s.play})
	})
	go s.http.Serve(listener) //nolint:errcheck // it returns only once closed
	return s, nil
}

func (s *Server) play(c Conversation) Answer {
	s.scripted++
	return s.script(c)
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
	return s.turns > 0 && s.scripted == 0
}
