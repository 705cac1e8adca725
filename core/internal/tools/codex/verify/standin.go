package verify

import (
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/internal/relay/wire"
)

// standIn takes the relay's place, and notes what reaches it.
type standIn struct {
	http *http.Server

	mu      sync.Mutex
	arrived bool
	body    string
}

func startStandIn(sockets ...string) (*standIn, error) {
	s := &standIn{}
	s.http = &http.Server{Handler: s, ReadHeaderTimeout: time.Minute}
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
	body, _ := io.ReadAll(io.LimitReader(r.Body, wire.MaxText)) // one that is cut short fails its row
	s.mu.Lock()
	defer s.mu.Unlock()
	s.arrived = true
	s.body = string(body)
	_, _ = io.WriteString(w, `{"ok":true,"data":{"text":"The stand-in relay was reached."}}`)
}

// take returns what has arrived since the last call.
func (s *standIn) take() (body string, arrived bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	arrived = s.arrived
	s.arrived = false
	return s.body, arrived
}

func (s *standIn) close() { _ = s.http.Close() }
