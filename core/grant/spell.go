// Package grant writes probe commands and the permission rules that cover them. A tool may
// match the text as written, so both must come from here.
package grant

import (
	"net/url"
	"strings"
)

const (
	sendPrefix    = "/send?"
	connectPrefix = "/connect/send?"
	fetchPrefix   = "/attachments/fetch?file_id="
)

// Speller spells for one probe and socket, both absolute. With no probe, requests use curl.
type Speller struct {
	Probe  string
	Socket string
	Home   string // if set, paths under it are spelled with ~/
	Plain  bool   // one subcommand for each route, in place of socket-request
	// Unquoted writes the paths in rules with no quotes, for a tool that removes a command's
	// quotes before it matches a rule. It needs Plain, and is not for spelling commands.
	Unquoted bool
	// ShellAlias names the shell in rules "Shell" and not "Bash", for a tool that takes both.
	ShellAlias bool
	Quoting    *Quoting // nil for the usual way
}

// Word spells a path as one shell word.
func (s Speller) Word(path string) string {
	if s.Unquoted {
		return s.Written(path)
	}
	if rest, under := s.underHome(path); under {
		return "~/" + s.quoting().word(rest)
	}
	return s.quoting().word(path)
}

func (s Speller) underHome(path string) (rest string, under bool) {
	rest, under = strings.CutPrefix(path, strings.TrimSuffix(s.Home, "/")+"/")
	return rest, under && s.Home != ""
}

// Written returns a path as it stands in a rule, without its quotes.
func (s Speller) Written(path string) string {
	if rest, under := s.underHome(path); under {
		return "~/" + rest
	}
	return path
}

// SendPath is the path that sends a message. The query is given as name, value, name, value.
func SendPath(query ...string) string { return sendPrefix + encode(query) }

// ConnectPath is the path that replies in a Relay Connect room.
func ConnectPath(to string) string { return connectPrefix + encode([]string{"to", to}) }

// FetchPath is the path that fetches an attachment.
func FetchPath(fileID string) string { return fetchPrefix + escape(fileID) }

func encode(query []string) string {
	var pairs []string
	for i := 0; i+1 < len(query); i += 2 {
		pairs = append(pairs, query[i]+"="+escape(query[i+1]))
	}
	return strings.Join(pairs, "&")
}

// escape leaves @ and commas readable, which a query allows and addresses hold.
func escape(value string) string {
	return strings.NewReplacer("%40", "@", "%2C", ",").Replace(url.QueryEscape(value))
}

// Post is the command that sends body to path, as a quoted argument.
func (s Speller) Post(path, body string) string {
	if s.Probe == "" {
		return s.Request("POST", path) + " --data-raw " + s.quoting().quoted(body)
	}
	return s.Request("POST", path) + " --body " + s.quoting().quoted(body)
}

// StdinFlag is what takes the place of a quoted body to read it from standard input.
func (s Speller) StdinFlag() string {
	if s.Probe == "" {
		return "--data-binary @-"
	}
	return "--body -"
}

// PostLines is the command that sends body to path as a here-document.
func (s Speller) PostLines(path, body string) string {
	end := endOfLines
	for strings.Contains(body, end) {
		end += "_"
	}
	return s.Request("POST", path) + " " + s.StdinFlag() + " <<'" + end + "'\n" + body + "\n" + end
}

// Request is the command for any request without a body.
func (s Speller) Request(method, path string) string {
	if s.Probe == "" {
		return "curl -sS --unix-socket " + s.Word(s.Socket) + " -X " + s.quoting().word(method) + " " + s.quoting().word("http://relay"+path)
	}
	return s.command(VerbRequest) + " --method " + s.quoting().word(method) + " --path " + s.quoting().word(path)
}

// command is how every command starts: the probe, a verb and the socket, then any arguments.
func (s Speller) command(verb string, arguments ...string) string {
	words := []string{s.Word(s.Probe), "relay", verb, "--socket", s.Word(s.Socket)}
	for _, argument := range arguments {
		words = append(words, s.quoting().word(argument))
	}
	return strings.Join(words, " ")
}
