package probe

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// request is a checked command line.
type request struct {
	socket, method, path string
	body                 string // "-" stands for standard input
}

// parseRequest checks the arguments of socket-request.
func parseRequest(args []string) (request, error) {
	flags, operands, err := parseFlags(args, "--socket", "--method", "--path", "--body")
	if err != nil {
		return request{}, err
	}
	r := request{socket: flags["--socket"], method: flags["--method"], path: flags["--path"], body: flags["--body"]}
	switch {
	case len(operands) > 0:
		return request{}, fmt.Errorf("unexpected argument %.40q", operands[0])
	case r.socket == "" || r.method == "" || r.path == "":
		return request{}, errors.New("--socket, --method and --path are all required")
	case strings.Trim(r.method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "":
		return request{}, errors.New("--method must be in capital letters, such as POST")
	case strings.ContainsFunc(r.path, unicode.IsControl):
		return request{}, errors.New("--path holds a control character")
	}
	if _, err := url.ParseRequestURI(r.path); err != nil || r.path[0] != '/' {
		return request{}, errors.New("--path must be a URL path that starts with /")
	}
	return r, nil
}

// switches are the flags that need no value.
var switches = []string{"--ask", "--progress"}

// parseFlags reads each known flag as "--name value" or "--name=value".
//
// Whatever follows a rule's * runs unprompted and may have been dictated by a hostile message. So this
// parser accepts each known flag once, spelled in full, and no other flag. No flag library will do: they
// let the last of a repeated flag win.
func parseFlags(args []string, known ...string) (flags map[string]string, operands []string, err error) {
	flags = map[string]string{}
	for i := 0; i < len(args); i++ {
		if !strings.HasPrefix(args[i], "-") {
			operands = append(operands, args[i])
			continue
		}
		name, value, joined := strings.Cut(args[i], "=")
		if !slices.Contains(known, name) {
			return nil, nil, fmt.Errorf("unknown flag %.40q", name)
		}
		if _, repeated := flags[name]; repeated {
			return nil, nil, fmt.Errorf("%s may be given only once", name)
		}
		if !joined && slices.Contains(switches, name) {
			value = "1"
		} else if !joined {
			if i++; i == len(args) {
				return nil, nil, fmt.Errorf("%s needs a value", name)
			}
			value = args[i]
		}
		flags[name] = value
	}
	return flags, operands, nil
}
