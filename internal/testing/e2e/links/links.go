// Package links puts toxiproxy between one instance and each server, so that a test can cut, stall or delay connections.
package links

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

// Links are the proxies between one instance and the database, Kafka and the engine. A test can break each one.
type Links struct {
	Database, Kafka, Engine *Link
	// Shop is a copy of the test's shop. Commands that run through this copy connect through the proxies above.
	Shop *e2e.Shop
	// Broker relays between the Kafka link and the real broker.
	Broker *Relay
}

// New starts a proxy for each server: the shop's database, Kafka, and the search engine at engineURL.
func New(t testing.TB, shop *e2e.Shop, engineURL string) *Links {
	t.Helper()
	database, err := url.Parse(shop.URL)
	testbed.Must(t, err)
	engine, err := url.Parse(engineURL)
	testbed.Must(t, err)

	l := &Links{Broker: newRelay(t, testbed.Setting(t, "TIDELTA_KAFKA_BROKERS"))}
	l.Database = newLink(t, "the database", database.Host)
	l.Kafka = newLink(t, "Kafka", l.Broker.listener.Addr().String())
	l.Engine = newLink(t, "the search engine", engine.Host)
	go l.Broker.serve(l.Kafka.proxy.Listen)

	database.Host, engine.Host = l.Database.proxy.Listen, l.Engine.proxy.Listen
	l.Shop = shop.With("TIDELTA_DATABASE_URL", database.String(), "TIDELTA_KAFKA_BROKERS", l.Kafka.proxy.Listen, "TIDELTA_SEARCH_URL", engine.String())
	return l
}

// All lists the links.
func (l *Links) All() []*Link { return []*Link{l.Database, l.Kafka, l.Engine} }

// Link is a proxy in front of one server. It has one fault at a time, which lasts until Mend is called.
type Link struct {
	// Server is the server's name in tidelta's log, such as "the database".
	Server string

	t     testing.TB
	proxy *toxiproxy.Proxy
}

func newLink(t testing.TB, server, address string) *Link {
	t.Helper()
	host := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	proxy := toxiproxy.NewProxy(host, server, "127.0.0.1:0", address)
	testbed.Must(t, proxy.Start())
	t.Cleanup(proxy.Stop)
	return &Link{Server: server, t: t, proxy: proxy}
}

// Address returns the proxy's address, which tidelta uses in place of the server's.
func (l *Link) Address() string { return l.proxy.Listen }

// Cut closes every connection, including new ones. The port stays open, so that no other process can take it.
func (l *Link) Cut() { l.add("timeout", "upstream", `{"timeout":1}`) }

// Hang drops requests and leaves their sockets open, until Mend closes the sockets.
func (l *Link) Hang() { l.add("timeout", "upstream", `{"timeout":0}`) }

// LoseReplies lets requests reach the server, and drops the server's replies.
func (l *Link) LoseReplies() { l.add("timeout", "downstream", `{"timeout":0}`) }

// Delay makes each request wait for the duration `by`, or until Mend is called.
// The server still gets a delayed request if the sender has exited in the meantime.
func (l *Link) Delay(by time.Duration) {
	l.add("latency", "upstream", fmt.Sprintf(`{"latency":%d}`, by.Milliseconds()))
}

// Mend ends the fault.
func (l *Link) Mend() { l.proxy.Toxics.ResetToxics(context.Background()) }

func (l *Link) add(toxic, stream, attributes string) {
	_, err := l.proxy.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"type":%q,"stream":%q,"attributes":%s}`, toxic, stream, attributes)))
	if err != nil {
		l.t.Errorf("the link to %s: %v", l.Server, err)
	}
}
