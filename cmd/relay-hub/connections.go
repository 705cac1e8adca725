package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"

	"github.com/nats-io/nats-server/v2/server"
	"golang.org/x/sys/unix"
)

// takeConnections serves the relay's requests until the relay exits. A request is a link's id and
// password with a space between them, and carries the file descriptor of one client's connection.
// The answer is one byte. transport.Hub is the other side.
func takeConnections(nats *server.Server, accounts *accounts) error {
	input, err := net.FileConn(os.Stdin)
	control, ok := input.(*net.UnixConn)
	if err != nil || !ok {
		return errors.New("standard input is not the socket of a relay")
	}
	for {
		request, client, err := receive(control)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		id, password, _ := strings.Cut(request, " ")
		if err := accounts.add(nats, id, password); err != nil {
			return err
		}
		inside, err := nats.InProcessConn()
		if err != nil {
			return err
		}
		go pass(inside, client)
		go pass(client, inside)
		if _, err := control.Write([]byte{'\n'}); err != nil {
			return err
		}
	}
}

func receive(control *net.UnixConn) (request string, client net.Conn, err error) {
	text, rights := make([]byte, 256), make([]byte, unix.CmsgSpace(4))
	textSize, rightsSize, _, _, err := control.ReadMsgUnix(text, rights)
	if err != nil {
		return "", nil, err
	}
	header, data, _, err := unix.ParseOneSocketControlMessage(rights[:max(rightsSize, unix.CmsgLen(0))])
	if err != nil {
		return "", nil, fmt.Errorf("a request came with no connection: %w", err)
	}
	descriptors, err := unix.ParseUnixRights(&unix.SocketControlMessage{Header: header, Data: data})
	if err != nil {
		return "", nil, err
	}
	file := os.NewFile(uintptr(descriptors[0]), "client")
	defer file.Close()
	client, err = net.FileConn(file)
	return string(text[:textSize]), client, err
}

// pass copies until either connection ends, and then ends both.
func pass(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	to.Close()
	from.Close()
}
