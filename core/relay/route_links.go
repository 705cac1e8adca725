package relay

import (
	"io"
	"net/http"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link/exchange"
)

func (s *server) links(c call) (any, error) {
	if c.caller.IsSession() {
		return s.Exchange.ListFor(c.caller)
	}
	if name := c.Header.Get(api.HeaderRetryLink); name != "" {
		s.Exchange.Retry(name)
	}
	return s.Exchange.List()
}

// followPerson has the links use the ssh agent and the hub of a command, if a person ran it.
func (s *server) followPerson(c call) {
	latest := exchange.Surroundings{AgentSocket: unescape(c.Header.Get(api.HeaderAgentSocket)), Hub: unescape(c.Header.Get(api.HeaderHub))}
	if !s.Exchange.HasOtherSurroundings(latest) {
		return
	}
	if caller, err := c.claim.identify(s.Roster, c.view); err == nil && !caller.IsSession() {
		s.Exchange.SetSurroundings(latest)
	}
}

func (s *server) unlink(c call) (any, error) {
	return s.Exchange.Unlink(c.Context(), c.query.Get("name"))
}

// attach gives the connection over to a link. HTTP is not spoken on it again.
func (s *server) attach(c call) (any, error) {
	take, err := s.Exchange.PrepareAttach(c.Context(), c.query.Get("link"))
	if err != nil {
		return nil, err
	}
	return stream(func(w http.ResponseWriter) {
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		_ = conn.SetDeadline(time.Time{})
		// If the write fails, so does the link's first read.
		_, _ = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: "+api.LinkUpgrade+"\r\n\r\n")
		take(conn)
	}), nil
}
