package probe

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/grant"
)

const refLength = 12

// plainCommand is a verb that reaches exactly one route. Its arguments are escaped in the URL's query, so
// no argument can add a parameter or change the route.
type plainCommand struct {
	method      string
	flags       []string // besides --socket. If --body is among them, it is required.
	maxOperands int
	path        func(flags map[string]string, operands []string) (string, error)
}

var plainCommands = map[string]plainCommand{
	grant.VerbRead:        {method: http.MethodGet, path: readPath, maxOperands: 1},
	grant.VerbSend:        {method: http.MethodPost, path: sendPath, flags: sendFlags},
	grant.VerbConnectSend: {method: http.MethodPost, path: connectPath, flags: []string{"--to", "--body"}},
	grant.VerbFetch:       {method: http.MethodPost, path: fetchPath, maxOperands: 1},
	grant.VerbAgents:      {method: http.MethodGet, path: fixedPath("/agents")},
	grant.VerbWhoami:      {method: http.MethodGet, path: fixedPath("/whoami")},
}

var sendFlags = []string{"--to", "--reply-to", "--channel", "--thread", "--ask", "--progress", "--body"}

func (c plainCommand) parse(args []string) (request, error) {
	flags, operands, err := parseFlags(args, append([]string{"--socket"}, c.flags...)...)
	switch {
	case err != nil:
		return request{}, err
	case flags["--socket"] == "":
		return request{}, errors.New("--socket is required")
	case len(operands) > c.maxOperands:
		return request{}, fmt.Errorf("unexpected argument %.40q", operands[c.maxOperands])
	}
	path, err := c.path(flags, operands)
	if err != nil {
		return request{}, err
	}
	if slices.Contains(c.flags, "--body") && flags["--body"] == "" {
		return request{}, errors.New("--body is required")
	}
	return request{socket: flags["--socket"], method: c.method, path: path, body: flags["--body"]}, nil
}

func readPath(_ map[string]string, operands []string) (string, error) {
	if len(operands) == 0 || !isRef(operands[0]) {
		return "", fmt.Errorf("REF must be %d hex digits, with .N after them for a page", refLength)
	}
	return "/messages?ref=" + operands[0], nil
}

func isRef(operand string) bool {
	ref, page, hasPage := strings.Cut(operand, ".")
	if hasPage && (page == "" || strings.Trim(page, "0123456789") != "") {
		return false
	}
	return len(ref) == refLength && strings.Trim(ref, "0123456789abcdefABCDEF") == ""
}

func sendPath(flags map[string]string, _ []string) (string, error) {
	var query []string
	add := func(flag, parameter string) bool {
		value, given := flags[flag]
		if given {
			query = append(query, parameter, value)
		}
		return given
	}
	direct := add("--to", "to")
	reply := add("--reply-to", "reply_to")
	post := add("--channel", "channel")
	thread := add("--thread", "thread_id")
	add("--ask", "ask")
	add("--progress", "progress")
	if direct == post || reply && !direct || thread && !post {
		return "", errors.New("give --to with an optional --reply-to, or --channel with an optional --thread")
	}
	return grant.SendPath(query...), nil
}

func connectPath(flags map[string]string, _ []string) (string, error) {
	if flags["--to"] == "" {
		return "", errors.New("--to is required")
	}
	return grant.ConnectPath(flags["--to"]), nil
}

func fetchPath(_ map[string]string, operands []string) (string, error) {
	if len(operands) == 0 || operands[0] == "" {
		return "", errors.New("FILE_ID is required")
	}
	return grant.FetchPath(operands[0]), nil
}

func fixedPath(path string) func(map[string]string, []string) (string, error) {
	return func(map[string]string, []string) (string, error) { return path, nil }
}
