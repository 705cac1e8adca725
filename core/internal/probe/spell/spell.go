// Package spell writes probe commands and the permission rules that cover them. Claude Code
// matches the text as written, so both must come from here.
package spell

import (
	"net/url"
	"strings"
)

const (
	hookSuffix  = " relay claude-session-hook"
	readVerb    = " relay read --socket "
	requestVerb = " relay socket-request --socket "

	sendPrefix    = "/send?"
	connectPrefix = "/connect/send?"
	fetchPrefix   = "/attachments/fetch?file_id="

	bareCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_@%+=:,./-"
)

// Speller spells for one probe and socket, both absolute. With no probe, requests use curl.
type Speller struct {
	Probe  string
	Socket string
}

// Quote makes text one shell word, leaving it bare where it can.
func Quote(text string) string {
	if text != "" && strings.Trim(text, bareCharacters) == "" {
		return text
	}
	return singleQuote(text)
}

func singleQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// SendPath is the path that sends a message. The query is given as name, value, name, value.
func SendPath(query ...string) string { return sendPrefix + encode(query) }

// ConnectPath is the path that replies in a Relay Connect room.
func ConnectPath(to string) string { return connectPrefix + encode([]string{"to", to}) }

func encode(query []string) string {
	var pairs []string
	for i := 0; i+1 < len(query); i += 2 {
		pairs = append(pairs, query[i]+"="+escape(query[i+1]))
	}
	return strings.Join(pairs, "&")
}

// escape leaves @ readable, which a query allows and every address holds.
func escape(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "%40", "@") }

// Hook is the SessionStart hook's command.
func (s Speller) Hook() string { return Quote(s.Probe) + hookSuffix }

// Read is the command that prints a message.
func (s Speller) Read(ref string) string {
	if s.Probe == "" {
		return s.Request("GET", "/messages?"+encode([]string{"ref", ref}))
	}
	return s.readPrefix() + Quote(ref)
}

// Agents is the command that lists who can be messaged.
func (s Speller) Agents() string { return s.Request("GET", "/agents") }

// Fetch is the command that fetches an attachment.
func (s Speller) Fetch(fileID string) string { return s.Request("POST", fetchPrefix+escape(fileID)) }

// Post is the command that sends body to path, as a quoted argument.
func (s Speller) Post(path, body string) string {
	if s.Probe == "" {
		return s.Request("POST", path) + " --data-raw " + singleQuote(body)
	}
	return s.Request("POST", path) + " --body " + singleQuote(body)
}

// StdinFlag is what takes the place of a quoted body to read it from standard input.
func (s Speller) StdinFlag() string {
	if s.Probe == "" {
		return "--data-binary @-"
	}
	return "--body -"
}

// PostLines is the command that sends body to path as a here-document, the form in which
// Claude Code lets a line start with #.
func (s Speller) PostLines(path, body string) string {
	end := "EOF"
	for strings.Contains(body, end) {
		end += "_"
	}
	return s.Request("POST", path) + " " + s.StdinFlag() + " <<'" + end + "'\n" + body + "\n" + end
}

// Request is the command for any request without a body.
func (s Speller) Request(method, path string) string {
	if s.Probe == "" {
		return "curl -sS --unix-socket " + Quote(s.Socket) + " -X " + Quote(method) + " " + Quote("http://relay"+path)
	}
	return Quote(s.Probe) + requestVerb + Quote(s.Socket) + " --method " + Quote(method) + " --path " + Quote(path)
}

func (s Speller) readPrefix() string { return Quote(s.Probe) + readVerb + Quote(s.Socket) + " " }
