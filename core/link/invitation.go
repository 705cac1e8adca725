package link

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	// InvitationLife is how long an invitation can be taken up.
	InvitationLife = 24 * time.Hour

	invitationPrefix = "relay1-"
)

// invitation is what the far end needs to join. It holds no private key and no login for the server.
type invitation struct {
	URL     string `json:"url"`
	ID      string `json:"id"`
	Key     string `json:"key"`
	Secret  string `json:"secret"`
	Expires int64  `json:"expires"`
}

// Invite makes the near end of a link through a server. Config.Invitation gives what the far end needs.
func Invite(folder host.Folder, here Terms, server Server, now time.Time) (Config, error) {
	c, err := newConfig(here, Near, rand.Text(), rand.Text())
	c.Fingerprint = FingerprintOf(folder)
	c.Server = &server
	c.Expires = now.Add(InvitationLife).UTC().Truncate(time.Second)
	return c, err
}

// Invitation returns the text to give to Join at the far end. The config must come from Invite.
func (c Config) Invitation() string {
	data, _ := json.Marshal(invitation{c.Server.Address(), c.ID, c.PublicKey(), c.Secret, c.Expires.Unix()})
	return invitationPrefix + base64.RawURLEncoding.EncodeToString(data)
}

// Join makes the far end of an invitation, without connecting. The caller may add its own
// credentials to the config's Server.
func Join(folder host.Folder, here Terms, text string) (Config, error) {
	invited, isWhole := parseInvitation(text)
	if !isWhole {
		return Config{}, problem.New("", errors.New("this is not a whole invitation"),
			"Copy all of the word that `relay link NAME --nats URL` printed. It starts with "+invitationPrefix+".")
	}
	c, err := newConfig(here, Far, invited.ID, invited.Secret)
	if err != nil {
		return Config{}, err
	}
	c.Fingerprint = FingerprintOf(folder)
	c.PeerKey = invited.Key
	c.Server = &Server{URL: Server{URL: invited.URL}.Address()} // whoever joins gives their own login
	c.Expires = time.Unix(invited.Expires, 0).UTC()
	return c, c.checkFor(folder)
}

func parseInvitation(text string) (invited invitation, isWhole bool) {
	unwrapped := strings.Join(strings.Fields(text), "") // mail and chat break long lines
	data, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(unwrapped, invitationPrefix))
	if err != nil || json.Unmarshal(data, &invited) != nil {
		return invited, false
	}
	return invited, invited.URL != "" && invited.Key != ""
}
