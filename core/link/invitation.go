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

// invitation holds no private key and no credentials file.
type invitation struct {
	URL     string `json:"url"`
	ID      string `json:"id"`
	Key     string `json:"key"`
	Secret  string `json:"secret"`
	Expires int64  `json:"expires"`
}

// Invite makes the near end of a link through a server. See Record.Invitation.
func Invite(folder host.Folder, here Terms, server Server, now time.Time) (Config, error) {
	r, err := newRecord(here, Near, rand.Text(), rand.Text())
	r.Place = PlaceOf(folder)
	r.Server = &server
	r.Expires = now.Add(InvitationLife).UTC().Truncate(time.Second)
	return r, err
}

// Invitation is the word from which Join makes the other end of a record that Invite made.
func (r Config) Invitation() string {
	data, _ := json.Marshal(invitation{r.Server.URL, r.ID, r.PublicKey(), r.Secret, r.Expires.Unix()})
	return invitationPrefix + base64.RawURLEncoding.EncodeToString(data)
}

// Join makes the far end of an invitation, without connecting. The caller may add its own
// credentials to the record's Server.
func Join(folder host.Folder, here Terms, word string) (Config, error) {
	invited, isWhole := parseInvitation(word)
	if !isWhole {
		return Config{}, problem.New("", errors.New("this is not a whole invitation"),
			"Copy all of the word that `relay link NAME --nats URL` printed. It starts with "+invitationPrefix+".")
	}
	r, err := newRecord(here, Far, invited.ID, invited.Secret)
	if err != nil {
		return Config{}, err
	}
	r.Place = PlaceOf(folder)
	r.PeerKey = invited.Key
	r.Server = &Server{URL: invited.URL}
	r.Expires = time.Unix(invited.Expires, 0).UTC()
	return r, r.checkFor(folder)
}

func parseInvitation(word string) (invited invitation, isWhole bool) {
	unwrapped := strings.Join(strings.Fields(word), "") // mail and chat break long lines
	data, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(unwrapped, invitationPrefix))
	if err != nil || json.Unmarshal(data, &invited) != nil {
		return invited, false
	}
	return invited, invited.URL != "" && invited.Key != ""
}
