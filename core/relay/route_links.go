package relay

import (
	"io"
	"net/http"
	"time"

	"agentrelay.invalid/relay/core/api"
)

func (s *server) links(c call) (any, error) {
	if c.caller.IsSession() {
		return s.Exchange.ListFor(c.caller)
	}
	return s.Exchange.List()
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
