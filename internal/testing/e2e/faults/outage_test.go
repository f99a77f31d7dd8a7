package faults

import (
	"net/http"
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/e2e/links"
	"tidelta/internal/testing/testbed"
)

func TestServersThatAreAwayAreWaitedOut(t *testing.T) {
	t.Parallel()
	shop := e2e.NewShop(t, testbed.Sample())
	ways := links.New(t, shop, testbed.Setting(t, "TIDELTA_SEARCH_URL"))
	// The servers are listed in the order in which a starting instance needs them.
	servers := []struct {
		*links.Link
		word string
	}{{ways.Database, "database"}, {ways.Engine, "search engine"}, {ways.Kafka, "Kafka"}}
	for _, server := range servers {
		server.Cut()
	}
	instance := ways.Shop.Start()

	t.Run("down at the start", func(t *testing.T) {
		for _, server := range servers {
			awaitNotReady(t, instance, server.word)
			server.Mend()
		}
		shop.In(t).Wait()
		awaitReady(t, instance)
	})

	for name, fail := range map[string]func(*links.Link){"gone": (*links.Link).Cut, "hanging with the socket open": (*links.Link).Hang} {
		t.Run(name, func(t *testing.T) {
			s, before := shop.In(t), len(instance.Log())
			for _, server := range servers {
				fail(server.Link)
			}
			s.Exec(rename(compass, name))
			for _, server := range servers {
				awaitNotReady(t, instance, server.word)
			}
			if status, _ := get(instance, "/healthz"); status != http.StatusOK {
				t.Errorf("/healthz gives %d, which would have the instance restarted", status)
			}
			// Outages that come close together may be logged as a single warning, so the test accepts anything from one warning
			// to one for each server.
			warnings := func() int { return strings.Count(instance.Log()[before:], "waiting and retrying") }
			e2e.Eventually(t, "it has warned", func() bool { return warnings() > 0 })
			if warnings() > len(servers) {
				t.Errorf("want at most one warning for each server, got\n%s", instance.Log()[before:])
			}
			for _, server := range servers {
				server.Mend()
			}
			s.Wait()
			awaitReady(t, instance)
			expectName(t, s, compass, name)
		})
	}
}
