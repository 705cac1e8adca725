package link

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/link/remote"
	"agentrelay.invalid/relay/core/sys/problem"
)

const (
	// VerbStdio is the probe's command that runs Bridge.
	VerbStdio = "link-stdio"

	// CodeGone is the error code for a far end that no longer has relay, or the link.
	CodeGone = "link_gone"

	// marker opens the first line from the far end. The protocol's number follows it, or the code
	// of a refusal.
	marker = "agent-relay-link "

	// startTimeout is how long the far relay may take to start.
	startTimeout = 20 * time.Second
	// writeTimeout ends a bridge whose output nobody reads, as after a network cut that sshd has not noticed.
	writeTimeout = 15 * time.Second
)

// Dial runs Bridge at the far end, through a command such as ssh, and returns once the relay there
// has accepted the connection. The near end then joins the connection to its hub, so the far end's
// NATS client can speak to the hub and to nothing else.
func Dial(ctx context.Context, c Config) (*remote.Conn, error) {
	// A shell exits with 126 or 127 if the program is missing, as after a container has been rebuilt.
	script := fmt.Sprintf("(%s); case $? in 126|127) echo %s%s;; esac",
		remote.Exec(c.Via.Program, "relay", VerbStdio, c.ID), marker, CodeGone)
	conn, err := c.Via.Shell.Start(ctx, script)
	if err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	stop := context.AfterFunc(waiting, func() { conn.Close() })
	line, err := conn.ReadSlice('\n')
	switch {
	case !stop():
		err = errors.New("the relay there did not answer")
	case err != nil && !errors.Is(err, bufio.ErrBufferFull):
		err = conn.Err()
	default:
		err = checkGreeting(c, strings.TrimSuffix(string(line), "\n"))
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func checkGreeting(c Config, line string) error {
	protocol, err := strconv.Atoi(strings.TrimPrefix(line, marker))
	if err == nil {
		return CheckProtocol(c.Name, protocol)
	}
	if line == marker+CodeCopied {
		return InUse(c.Name)
	}
	cause := fmt.Sprintf("%s answered %.100q in place of relay", c.Name, line)
	if line == marker+CodeGone {
		cause = c.Name + " no longer has relay or this link, as after a rebuild"
	}
	return problem.Coded(CodeGone, cause, "Run `relay link "+c.Name+"` again. The messages that wait are kept.")
}

// Bridge runs at the far end. It copies bytes between the command's input and output and the relay
// on this machine, until either side stops.
func Bridge(relay api.Endpoint, id string, input io.Reader, output io.Writer) error {
	conn, err := relay.Attach(context.Background(), id)
	if refusal, ok := problem.AsRefusal(err); ok && (refusal.Code == CodeGone || refusal.Code == CodeCopied) {
		fmt.Fprintln(output, marker+refusal.Code)
	}
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := fmt.Fprintf(output, "%s%d\n", marker, Protocol); err != nil {
		return err
	}
	return splice(conn, input, output)
}

func splice(conn io.ReadWriter, input io.Reader, output io.Writer) error {
	ended := make(chan error, 3)
	stuck := time.AfterFunc(writeTimeout, func() { ended <- errors.New("the other end takes nothing") })
	stuck.Stop()
	go func() {
		_, err := io.Copy(conn, input)
		ended <- err
	}()
	go func() {
		_, _ = io.Copy(timedWriter{output, stuck}, conn)
		ended <- errors.New("the relay there ended the connection")
	}()
	return <-ended
}

// timedWriter runs a timer during each write, which fires if the write blocks for writeTimeout.
type timedWriter struct {
	io.Writer
	timer *time.Timer
}

func (w timedWriter) Write(data []byte) (int, error) {
	w.timer.Reset(writeTimeout)
	defer w.timer.Stop()
	return w.Writer.Write(data)
}
