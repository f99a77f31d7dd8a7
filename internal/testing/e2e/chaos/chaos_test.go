// Package chaos edits a shop while instances, links and servers fail. docs/faults.md has the method.
package chaos

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/e2e/links"
	"tidelta/internal/testing/model/edits"
	"tidelta/internal/testing/testbed"
)

var (
	duration    = flag.Duration("duration", 25*time.Second, "how long rounds of faults go on")
	seed        = flag.Uint64("seed", 1, "what the edits and the faults are drawn from")
	restarts    = flag.Bool("restarts", false, "also restart the servers, which nothing else may be using")
	unversioned = flag.Bool("unversioned", false, "strip the versions from bulk requests, which must fail the run")
	unclaimed   = flag.Bool("unclaimed", false, "keep a skip from claiming its id in the ledger, which must fail the run")
)

func TestMain(m *testing.M) { e2e.Main(m) }

type chaos struct {
	t         *testing.T
	shop      *e2e.Shop
	instances []*instance
	writer    *writer
	watcher   *watcher

	shuffler   *rand.Rand
	deck       []fault
	serverTurn int
	injected   map[string]int

	compared, wrong int
}

func TestIndexNeverGoesBackAndConvergesUnderFaults(t *testing.T) {
	c := setUp(t)
	watching, stop := context.WithCancel(t.Context())
	var watcher sync.WaitGroup
	watcher.Go(func() { c.watcher.run(watching) })
	defer func() {
		stop()
		watcher.Wait()
		c.report()
	}()

	// A later edit or rebuild can mend a wrong document, so the index is judged after every round.
	for round, end := uint64(1), time.Now().Add(*duration); time.Now().Before(end) && !t.Failed(); round++ {
		length, long := time.Minute, round%8 == 4
		if long {
			length = 150 * time.Second
		}
		c.round(min(length, time.Until(end)), rand.New(rand.NewPCG(*seed, round)), long)
		c.compare()
	}
}

func setUp(t *testing.T) *chaos {
	shop := e2e.NewShop(t, testbed.Sample(), "testdata/sentinels.sql")
	shop.Set("TIDELTA_KAFKA_PARTITIONS", "3")
	shop.Set("TIDELTA_BRAKE", "0") // one edit can take most of so small a store
	for id := range sentinels {
		shop.Exec("CALL add_sentinel($1)", firstSentinel+id)
	}
	shop.Exec(addPendulums)
	pool, err := pgxpool.New(t.Context(), shop.URL)
	testbed.Must(t, err)
	t.Cleanup(pool.Close)

	engineURL := testbed.Setting(t, "TIDELTA_SEARCH_URL")
	c := &chaos{t: t, shop: shop, shuffler: rand.New(rand.NewPCG(*seed, 0)), injected: map[string]int{}}
	c.writer = &writer{pool: pool, dice: rand.New(rand.NewPCG(0, *seed))}
	c.writer.oldest.Store(firstSentinel)
	c.watcher = &watcher{fail: t.Errorf, log: t.Logf, engineURL: engineURL, env: shop.Env, oldest: &c.writer.oldest, seen: map[sentinel]*sighting{}}
	if *unversioned {
		engineURL = withoutVersions(t, engineURL)
	}
	for range 3 {
		own := links.New(t, shop, engineURL)
		c.instances = append(c.instances, &instance{own, own.Shop.Start()})
	}
	c.catchUp()
	shop.Must("capture", "install")
	shop.Exec(edits.SlowSwings)
	if *unclaimed {
		shop.Exec(testbed.SkipsDoNotClaim)
	}
	c.catchUp()
	return c
}

func (c *chaos) round(length time.Duration, dice *rand.Rand, withLongFreeze bool) {
	ctx, cancel := context.WithTimeout(c.t.Context(), length)
	defer cancel()
	var writers errgroup.Group
	writers.Go(func() error { return c.writer.run(ctx) })
	writers.Go(func() error { return c.writer.swing(ctx) })
	c.inject(ctx, dice, withLongFreeze)
	testbed.Must(c.t, writers.Wait())
}

// compare lets things go quiet, then holds every document against the model.
func (c *chaos) compare() {
	quiet := time.Now()
	c.catchUp()
	waited := time.Since(quiet).Round(100 * time.Millisecond)
	_ = c.shop.Conn.Close(c.t.Context()) // the database may have been restarted
	c.shop.Conn = testbed.Connect(c.t, c.shop.URL)
	// Under faults the worst order comes only by luck, so one swing is made now that it is sure to.
	testbed.Must(c.t, edits.Swing(c.t.Context(), c.shop.Conn, quietPendulum))
	c.catchUp()
	differences, documents := c.shop.Differences(), 0
	for alias := range c.shop.Aliases() {
		documents += c.shop.Count(alias, e2e.All)
	}
	c.compared += documents
	c.wrong += len(differences)
	c.logf("caught up in %s: %d documents, %d differences from the model", waited, documents, len(differences))
	for _, difference := range differences[:min(len(differences), 20)] {
		c.t.Error(difference)
	}
	for _, i := range c.instances {
		c.expectAlive(i)
	}
}

// catchUp is `tidelta wait`. A round may leave a long backlog on a slow machine, and the log
// tells that from one that is stuck.
func (c *chaos) catchUp() {
	for range 10 {
		result := c.shop.Run("wait", "--timeout", "1m")
		if result.Code == 0 {
			return
		}
		c.logf("%s%s", result.Stderr, c.shop.Run("status").Stdout)
	}
	c.t.Fatal("the index does not catch up")
}

func (c *chaos) expectAlive(i *instance) {
	if i.process.Exited() {
		c.t.Errorf("an instance ended by itself, with exit code %d", i.process.Exit())
	}
}

func (c *chaos) report() {
	for _, kind := range slices.Sorted(maps.Keys(c.injected)) {
		c.t.Logf("%4d × %s", c.injected[kind], kind)
	}
	w := c.watcher
	c.t.Logf("seed %d: %d transactions, %d documents sampled, %d compared with the model", *seed, c.writer.committed, w.samples, c.compared)
	c.t.Logf("%d differences, %d regressions, %d empty aliases; %d forgotten deletes, counted apart", c.wrong, w.regressions, w.hollow, w.forgotten)
	if w.samples == 0 || c.writer.committed == 0 {
		c.t.Error("nothing was written, or nothing was watched")
	}
	for _, key := range []kmsg.Key{kmsg.Produce, kmsg.Fetch, kmsg.OffsetCommit} {
		if !slices.ContainsFunc(c.instances, func(i *instance) bool { return i.Broker.Carried(key) }) {
			c.t.Errorf("Kafka's %s requests went past the links", key.Name())
		}
	}
}

func (c *chaos) logf(format string, args ...any) {
	c.t.Logf("%s %s", time.Now().Format(time.TimeOnly), fmt.Sprintf(format, args...))
}

var version = regexp.MustCompile(`,"version_type":"external","version":\d+`)

// withoutVersions returns the URL of a proxy through which the last write wins.
func withoutVersions(t *testing.T, engineURL string) string {
	engine, err := url.Parse(engineURL)
	testbed.Must(t, err)
	server := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(engine)
			body, _ := io.ReadAll(r.In.Body) // the engine refuses a request that is cut short
			body = version.ReplaceAll(body, nil)
			r.Out.Body, r.Out.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	t.Cleanup(server.Close)
	return server.URL
}
