package secured

import (
	"net"
	"net/url"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func TestPoolerInTransactionModeIsRefused(t *testing.T) {
	shop := e2e.NewShop(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testbed.Must(t, err)
	defer listener.Close()
	go (&pooler{session: testbed.Connect(t, shop.URL).PgConn().Frontend()}).serve(listener)

	pooled, err := url.Parse(shop.URL)
	testbed.Must(t, err)
	pooled.Host = listener.Addr().String()
	shop.With("TIDELTA_DATABASE_URL", pooled.String(), "TIDELTA_LISTEN", e2e.FreeAddress(t)).Fails(3, "transaction mode", "run")
}

// pooler imitates an idle PgBouncer in transaction mode: it sends every client's simple queries to one server session.
type pooler struct {
	mu      sync.Mutex
	session *pgproto3.Frontend
}

func (p *pooler) serve(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go p.serveClient(conn)
	}
}

func (p *pooler) serveClient(conn net.Conn) {
	defer conn.Close()
	client := pgproto3.NewBackend(conn, conn)
	if _, err := client.ReceiveStartupMessage(); err != nil {
		return
	}
	client.Send(&pgproto3.AuthenticationOk{})
	client.Send(&pgproto3.BackendKeyData{ProcessID: 1, SecretKey: make([]byte, 4)})
	client.Send(&pgproto3.ReadyForQuery{TxStatus: 'I'})
	for client.Flush() == nil {
		message, _ := client.Receive()
		query, ok := message.(*pgproto3.Query)
		if !ok || p.relay(query, client) != nil {
			return
		}
	}
}

func (p *pooler) relay(query *pgproto3.Query, client *pgproto3.Backend) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.session.Send(query)
	if err := p.session.Flush(); err != nil {
		return err
	}
	for {
		reply, err := p.session.Receive()
		if err != nil {
			return err
		}
		client.Send(reply)
		if _, done := reply.(*pgproto3.ReadyForQuery); done {
			return nil
		}
	}
}
