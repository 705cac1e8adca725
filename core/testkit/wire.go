package testkit

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Wire is a TCP proxy on loopback that can be slowed and cut.
type Wire struct {
	Address string

	rate     atomic.Int64 // bytes a second in each direction; 0 for no limit
	cutAfter atomic.Int64 // bytes; 0 or less for never
	carried  atomic.Int64
}

// NewWire leads to a server on this machine, until the test ends.
func NewWire(t testing.TB, server net.Addr) *Wire {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	t.Cleanup(func() { listener.Close() })
	w := &Wire{Address: listener.Addr().String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go w.serve(client, server)
		}
	}()
	return w
}

// Slow limits each direction to some bytes a second, or with 0 lifts the limit.
func (w *Wire) Slow(rate int64) { w.rate.Store(rate) }

// CutAfter ends the connection that carries the byte which is so many from now.
func (w *Wire) CutAfter(bytes int64) { w.cutAfter.Store(bytes) }

// WasCut reports whether the cut that CutAfter asked for has happened.
func (w *Wire) WasCut() bool { return w.cutAfter.Load() <= 0 }

// Carried returns the bytes that have crossed, in both directions together.
func (w *Wire) Carried() int64 { return w.carried.Load() }

func (w *Wire) serve(client net.Conn, address net.Addr) {
	defer client.Close()
	server, err := net.Dial(address.Network(), address.String())
	if err != nil {
		return
	}
	if tcp, ok := server.(*net.TCPConn); ok {
		_ = tcp.SetReadBuffer(64 << 10) // loopback's own would hide a slow reader from the server
	}
	end := sync.OnceFunc(func() {
		client.Close()
		server.Close()
	})
	go w.pass(server, client, end)
	w.pass(client, server, end)
}

func (w *Wire) pass(to, from net.Conn, end func()) {
	defer end()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		if left := w.cutAfter.Add(-int64(n)); err != nil || left <= 0 && left+int64(n) > 0 {
			return
		}
		if rate := w.rate.Load(); rate > 0 {
			time.Sleep(time.Duration(n) * time.Second / time.Duration(rate))
		}
		w.carried.Add(int64(n))
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
