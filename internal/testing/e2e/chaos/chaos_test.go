// Package chaos edits a shop while instances, network links and servers fail. It checks that no search ever shows an older
// state than an earlier search did, and that the index ends equal to the model.
//
// Three instances follow the sample shop, while a writer commits up to 20 random transactions a second. The test runs in
// rounds, which rotate through three modes: (1) capture is on; (2) capture is on, and some edits are undone without a report;
// (3) like 2, but capture is off.
//
// Every few seconds a fault begins. An instance gets kill -9 or SIGSTOP; or toxiproxy cuts, hangs or slows a network link; or a
// rebuild starts. With the -restarts flag, a server may also restart. Up to two instances and one server fail at once.
//
// There are five checks:
//   - A sentinel (an entry whose name is a rising counter) never shows an older state, with one exception. The engine forgets
//     a delete after two minutes or a restart, so a deleted sentinel may then reappear. It must be gone again by the round's end.
//   - No alias is ever empty.
//   - After each round the index equals the model. Healing's repairs are discarded meanwhile, so that they hide no bug.
//   - The brake keeps a bad load out of the index.
//   - No transaction of the shop fails, unless PostgreSQL is restarting.
//
// The seed fixes the edits and the order of the faults, but not their timing, so a failure may take several runs to recur.
//
// Each of these commands removes a safeguard, and the test must then fail.
// The first strips the versions from bulk requests, and the other two inject the bugs testbed.SkipsDoNotClaim
// and testbed.NoReceipts.
//
//	make chaos DURATION=5m VERSIONS=off
//	make chaos DURATION=5m CLAIMS=off
//	make chaos DURATION=9m RECEIPTS=off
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
	duration    = flag.Duration("duration", 25*time.Second, "how long rounds of faults go on; there is one of each mode at least")
	seed        = flag.Uint64("seed", 1, "what the edits and the faults are drawn from")
	restarts    = flag.Bool("restarts", false, "also restart the servers, which nothing else may be using")
	unversioned = flag.Bool("unversioned", false, "strip the versions from bulk requests, which must fail the run")
	unclaimed   = flag.Bool("unclaimed", false, "keep a skip from claiming its id in the ledger, which must fail the run")
	noReceipts  = flag.Bool("no-receipts", false, "recheck nothing after a state has passed, which must fail the run")
)

func TestMain(m *testing.M) { e2e.Main(m) }

// A mode says how tidelta learns of the edits in one round of the test.
type mode struct {
	name    string
	capture bool
	// The passing flag makes the test apply temporary edits, and undo them without telling tidelta. `tidelta wait` cannot know
	// that an edit was undone, so the test gives the sweep time to correct the index.
	passing bool
}

var modes = []mode{
	{name: "with capture", capture: true},
	{name: "with capture, and states that pass unseen by it", capture: true, passing: true},
	{name: "without capture, and with states that pass", passing: true},
}

type chaos struct {
	t         *testing.T
	shop      *e2e.Shop
	instances []*instance
	writer    *writer
	watcher   *watcher

	mode       mode
	shuffler   *rand.Rand
	deck       []fault
	serverTurn int
	injected   map[string]int

	compared, wrong, passed, held int // totals for the final report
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

	// Check the index after every round, because a later edit or rebuild could repair a wrong document and hide the bug.
	end := time.Now().Add(*duration)
	for round := 1; (round <= len(modes) || time.Now().Before(end)) && !t.Failed(); round++ {
		length, long := time.Minute, round%8 == 4
		if long {
			length = 150 * time.Second
		}
		c.enter(modes[(round-1)%len(modes)])
		c.round(min(length, *duration), rand.New(rand.NewPCG(*seed, uint64(round))), long)
		c.judge()
	}
}

func setUp(t *testing.T) *chaos {
	shop := e2e.NewShop(t, testbed.Sample(), "testdata/sentinels.sql").WithDefaults()
	shop.Set("TIDELTA_KAFKA_PARTITIONS", "3")
	shop.Exec(edits.Ballast)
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
	shop.Exec(edits.SlowSwings + ";" + testbed.MutableHealing)
	if *unclaimed {
		shop.Exec(testbed.SkipsDoNotClaim)
	}
	if *noReceipts {
		shop.Exec(testbed.NoReceipts)
	}
	return c
}

