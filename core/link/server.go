package link

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/sys/problem"
)

var errUnclearLogin = errors.New("the server's address is not a URL")

// Server is a NATS server that the person runs.
type Server struct {
	URL   string `json:"url"`             // one or more, with commas between; each may hold a login
	Creds string `json:"creds,omitempty"` // the content of a credentials file, or of an nkey's seed file
	CA    string `json:"ca,omitempty"`    // certificates, as PEM, to trust beside the system's
}

// Address is the URL without any user, password or token. It is the only form that may leave the link's config.
func (s Server) Address() string {
	urls := s.urls()
	for i, one := range urls {
		scheme, rest := cutScheme(one)
		urls[i] = scheme + rest[strings.LastIndex(rest, "@")+1:]
	}
	return strings.Join(urls, ",")
}

// IsUpdatedBy reports whether a URL names the same server anew: with another login, or with more or fewer of a cluster's nodes.
func (s Server) IsUpdatedBy(url string) bool {
	known := strings.Split(s.Address(), ",")
	isKnown := func(address string) bool { return slices.Contains(known, address) }
	return url != s.URL && slices.ContainsFunc(strings.Split(Server{URL: url}.Address(), ","), isKnown)
}

// CheckURL refuses a URL in which the NATS client would take part of the login for a host. It would
// then look that up, and quote it in its error.
func (s Server) CheckURL() error {
	if !slices.ContainsFunc(s.urls(), hasUnclearLogin) {
		return nil
	}
	return problem.New("", errUnclearLogin,
		"Write it as tls://USER:PASSWORD@HOST:PORT. In a password, write punctuation as in any URL, such as %2F for a slash and %2C for a comma.")
}

func hasUnclearLogin(one string) bool {
	_, rest := cutScheme(one)
	at := strings.LastIndex(rest, "@")
	if at < 0 {
		return false
	}
	_, err := url.Parse("nats://" + rest[:at] + "@host")
	return err != nil || strings.ContainsAny(rest[:at], ",/?#")
}

// urls splits the list only where a scheme follows the comma, since any other comma may be part of a password.
func (s Server) urls() (urls []string) {
	for i, part := range strings.Split(s.URL, ",") {
		if scheme, _ := cutScheme(part); i == 0 || scheme != "" {
			urls = append(urls, part)
		} else {
			urls[len(urls)-1] += "," + part
		}
	}
	return urls
}

// cutScheme splits a URL after its "://", if it starts with a scheme that NATS knows.
func cutScheme(one string) (scheme, rest string) {
	before, after, found := strings.Cut(one, "://")
	if !found || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, strings.ToLower(strings.TrimSpace(before))) {
		return "", one
	}
	return before + "://", after
}
