package codex

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"agentrelay.invalid/relay/core/sys/proc"
)

// ControlSocket is the symlink to the daemon's socket, under Codex's folder.
const ControlSocket = "app-server-control/app-server-control.sock"

const (
	callTimeout = 10 * time.Second

	// The daemon subscribes each connection to every new subagent, and keeps a thread loaded
	// while it has a subscriber. So the relay replaces its connection this often.
	reconnectInterval = time.Minute
)

// daemon is the process that runs the threads of all of one folder's terminals.
type daemon struct {
	process  proc.Process
	folder   string
	openings openings

	mu         sync.Mutex
	connection *connection
}

// findDaemon asks the kernel who listens, and sends nothing. It returns nil if nobody does.
func findDaemon(folder string) *daemon {
	conn, process, err := dial(folder)
	if err != nil {
		return nil
	}
	_ = conn.Close()
	return &daemon{process: process, folder: folder}
}

func dial(folder string) (net.Conn, proc.Process, error) {
	// The symlink's own path may be too long for a socket address.
	socket, err := filepath.EvalSymlinks(filepath.Join(folder, ControlSocket))
	if err != nil {
		return nil, proc.Process{}, err
	}
	conn, err := net.DialTimeout("unix", socket, callTimeout)
	if err != nil {
		return nil, proc.Process{}, err
	}
	listener, err := proc.PeerOf(conn)
	process, running := proc.Find(listener.PID)
	if err != nil || !running || listener.UID != os.Geteuid() {
		_ = conn.Close()
		return nil, proc.Process{}, errors.New("the listener is not a process of this user")
	}
	return conn, process, nil
}

// call makes one JSON-RPC call, connecting first if need be. The relay must never be the daemon's
// first client, whose name goes out with all of the person's model requests. So call it only once
// the daemon holds a thread's lock, which shows that it has had a client.
func (d *daemon) call(method string, params, result any) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	if d.connection == nil {
		if err := d.connect(ctx); err != nil {
			return err
		}
		d.openings.setSince(time.Now())
	}
	err := d.connection.call(ctx, method, params, result)
	if err != nil && !isRefusal(err) {
		d.disconnect()
	}
	return err
}

func (d *daemon) disconnect() {
	d.connection.close()
	d.connection = nil
	d.openings.setSince(time.Time{})
}

func (d *daemon) connect(ctx context.Context) error {
	conn, process, err := dial(d.folder)
	if err != nil {
		return err
	}
	if process != d.process {
		_ = conn.Close()
		return errors.New("another daemon has taken its place") // and may not have had a client yet
	}
	opened, err := handshake(ctx, conn, d.openings.onNotification)
	if err != nil {
		return err
	}
	d.connection = opened
	time.AfterFunc(reconnectInterval, func() { d.renew(opened) })
	return nil
}

// renew replaces a connection without missing a notification, for as long as any thread is loaded.
func (d *daemon) renew(old *connection) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.connection != old {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	// An answer on the old connection shows that all of its earlier notifications have been read.
	if len(lockFiles(d.folder)) == 0 || d.connect(ctx) != nil || old.call(ctx, "thread/loaded/list", struct{}{}, nil) != nil {
		d.disconnect()
	}
	old.close()
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*refusal](err)
	return refused
}
