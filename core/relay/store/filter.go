package store

import (
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Filter picks messages out of the log. The zero value picks them all.
type Filter struct {
	Own     string   // only what the agent with this id sent or received
	Name    string   // only what was sent by or to this name, or one of Holders
	Holders []string // ids of the agents that go by Name now, whatever they were called then
	// Other and OtherHolders are a second agent. With Name, they pick what either sent to the other.
	Other        string
	OtherHolders []string
	Channel      string
	Since, Until time.Time // Since is included, and Until is not
	Grep         string    // only what has this in its text, in any case
}

// picks reads only the fields that it needs, as a filter may have to pass over every message.
func (f Filter) picks(data []byte) bool {
	if !f.Since.IsZero() || !f.Until.IsZero() {
		sent, _ := sentAt(data)
		if sent.Before(f.Since) || !f.Until.IsZero() && !sent.Before(f.Until) {
			return false
		}
	}
	if f.Channel != "" && gjson.GetBytes(data, "channel").Str != f.Channel {
		return false
	}
	if (f.Own != "" || f.Name != "") && !f.picksAgents(senderOf(data), recipientsOf(data)) {
		return false
	}
	return f.Grep == "" || strings.Contains(foldCase(gjson.GetBytes(data, "text").Str), foldCase(f.Grep))
}

func (f Filter) picksAgents(from Identity, to []Identity) bool {
	isOwn := func(p Identity) bool { return p.ID == f.Own }
	isNamed := func(p Identity) bool { return p.Name == f.Name || slices.Contains(f.Holders, p.ID) }
	isOther := func(p Identity) bool { return p.Name == f.Other || slices.Contains(f.OtherHolders, p.ID) }
	switch {
	case f.Own != "" && !isOwn(from) && !slices.ContainsFunc(to, isOwn):
		return false
	case f.Other != "":
		return isNamed(from) && slices.ContainsFunc(to, isOther) || isOther(from) && slices.ContainsFunc(to, isNamed)
	}
	return f.Name == "" || isNamed(from) || slices.ContainsFunc(to, isNamed)
}

// foldCase goes through both cases, since some letters have two forms in one of them, as σ and ς do.
func foldCase(text string) string { return strings.ToLower(strings.ToUpper(text)) }

func senderOf(message []byte) Identity { return identityOf(gjson.GetBytes(message, "from")) }

func recipientsOf(message []byte) (all []Identity) {
	for _, to := range gjson.GetBytes(message, "to").Array() {
		all = append(all, identityOf(to))
	}
	return all
}

func identityOf(stored gjson.Result) Identity {
	return Identity{stored.Get("id").Str, stored.Get("name").Str}
}

// sentAt returns a stored message's date, or false if it cannot be read.
func sentAt(message []byte) (time.Time, bool) {
	sent, err := time.Parse(time.RFC3339Nano, gjson.GetBytes(message, "sent").Str)
	return sent, err == nil
}