func (c *chaos) enter(next mode) {
	c.logf("a round %s", next.name)
	if next.capture != c.mode.capture {
		verb := map[bool]string{true: "install", false: "remove"}[next.capture]
		// `tidelta capture` gives up if a table stays locked, so retry until it succeeds.
		e2e.Eventually(c.t, "capture is changed", func() bool { return c.shop.Run("capture", verb).Code == 0 })
	}
	c.mode, c.writer.withPassing = next, next.passing
	c.catchUp()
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

// judge waits for indexing to finish after a round, and compares every document with the model. Random faults rarely produce
// the worst race conditions, so judge then provokes those races deliberately and compares again.
func (c *chaos) judge() {
	_ = c.shop.Conn.Close(c.t.Context()) // the database may have been restarted
	c.shop.Conn = testbed.Connect(c.t, c.shop.URL)
	c.shop.Exec(testbed.MuteHealing)
	defer c.shop.Exec(testbed.UnmuteHealing)
	c.writer.pool.Reset()
	testbed.Must(c.t, c.writer.undo(c.t.Context()))
	if c.mode.passing {
		c.compare("the faults", c.shop.ConvergeForcing)
	} else {
		c.compare("the faults", c.shop.Differences)
	}

	testbed.Must(c.t, edits.Swing(c.t.Context(), c.shop.Conn, quietPendulum))
	c.compare("a swing", c.shop.Differences)
	if c.mode.passing {
		passing := edits.Passings[c.passed%len(edits.Passings)]
		c.passed++
		testbed.Must(c.t, passing.Hidden(c.t.Context(), c.shop.URL, c.catchUp))
		c.compare(passing.Description, c.shop.Converge)
	} else {
		c.checkBrake()
	}
	for _, i := range c.instances {
		c.expectAlive(i)
	}
}

func (c *chaos) checkBrake() {
	const ballast = `{"bool":{"filter":[{"prefix":{"identifier.sku.raw":"BALLAST"}},{"term":{"displayable":true}}]}}`
	shown := c.shop.Count("1.product", ballast)
	if shown == 0 { // after the random edits, store 1 does not use the catalog that has the BALLAST entries
		return
	}
	c.shop.Exec(edits.BadLoad)
	c.shop.Fails(1, "the brake holds store 1", "wait")
	if left := c.shop.Count("1.product", ballast); left != shown {
		c.t.Errorf("a bad load has left %d of %d documents", left, shown)
	}
	c.held++
	c.shop.Exec(edits.MendLoad)
	c.compare("a bad load that was mended", c.shop.Differences)
}

// The compare method waits for indexing to finish, and then fails the test for each difference from the model.
func (c *chaos) compare(after string, findDifferences func() []string) {
	quiet := time.Now()
	c.catchUp()
	differences, documents := findDifferences(), 0
	waited := time.Since(quiet).Round(100 * time.Millisecond)
	for alias := range c.shop.Aliases() {
		documents += c.shop.Count(alias, e2e.All)
	}
	c.compared += documents
	c.wrong += len(differences)
	c.logf("after %s, caught up in %s: %d documents, %d differences from the model", after, waited, documents, len(differences))
	for _, difference := range differences[:min(len(differences), 20)] {
		c.t.Error(difference)
	}
}

// catchUp runs `tidelta wait`, and overrides the brake if random edits have tripped it. It logs the status after each timeout,
// so that the log shows whether the backlog is stuck or only long.
func (c *chaos) catchUp() {
	for range 10 {
		result := c.shop.WaitForcing(time.Minute)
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
	c.t.Logf("%d differences, %d regressions, %d empty aliases; %d forgotten deletes, counted apart", c.wrong, w.regressions, w.emptyAliases, w.forgotten)
	c.t.Logf("%d edits were undone under faults; afterwards %d states passed, and %d bad loads were held", c.writer.undone, c.passed, c.held)
	if c.held == 0 && !c.t.Failed() {
		c.t.Error("the brake was never tried")
	}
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

// withoutVersions returns the URL of a proxy that strips the versions from bulk requests, so that the last write wins.
func withoutVersions(t *testing.T, engineURL string) string {
	engine, err := url.Parse(engineURL)
	testbed.Must(t, err)
	server := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(engine)
			body, _ := io.ReadAll(r.In.Body) // after a read error the body is truncated, and the engine rejects it
			body = version.ReplaceAll(body, nil)
			r.Out.Body, r.Out.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	t.Cleanup(server.Close)
	return server.URL
}
