// Package link is what a machine stores about each other machine that it is joined to. The
// packages below it carry the messages.
package link

import (
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nkeys"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link/remote"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

const recordVersion = 1

// End tells the two machines of a link apart.
type End string

// The ends.
const (
	Near End = "near" // made the link: it runs the hub and the command, or gave the invitation
	Far  End = "far"
)

// Other returns the opposite end.
func (e End) Other() End {
	if e == Near {
		return Far
	}
	return Near
}

// Config is one end of a link. Its format is a promise.
type Config struct {
	Version int    `json:"version"`
	Name    string `json:"name"` // this machine's word for the other, as in NAME@box
	ID      string `json:"id"`   // the same at both ends
	End     End    `json:"end"`
	Place   string `json:"place,omitempty"` // see PlaceOf; empty at the far end of a command

	Accept api.Accept `json:"accept"`
	Share  []string   `json:"share,omitempty"` // absolute folders; none stands for all

	Key     string `json:"key"`               // this end's private curve key
	PeerKey string `json:"peerKey,omitempty"` // the other's public one; empty until an invitation is taken up
	// Secret is the login to the hub, or what proves that the far end holds the invitation.
	Secret  string    `json:"secret"`
	Expires time.Time `json:"expires,omitzero"` // of an invitation, by the near end's clock

	// The far end of a command has neither of these: the near end comes to it.
	Via    *Via    `json:"via,omitempty"`
	Server *Server `json:"server,omitempty"`
}

// Via is how the near end reaches the far one.
type Via struct {
	Shell   remote.Shell `json:"shell"`
	Program string       `json:"program"` // the path of the far side's probe
	Hub     string       `json:"hub"`     // the path of relay-hub here
}

// Shell returns the way to a shell at the other end. It is zero if there is none.
func (r Config) Shell() remote.Shell {
	if r.Via == nil {
		return remote.Shell{}
	}
	return r.Via.Shell
}

// Server is a NATS server that the person runs.
type Server struct {
	URL   string `json:"url"`
	Creds string `json:"creds,omitempty"` // the content of a credentials file, or of an nkey's seed file
	CA    string `json:"ca,omitempty"`    // certificates, as PEM, to trust beside the system's
}

var loginPattern = regexp.MustCompile(`([a-z]+://)?[^,]*@`)

// Address is the URL without any password or token, for screens and logs.
func (s Server) Address() string { return loginPattern.ReplaceAllString(s.URL, "$1") }

// Terms are what a person chooses for one end.
type Terms struct {
	Name   string
	Accept api.Accept
}

// NewPair makes both ends of a link that a command carries. The caller fills in near.Via.
func NewPair(folder host.Folder, here, there Terms) (near, far Config, err error) {
	id, secret := rand.Text(), rand.Text()
	if near, err = newRecord(here, Near, id, secret); err != nil {
		return Config{}, Config{}, err
	}
	if far, err = newRecord(there, Far, id, secret); err != nil {
		return Config{}, Config{}, err
	}
	near.Place = PlaceOf(folder)
	near.PeerKey = far.PublicKey()
	far.PeerKey = near.PublicKey()
	return near, far, nil
}

func newRecord(terms Terms, end End, id, secret string) (Config, error) {
	keys, err := nkeys.CreateCurveKeys()
	if err != nil {
		return Config{}, err
	}
	seed, err := keys.Seed()
	if err != nil {
		return Config{}, err
	}
	r := Config{Version: recordVersion, Name: terms.Name, ID: id, End: end, Accept: terms.Accept, Key: string(seed), Secret: secret}
	return r, r.Check()
}

// PublicKey returns the key for which the other end seals, or "" if the record is damaged.
func (r Config) PublicKey() string {
	keys, err := nkeys.FromCurveSeed([]byte(r.Key))
	if err != nil {
		return ""
	}
	public, _ := keys.PublicKey() // a curve seed always has one
	return public
}

// Shares reports whether the link may see, reach and hear from a session that works in a folder.
func (r Config) Shares(folder string) bool {
	return len(r.Share) == 0 || folder != "" && slices.ContainsFunc(r.Share, func(shared string) bool { return disk.Within(folder, shared) })
}

// IsName reports whether a word is safe as either half of NAME@LINK.
func IsName(word string) bool {
	name, err := api.ParseName(word)
	return err == nil && name == word
}

// isID uses no regexp, since compiling one with these counts slows the start of every hook.
func isID(id string) bool {
	return len(id) >= 26 && len(id) <= 64 && strings.Trim(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == ""
}

// CheckName refuses a word that cannot name a link.
func CheckName(name string) error {
	if name == "direct" {
		return problem.Usage(`a link cannot be called "direct", as NAME@direct is an address on this machine`, "Choose another name.")
	}
	if !IsName(name) {
		return problem.Usage(fmt.Sprintf("%.80q cannot be the name of a link", name),
			"Use up to 64 small letters, digits, dots, dashes and underscores, with a letter or digit at each end.")
	}
	return nil
}

// Check refuses a record that the relay could not use.
func (r Config) Check() error {
	if err := CheckName(r.Name); err != nil {
		return err
	}
	switch {
	case slices.ContainsFunc(r.Share, func(folder string) bool { return !filepath.IsAbs(folder) }):
		return errors.New("a shared folder must be an absolute path")
	case !isID(r.ID) || r.End != Near && r.End != Far || r.Secret == "":
		return errors.New("the link's identity is damaged")
	case r.PublicKey() == "" || r.PeerKey != "" && !nkeys.IsValidPublicCurveKey(r.PeerKey):
		return errors.New("the link's keys are damaged")
	}
	return CheckAccept(r.Accept)
}

// CheckAccept refuses a word that is no level of trust.
func CheckAccept(level api.Accept) error {
	if !slices.Contains(api.Accepts, level) {
		return problem.Usage(fmt.Sprintf("%.80q is not a level of trust", level), "Choose hold, replies or all.")
	}
	return nil
}

// PlaceOf names a folder on a machine. A record that is found in another place has been copied,
// and is not used: two machines with one key would each get some of the messages.
func PlaceOf(folder host.Folder) string {
	machine, _ := disk.ReadFile("/etc/machine-id", 1<<10) // macOS and many containers have none
	path, err := filepath.EvalSymlinks(string(folder))
	if err != nil { // it may be about to be made
		parent, _ := filepath.EvalSymlinks(filepath.Dir(string(folder)))
		path = filepath.Join(parent, filepath.Base(string(folder)))
	}
	return disk.Digest(append(machine, path...))[:16]
}
