package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"tidelta/internal/retry"
	"tidelta/internal/search"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/e2e/links"
	"tidelta/internal/testing/testbed"
)

// instance is one `tidelta run` process. It reaches the servers through its own proxies (links), which the test can break.
type instance struct {
	*links.Links
	process *e2e.Process
}

// fault is a temporary failure of an instance, a network connection or a server.
type fault struct {
	kind      string
	about     time.Duration // the fault lasts from 0.5 to 1.5 times this long
	begin     func(*instance) (end func())
	ofServers bool
}

func kill(i *instance) func() {
	i.process.Kill()
	return func() { i.process = i.Shop.Start() }
}

func freeze(i *instance) func() {
	i.process.Signal(syscall.SIGSTOP)
	return func() { i.process.Signal(syscall.SIGCONT) }
}

// lateWrite delays an instance's bulk request in the proxy, and freezes the instance. The request then reaches the engine after
// Kafka has moved the instance's partitions to another instance.
func lateWrite(i *instance) func() {
	const toSend = 2 * time.Second   // time for the instance to send a bulk request, which the proxy delays
	const toBeSeen = 2 * time.Second // time for the test's index watcher to see the late request's effect
	i.Engine.Delay(time.Hour)
	time.Sleep(toSend)
	thaw := freeze(i)
	return func() {
		i.Engine.Mend()
		// Keep the instance frozen for a while. Once thawed, it redoes the batch, which would hide a wrong write from the test.
		time.Sleep(toBeSeen)
		thaw()
	}
}

var longFreeze = fault{kind: "freeze until the engine forgets deletes", about: 4 * search.DeleteMemory, begin: freeze}

// faults lists the faults to inject. The inject method uses them all in random order, and then asks for a new list.
func (c *chaos) faults() []fault {
	deck := []fault{
		{kind: "kill -9", about: 2 * time.Second, begin: kill},
		{kind: "kill -9", about: 2 * time.Second, begin: kill},
		{kind: "kill -9", about: 10 * time.Second, begin: kill},
		{kind: "freeze briefly", about: 3 * time.Second, begin: freeze},
		{kind: "freeze past the session", about: 14 * time.Second, begin: freeze},
		{kind: "freeze past a batch's age", about: 42 * time.Second, begin: freeze},
		{kind: "deliver a write late", about: 26 * time.Second, begin: lateWrite},
		{kind: "rebuild", begin: func(*instance) func() { c.shop.Launch("rebuild"); return func() {} }},
	}
	for n, link := range c.instances[0].All() {
		for _, harm := range []struct {
			kind  string
			apply func(*links.Link)
		}{
			{"cut", (*links.Link).Cut},
			{"hang", (*links.Link).Hang},
			{"lose the replies of", (*links.Link).LoseReplies},
			{"delay", func(l *links.Link) { l.Delay(400 * time.Millisecond) }},
		} {
			deck = append(deck, fault{kind: harm.kind + " " + link.Server, about: 7 * time.Second, begin: func(i *instance) func() {
				harm.apply(i.All()[n])
				return i.All()[n].Mend
			}})
		}
	}
	if *restarts {
		deck = append(deck, c.restart())
	}
	return deck
}

// restart returns a fault that restarts a server. Successive calls rotate through the servers, and alternate between
// SIGKILL and a clean stop.
func (c *chaos) restart() fault {
	turn := c.serverTurn
	c.serverTurn++
	server, how := []string{"postgres", "kafka", "search"}[turn%3], []string{"kill", "stop"}[turn%2]
	services := func(verb string) {
		if output, err := exec.Command(testbed.Path("scripts", "services"), verb, server).CombinedOutput(); err != nil {
			c.t.Errorf("services %s %s: %v\n%s", verb, server, err, output)
		}
	}
	return fault{kind: how + " " + server, about: 4 * time.Second, ofServers: true, begin: func(*instance) func() {
		services(how)
		if server == "search" {
			c.watcher.engineStarts.Add(1)
		}
		return func() { services("start") }
	}}
}

// inject starts a fault every few seconds until ctx ends, and then waits for every fault to end. Faults overlap, but each
// instance has at most one fault, and at most one server is down. One instance always stays healthy and keeps writing, so that
// the test can detect a stale write that overwrites a newer one.
func (c *chaos) inject(ctx context.Context, dice *rand.Rand, withLongFreeze bool) {
	var underWay sync.WaitGroup
	defer underWay.Wait()
	var servers sync.Mutex
	well := make(chan int, len(c.instances))
	for _, n := range dice.Perm(len(c.instances)) {
		well <- n
	}
	if withLongFreeze {
		c.deck = append([]fault{longFreeze}, c.deck...)
	}
	for retry.Sleep(ctx, time.Second+time.Duration(dice.Int64N(int64(3*time.Second)))) == nil {
		if len(c.deck) == 0 {
			c.deck = c.faults()
			c.shuffler.Shuffle(len(c.deck), func(a, b int) { c.deck[a], c.deck[b] = c.deck[b], c.deck[a] })
		}
		f, victim, release := c.deck[0], (*instance)(nil), servers.Unlock
		lasts := time.Duration((0.5 + dice.Float64()) * float64(f.about)).Round(time.Millisecond)
		what := fmt.Sprintf("%s, for up to %s", f.kind, lasts)
		switch {
		case f.ofServers && servers.TryLock():
		case !f.ofServers && len(well) > 1:
			n := <-well
			victim, release, what = c.instances[n], func() { well <- n }, fmt.Sprintf("instance %d: %s", n, what)
			c.expectAlive(victim)
		default:
			continue
		}
		c.deck = c.deck[1:]
		c.injected[f.kind]++
		c.logf("%s", what)
		underWay.Go(func() {
			defer release()
			defer f.begin(victim)()
			_ = retry.Sleep(ctx, lasts) // the fault ends early if ctx is cancelled
		})
	}
}
