package probe

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"agentrelay.invalid/relay/core/internal/spell"
)

// The plain commands each reach one route. Their values go into the query escaped, so none
// can add to it or leave it.

// parseRead checks the arguments of read.
func parseRead(args []string) (request, error) {
	flags, operands, err := splitPlain(args, 1)
	if err != nil {
		return request{}, err
	}
	if len(operands) == 0 || !isRef(operands[0]) {
		return request{}, fmt.Errorf("REF must be %d hex digits, with .N after them for a page", refLength)
	}
	return request{socket: flags["--socket"], method: http.MethodGet, path: "/messages?ref=" + operands[0]}, nil
}

func isRef(operand string) bool {
	ref, page, hasPage := strings.Cut(operand, ".")
	if hasPage && (page == "" || strings.Trim(page, "0123456789") != "") {
		return false
	}
	return len(ref) == refLength && strings.Trim(ref, "0123456789abcdefABCDEF") == ""
}

// parseSend checks the arguments of send.
func parseSend(args []string) (request, error) {
	flags, _, err := splitPlain(args, 0, "--to", "--reply-to", "--channel", "--thread", "--ask", "--progress", "--body")
	if err != nil {
		return request{}, err
	}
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
		return request{}, errors.New("give --to with an optional --reply-to, or --channel with an optional --thread")
	}
	return withBody(flags, spell.SendPath(query...))
}

// parseConnectSend checks the arguments of connect-send.
func parseConnectSend(args []string) (request, error) {
	flags, _, err := splitPlain(args, 0, "--to", "--body")
	if err != nil {
		return request{}, err
	}
	if flags["--to"] == "" {
		return request{}, errors.New("--to is required")
	}
	return withBody(flags, spell.ConnectPath(flags["--to"]))
}

func withBody(flags map[string]string, path string) (request, error) {
	if flags["--body"] == "" {
		return request{}, errors.New("--body is required")
	}
	return request{socket: flags["--socket"], method: http.MethodPost, path: path, body: flags["--body"]}, nil
}

// parseFetch checks the arguments of fetch-attachment.
func parseFetch(args []string) (request, error) {
	flags, operands, err := splitPlain(args, 1)
	if err != nil {
		return request{}, err
	}
	if len(operands) == 0 || operands[0] == "" {
		return request{}, errors.New("FILE_ID is required")
	}
	return request{socket: flags["--socket"], method: http.MethodPost, path: spell.FetchPath(operands[0])}, nil
}

// parseGet returns the parser of a command that takes only the socket.
func parseGet(path string) func([]string) (request, error) {
	return func(args []string) (request, error) {
		flags, _, err := splitPlain(args, 0)
		return request{socket: flags["--socket"], method: http.MethodGet, path: path}, err
	}
}

// splitPlain is split for a command that requires --socket and takes at most so many operands.
func splitPlain(args []string, most int, known ...string) (flags map[string]string, operands []string, err error) {
	flags, operands, err = split(args, append(known, "--socket")...)
	switch {
	case err != nil:
		return nil, nil, err
	case flags["--socket"] == "":
		return nil, nil, errors.New("--socket is required")
	case len(operands) > most:
		return nil, nil, fmt.Errorf("unexpected argument %.40q", operands[most])
	}
	return flags, operands, nil
}
