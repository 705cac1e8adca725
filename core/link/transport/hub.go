package transport

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/disk"
)

const (
	// hubTimeout is how long the hub may take to start, or to take a connection.
	hubTimeout = 30 * time.Second
	// exitTimeout is how long after the end of its connections a hub's exit may be noticed.
	exitTimeout = 200 * time.Millisecond
)

// Hub runs relay-hub for one relay, for as long as some link uses it, and makes connections to it.
type Hub struct {
	Dir string // for its data

	mu      sync.Mutex
	running *process
}

// process is one run of relay-hub.
type process struct {
	cmd     *exec.Cmd
	control *net.UnixConn
	exited  chan struct{}
	stderr  bytes.Buffer // read it only after exited is closed
	clients int
}

// Connect returns a connection on which the config's ID and Secret log in to the link's own
// account. The hub starts with the first connection, and stops when the last is closed.
func (h *Hub) Connect(config link.Config) (*HubConn, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.running == nil {
		started, err := h.start(config.Via.Hub)
		if err != nil {
			return nil, explainHub(config, err)
		}
		h.running = started
	}
	p := h.running
	conn, err := p.connect(config)
	if err != nil {
		cause := p.connectFailure(err) // before stop kills it
		h.stop(p)
		return nil, explainHub(config, cause)
	}
	p.clients++
	return &HubConn{Conn: conn, config: config, process: p, release: sync.OnceFunc(func() { h.release(p) })}, nil
}

// connectFailure returns the cause of a failure to connect. A hub that has closed its socket is about
// to exit, and its exit says more than the socket's error.
func (p *process) connectFailure(err error) error {
	if !errors.Is(err, io.EOF) && !errors.Is(err, syscall.ECONNRESET) && !errors.Is(err, syscall.EPIPE) && !errors.Is(err, syscall.ENOTCONN) {
		return fmt.Errorf("it took no connection: %w", err)
	}
	select {
	case <-p.exited:
		return p.exitCause()
	case <-time.After(hubTimeout):
		return errors.New("it closed its socket")
	}
}

func (h *Hub) start(program string) (*process, error) {
	if err := disk.EnsureFolder(h.Dir); err != nil {
		return nil, storageError{err}
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	p := &process{cmd: exec.Command(program, "serve", h.Dir), control: ours, exited: make(chan struct{})}
	p.cmd.Env = []string{}
	p.cmd.Stdin = theirs
	p.cmd.Stderr = &p.stderr
	if err := p.cmd.Start(); err != nil {
		ours.Close()
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait() // exitCause says more
		close(p.exited)
	}()
	return p, nil
}

func (p *process) connect(config link.Config) (net.Conn, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	_ = p.control.SetDeadline(time.Now().Add(hubTimeout)) // it fails only when the write will
	_, _, err = p.control.WriteMsgUnix([]byte(config.ID+" "+config.Secret), syscall.UnixRights(int(theirs.Fd())), nil)
	if err == nil {
		_, err = p.control.Read(make([]byte, 1))
	}
	if err != nil {
		ours.Close()
		return nil, err
	}
	return ours, nil
}

func (h *Hub) release(p *process) {
	h.mu.Lock()
	defer h.mu.Unlock()
	p.clients--
	if p.clients == 0 {
		h.stop(p)
	}
}

// stop kills the hub. That loses nothing, as the hub syncs every write.
func (h *Hub) stop(p *process) {
	if h.running != p {
		return
	}
	h.running = nil
	p.control.Close()
	_ = p.cmd.Process.Kill() // it may have exited already
	<-p.exited
}

// HubConn is a connection to the hub.
type HubConn struct {
	net.Conn
	config  link.Config
	process *process
	release func()
}

// Failure says why the hub has stopped, if it has and gave a reason. Call it once the connection has failed.
func (c *HubConn) Failure() error {
	select {
	case <-c.process.exited:
		if c.process.firstErrorLine() != "" {
			return explainHub(c.config, c.process.exitCause())
		}
	case <-time.After(exitTimeout):
	}
	return nil
}

// Close implements net.Conn.
func (c *HubConn) Close() error {
	defer c.release()
	return c.Conn.Close()
}

func socketPair() (ours *net.UnixConn, theirs *os.File, err error) {
	syscall.ForkLock.RLock() // macOS cannot make a socket close-on-exec from the start
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	file := os.NewFile(uintptr(pair[0]), "hub")
	defer file.Close()
	theirs = os.NewFile(uintptr(pair[1]), "hub")
	conn, err := net.FileConn(file)
	if err != nil {
		theirs.Close()
		return nil, nil, err
	}
	return conn.(*net.UnixConn), theirs, nil
}
