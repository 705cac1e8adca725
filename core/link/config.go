// Package link holds the config that a machine stores for each link to another machine, and the
// little that both ends must agree on: invitations, the protocol number, and how a link is carried
// over the input and output of a command such as ssh. Read config.go first.
//
// The packages below it do the work: linker makes and removes a link, exchange moves the relay's
// messages across it, transport speaks NATS, and remote runs a shell on the other machine.
package link

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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

const configVersion = 1

// End tells the two machines of a link apart.
type End string

// The ends.
const (
	Near End = "near" // ran `relay link`: it runs the hub and the command, or gave the invitation
	Far  End = "far"  // is reached by that command, or took up the invitation
)

// Other returns the opposite end.
func (e End) Other() End {
	if e == Near {
		return Far
	}
	return Near
}

// Config is what one end stores about a link, in links/NAME.json. Every later release must read it.
type Config struct {
	Version     int    `json:"version"`
	Name        string `json:"name"` // what this machine calls the other, as in NAME@box
	ID          string `json:"id"`   // the same at both ends
	End         End    `json:"end"`
	Fingerprint string `json:"place,omitempty"` // see FingerprintOf; empty at the far end of a command

	// PeerHome is the other machine's HomeOf, if a command carries the link. It tells a new link
	// between the same two homes which end it replaces.
	PeerHome string `json:"peerHome,omitempty"`

	Accept api.Accept `json:"accept"`
	Share  []string   `json:"share,omitempty"` // absolute folders; empty means every folder
	// AcceptThere is the level that `relay link` last agreed for the far end, which a repair does not exceed.
	AcceptThere api.Accept `json:"acceptThere,omitempty"`

	Key     string `json:"key"`               // this end's private curve key
	PeerKey string `json:"peerKey,omitempty"` // the other end's public key; empty until an invitation is taken up
	// Secret is the password for the hub or, on a server, what proves that the far end holds the invitation.
	Secret  string    `json:"secret"`
	Expires time.Time `json:"expires,omitzero"` // of an invitation, by the near end's clock

	// At most one of these is set. The far end of a command has neither: the near end connects to it.
	Via    *Via    `json:"via,omitempty"`
	Server *Server `json:"server,omitempty"`
}

// Via is how the near end reaches the far end of a link that a command, such as ssh, carries.
type Via struct {
	Shell   remote.Shell `json:"shell"`
	Program string       `json:"program"` // the path of the far end's probe
	Hub     string       `json:"hub"`     // the path of relay-hub here
}

// Shell returns how to get a shell at the other end, or the zero value if this end has none.
func (c Config) Shell() remote.Shell {
	if c.Via == nil {
		return remote.Shell{}
	}
	return c.Via.Shell
}

// Terms are what a person chooses for one end: its name for the other machine, and its --accept level.
type Terms struct {
	Name   string
	Accept api.Accept
}

// NewPair makes both ends of a link that a command carries. The caller fills in near.Via.
func NewPair(folder host.Folder, here, there Terms) (near, far Config, err error) {
	id, secret := rand.Text(), rand.Text()
	if near, err = newConfig(here, Near, id, secret); err != nil {
		return Config{}, Config{}, err
	}
	if far, err = newConfig(there, Far, id, secret); err != nil {
		return Config{}, Config{}, err
	}
	near.Fingerprint = FingerprintOf(folder)
	near.PeerKey = far.PublicKey()
	far.PeerKey = near.PublicKey()
	return near, far, nil
}

func newConfig(terms Terms, end End, id, secret string) (Config, error) {
	keys, err := nkeys.CreateCurveKeys()
	if err != nil {
		return Config{}, err
	}
	seed, err := keys.Seed()
	if err != nil {
		return Config{}, err
	}
	c := Config{Version: configVersion, Name: terms.Name, ID: id, End: end, Accept: terms.Accept, Key: string(seed), Secret: secret}
	return c, c.Check()
}

// PublicKey returns the key with which the other end encrypts for this one, or "" if the config is damaged.
func (c Config) PublicKey() string {
	keys, err := nkeys.FromCurveSeed([]byte(c.Key))
	if err != nil {
		return ""
	}
	public, _ := keys.PublicKey() // a curve seed always has one
	return public
}

// Shares reports whether the link may see, reach and hear from a session that works in a folder.
func (c Config) Shares(folder string) bool {
	return len(c.Share) == 0 || folder != "" && slices.ContainsFunc(c.Share, func(shared string) bool { return disk.Within(folder, shared) })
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

// Check refuses a config that the relay could not use.
func (c Config) Check() error {
	if err := CheckName(c.Name); err != nil {
		return err
	}
	switch {
	case slices.ContainsFunc(c.Share, func(folder string) bool { return !filepath.IsAbs(folder) }):
		return errors.New("a shared folder must be an absolute path")
	case !isID(c.ID) || c.End != Near && c.End != Far || c.Secret == "":
		return errors.New("the link's identity is damaged")
	case c.PublicKey() == "" || c.PeerKey != "" && !nkeys.IsValidPublicCurveKey(c.PeerKey):
		return errors.New("the link's keys are damaged")
	}
	return CheckAccept(c.Accept)
}

// CheckAccept refuses a value that is not one of the levels of --accept.
func CheckAccept(level api.Accept) error {
	if !slices.Contains(api.Accepts, level) {
		return problem.Usage(fmt.Sprintf("%.80q is not a level of trust", level), "Choose hold, replies or all.")
	}
	return nil
}

// Stricter returns the narrowest of some levels. It passes over any that is empty or unknown.
func Stricter(levels ...api.Accept) api.Accept {
	for _, level := range api.Accepts {
		if slices.Contains(levels, level) {
			return level
		}
	}
	return ""
}

// HomeOf identifies relay's folder to other machines. It adds the host name to the fingerprint, which
// is the same on any two machines that have the same paths and no machine id.
func HomeOf(folder host.Folder) string { return homeWith(FingerprintOf(folder)) }

func homeWith(fingerprint string) string {
	hostname, _ := os.Hostname() // without one, the fingerprint has to do
	return disk.Digest([]byte(fingerprint + hostname))[:16]
}

// IsFromElsewhere reports whether the config was made in another folder, or under another machine id.
func (c Config) IsFromElsewhere(folder host.Folder) bool {
	return c.Fingerprint != "" && c.Fingerprint != FingerprintOf(folder)
}

// FormerHome returns what HomeOf was when a link over a command was made, provided that the host name
// is unchanged. It returns "" if the link was made in another folder.
func (c Config) FormerHome(folder host.Folder) string {
	if c.Via == nil || host.FolderOf(host.Host{Env: c.Via.Shell.Env}) != folder {
		return ""
	}
	return homeWith(c.Fingerprint)
}

// FingerprintOf returns a fingerprint of this machine and of relay's folder on it. A config whose Fingerprint
// differs has been copied here, and is not used: two machines with one key would each get
// some of the messages.
func FingerprintOf(folder host.Folder) string {
	machine, _ := disk.ReadFile("/etc/machine-id", 1<<10) // macOS and many containers have none
	path, err := filepath.EvalSymlinks(string(folder))
	if err != nil { // the folder may not exist yet
		parent, _ := filepath.EvalSymlinks(filepath.Dir(string(folder)))
		path = filepath.Join(parent, filepath.Base(string(folder)))
	}
	return disk.Digest(append(machine, path...))[:16]
}
