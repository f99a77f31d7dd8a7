package query

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	idleConnection = 24 << 10 // bytes of memory for an idle connection's buffers and goroutine
	requestCopies  = 4        // how many copies of a request's headers net/http may make while it parses them
	headerLine     = 160      // bytes of memory for one HTTP header's map entry; a request can have thousands
)

// The connections type is a listener that limits the total memory of its connections to connectionsShare. It makes room by
// disconnecting idle or slow clients. If it limited the number of connections instead, such clients could shut out all others.
type connections struct {
	net.Listener

	mu   sync.Mutex // also guards the fields of each connection
	open map[*connection]bool
	used int
}

// A connection tracks the memory of one client connection. It is nil if a handler is called directly, as in tests.
type connection struct {
	net.Conn
	all *connections

	used     int
	lastRead int  // memory used by the last Read; still counted after the reply, as that data may belong to the next request
	inCall   bool // an HTTP handler is running for this connection
	// waitingSince is when the server began to wait for the client. It is zero while the server has work to do.
	waitingSince time.Time
	waited       time.Duration // time spent so far on writing the current reply
}

func (cs *connections) Accept() (net.Conn, error) {
	accepted, err := cs.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &connection{Conn: accepted, all: cs, waitingSince: time.Now()}
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.open[c] = true
	c.resize(idleConnection)
	return c, nil
}

// resize records how much memory the connection uses. While the total for all connections is over the limit, it closes
// the connection with the highest cost (memory * idle time). The caller must have locked c.all.mu.
func (c *connection) resize(used int) {
	cs := c.all
	if !cs.open[c] {
		return
	}
	cs.used += used - c.used
	c.used = used
	for cs.used > connectionsShare {
		worst, worstCost, now := c, 0.0, time.Now()
		for other := range cs.open {
			cost := float64(other.used) * now.Sub(other.waitingSince).Seconds()
			if !other.waitingSince.IsZero() && cost > worstCost {
				worst, worstCost = other, cost
			}
		}
		worst.drop()
	}
}

// drop closes the connection and releases its memory. The caller must have locked c.all.mu.
func (c *connection) drop() {
	if c.all.open[c] {
		c.all.used -= c.used
		delete(c.all.open, c)
	}
	_ = c.Conn.Close() // fails only if already closed
}

func (c *connection) locked(change func()) {
	if c != nil {
		c.all.mu.Lock()
		defer c.all.mu.Unlock()
		change()
	}
}

func (c *connection) Close() error {
	c.locked(c.drop)
	return nil
}

// CloseWrite half-closes the connection, so that net/http can deliver an error to a client that is still sending.
func (c *connection) CloseWrite() error {
	if tcp, isTCP := c.Conn.(*net.TCPConn); isTCP {
		return tcp.CloseWrite()
	}
	return nil
}

func (c *connection) Read(into []byte) (int, error) {
	read, err := c.Conn.Read(into)
	if read > 0 {
		cost := requestCopies*read + headerLine*bytes.Count(into[:read], []byte("\n"))
		c.locked(func() {
			c.lastRead = cost
			c.resize(c.used + cost)
		})
	}
	return read, err
}

func (c *connection) Write(part []byte) (int, error) {
	c.locked(func() {
		if c.inCall {
			c.waitingSince = time.Now()
		}
	})
	defer c.locked(func() {
		if c.inCall {
			c.waited += time.Since(c.waitingSince)
			c.waitingSince = time.Time{}
		}
	})
	return c.Conn.Write(part)
}

func (c *connection) beginCall() {
	c.locked(func() { c.inCall, c.waitingSince, c.waited = true, time.Time{}, 0 })
}

func (c *connection) endCall() {
	c.locked(func() { c.inCall, c.waitingSince = false, time.Now() })
}

func (c *connection) size() (used int) {
	c.locked(func() { used = c.used })
	return used
}

// dropIfSlow closes the connection if a write is blocked, and the reply's writes have taken longer than patience in total.
func (c *connection) dropIfSlow(patience time.Duration) {
	c.locked(func() {
		if c.inCall && !c.waitingSince.IsZero() && c.waited+time.Since(c.waitingSince) > patience {
			c.drop()
		}
	})
}

type connectionKey struct{}

func connectionOf(r *http.Request) *connection {
	c, _ := r.Context().Value(connectionKey{}).(*connection)
	return c
}

func serveWithinShare(server *http.Server, listener net.Listener) error {
	server.ConnContext = func(ctx context.Context, c net.Conn) context.Context {
		return context.WithValue(ctx, connectionKey{}, c)
	}
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateIdle {
			c := conn.(*connection)
			c.locked(func() { c.resize(idleConnection + c.lastRead) })
		}
	}
	return server.Serve(&connections{Listener: listener, open: map[*connection]bool{}})
}
