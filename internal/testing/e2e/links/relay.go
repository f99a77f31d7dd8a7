package links

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"tidelta/internal/testing/testbed"
)

// Relay forwards Kafka traffic. In each reply, it replaces the broker's address with the address of the fault-injecting proxy.
// Otherwise clients would connect straight to the broker's advertised address, and bypass the proxy.
type Relay struct {
	listener net.Listener
	broker   string
	requests sync.Map // the Kafka request types (kmsg.Key) that have reached the relay
	refused  sync.Map // the Kafka request types (kmsg.Key) that the relay drops
}

func newRelay(t testing.TB, broker string) *Relay {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testbed.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return &Relay{listener: listener, broker: broker}
}

// Carried reports whether a request of the given kind has gone through the relay.
func (r *Relay) Carried(key kmsg.Key) bool {
	_, seen := r.requests.Load(key)
	return seen
}

// Swallow makes the relay drop all Kafka requests of one type until mend is called. Other requests still get through.
func (r *Relay) Swallow(key kmsg.Key) (mend func()) {
	r.refused.Store(key, true)
	return func() { r.refused.Delete(key) }
}

func (r *Relay) serve(link string) {
	// Both addresses have the host 127.0.0.1, so replacing one with the other does not change the length of a Kafka reply.
	actual, advertised := onTheWire(r.broker), onTheWire(link)
	for {
		client, err := r.listener.Accept()
		if err != nil {
			return
		}
		broker, err := net.Dial("tcp", r.broker)
		if err != nil {
			_ = client.Close()
			continue
		}
		go copyMessages(broker, client, func(request []byte) []byte {
			key := kmsg.Key(binary.BigEndian.Uint16(request))
			r.requests.Store(key, true)
			if _, refused := r.refused.Load(key); refused {
				return nil
			}
			return request
		})
		go copyMessages(client, broker, func(reply []byte) []byte { return bytes.ReplaceAll(reply, actual, advertised) })
	}
}

// onTheWire encodes an address as Kafka's replies do: the host, and then the port in four bytes.
func onTheWire(address string) []byte {
	parsed := netip.MustParseAddrPort(address)
	return binary.BigEndian.AppendUint32([]byte(parsed.Addr().String()), uint32(parsed.Port()))
}

func copyMessages(to, from net.Conn, edit func([]byte) []byte) {
	defer to.Close()
	for {
		size := make([]byte, 4)
		if _, err := io.ReadFull(from, size); err != nil {
			return
		}
		message := make([]byte, binary.BigEndian.Uint32(size))
		if _, err := io.ReadFull(from, message); err != nil {
			return
		}
		message = edit(message)
		if message == nil {
			// Replies must keep their order. So after dropping a request, discard all later ones and let the connection hang.
			_, _ = io.Copy(io.Discard, from)
			return
		}
		if _, err := to.Write(append(size, message...)); err != nil {
			return
		}
	}
}
