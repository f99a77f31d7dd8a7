package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/sample"
)

// mirrorAgainstDebezium measures a mirror of a MySQL catalog. Debezium's real connector feeds the mirror.
func (b *bench) mirrorAgainstDebezium(ctx context.Context) error {
	own, err := b.indexed(ctx, plainShape(b.Entries))
	if err != nil {
		return err
	}
	if err := own.stop(); err != nil {
		return err
	}
	results, err := b.measureMirror(ctx, own)
	if err != nil {
		return err
	}
	if err := own.start(); err != nil {
		return err
	}
	return b.conclude(ctx, results.snapshot, results.stream, results.latency, results.memory)
}

type mirrorResults struct{ snapshot, stream, latency, memory result }

func (b *bench) measureMirror(ctx context.Context, own *shop) (r mirrorResults, err error) {
	m := &mirrored{}
	defer func() { err = errors.Join(err, m.close()) }()
	if err := m.open(ctx, own); err != nil {
		return r, err
	}
	r.snapshot, err = m.snapshotRate(ctx)
	if err != nil {
		return r, err
	}
	// Measure latency before the bulk writes. Their dead rows would start PostgreSQL's autovacuum, and distort the latency.
	r.latency, err = m.latency(ctx, own, b.Repeats, b.Window)
	if err != nil {
		return r, err
	}
	r.stream, err = m.streamRate(ctx, b.Repeats)
	if err != nil {
		return r, err
	}
	r.memory, err = m.largeTransaction(ctx, b.LargeEntries)
	if err != nil {
		return r, err
	}
	return r, m.tidelta(ctx, "verify")
}

// snapshotRate compares how fast the connector produces a Debezium snapshot with how fast tidelta applies it. tidelta starts
// only after the connector has finished, so that neither slows the other.
func (m *mirrored) snapshotRate(ctx context.Context) (result, error) {
	produced, err := m.timeConnector(ctx, m.rows, m.startConnector)
	if err != nil {
		return result{}, err
	}
	applied, err := m.timeApplying(ctx, m.rows)
	if err != nil {
		return result{}, err
	}
	log.Printf("produced %.0f rows/s of a snapshot, and applied %.0f", produced, applied)
	if err := m.wait(ctx); err != nil {
		return result{}, err
	}
	_, err = m.db.Exec(ctx, "VACUUM (FREEZE)") // the baseline's database was vacuumed in the same way
	return result{
		Measure: "Mirror: applying a snapshot", Unit: "rows/s", Ours: series{applied}, Baseline: series{produced}, Goal: ratioAtLeast(1),
		Note: fmt.Sprintf("%d rows", m.rows),
	}, err
}

// streamRate piles up small transactions in MySQL's log while the connector is paused. It then compares how fast the
// connector publishes them with how fast tidelta applies them.
func (m *mirrored) streamRate(ctx context.Context, repeats int) (result, error) {
	const rowsEach = 3
	const recordsEach = rowsEach + 2 // Debezium adds a BEGIN and an END record
	transactions := m.shape.Entries / 2
	r := result{Measure: "Mirror: applying a stream", Unit: "records/s", Goal: ratioAtLeast(1),
		Note: fmt.Sprintf("%d transactions of %d rows", transactions, rowsEach)}
	if err := m.tidelta(ctx, "pause"); err != nil { // indexing would compete for the cores, and is measured elsewhere
		return r, err
	}
	for run := range repeats {
		var script strings.Builder
		for i := range transactions {
			fmt.Fprintf(&script, `BEGIN; UPDATE catentry SET mfname = 'maker %[2]d' WHERE catentry_id = %[1]d;
				UPDATE catentdesc SET keyword = 'word %[2]d' WHERE catentry_id = %[1]d;
				INSERT INTO inventory (catentry_id, ffmcenter_id, store_id, quantity, inventoryflags) VALUES (%[1]d, %[2]d, %[3]d, 1, 0); COMMIT;`+"\n",
				sample.FirstEntry+i, run, unusedStore)
		}
		if err := errors.Join(m.stop(), m.pauseConnector(ctx), m.mysql(script.String())); err != nil {
			return r, err
		}
		produced, err := m.timeConnector(ctx, transactions*recordsEach, m.resumeConnector)
		if err != nil {
			return r, err
		}
		applied, err := m.timeApplying(ctx, transactions*recordsEach)
		if err != nil {
			return r, err
		}
		log.Printf("produced %.0f records/s, and applied %.0f", produced, applied)
		r.Ours, r.Baseline = append(r.Ours, applied), append(r.Baseline, produced)
	}
	return r, errors.Join(m.tidelta(ctx, "resume"), m.wait(ctx))
}

// unusedStore is the store id of the inventory rows that the mirror's measurements insert. No such store exists.
const unusedStore = 999_000

// largeTransaction measures the peak memory of a new process that applies one large transaction and indexes its entries.
func (m *mirrored) largeTransaction(ctx context.Context, rows int) (result, error) {
	if err := m.follow(); err != nil {
		return result{}, err
	}
	centres := (rows + m.shape.Entries - 1) / m.shape.Entries // each entry gets stock in this many fulfilment centres
	err := m.mysql(fmt.Sprintf(`SET cte_max_recursion_depth = %[1]d;
		INSERT INTO inventory (catentry_id, ffmcenter_id, store_id, quantity, inventoryflags)
		WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < %[1]d)
		SELECT %[2]d + n DIV %[3]d, n %% %[3]d, %[4]d, 1, 0 FROM numbers`, rows, sample.FirstEntry, centres, unusedStore+1))
	if err != nil {
		return result{}, err
	}
	if err := m.wait(ctx); err != nil {
		return result{}, err
	}
	var arrived, commits int
	err = m.db.QueryRow(ctx, "SELECT count(*), count(DISTINCT xmin::text) FROM inventory WHERE store_id = $1", unusedStore+1).Scan(&arrived, &commits)
	if err != nil {
		return result{}, err
	} else if arrived != rows || commits != 1 {
		return result{}, fmt.Errorf("a transaction of %d rows arrived as %d rows in %d commits", rows, arrived, commits)
	}
	peak, err := m.peakMegabytes()
	log.Printf("a transaction of %d rows took %.0f MB at most", rows, peak)
	return result{Measure: fmt.Sprintf("Mirror: peak memory, a transaction of %d rows", rows), Unit: "MB", Ours: series{peak}, Goal: valueAtMost(256)}, err
}

// The latency method commits a stream of changes in MySQL, and times each change from its arrival in Kafka until it is
// searchable. For the baseline, it makes the same changes in a shop that uses delta rows instead of a mirror.
func (m *mirrored) latency(ctx context.Context, own *shop, repeats int, window time.Duration) (r result, err error) {
	arrivals, err := m.watchArrivals(ctx)
	if err != nil {
		return r, err
	}
	defer arrivals.client.Close()
	client := m.mysqlClient(ctx)
	statements, err := client.StdinPipe()
	if err != nil {
		return r, err
	}
	if err := client.Start(); err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, statements.Close(), client.Wait()) }()

	if err := own.start(); err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, own.stop()) }()
	// At the benchmark's usual rate of changes, MySQL and Kafka Connect would saturate two cores and distort the latency.
	const perSecond = 10

	medianLatency := func(s *shop, stream func() (series, error)) contender {
		return contender{s, func() (float64, error) {
			l, err := s.measureLatency(1, stream)
			if err != nil {
				return 0, err
			}
			return l.p50[0], nil
		}}
	}
	throughMirror := func() (series, error) {
		return m.stream(ctx, m.products(), perSecond, func(c change) error { return arrivals.commit(ctx, statements, c) }, lasting(ctx, window))
	}
	throughDeltas := func() (series, error) { return own.streamThroughShop(ctx, perSecond, lasting(ctx, window)) }
	ours, deltaPath, err := takeTurns(ctx, warmUps+repeats, medianLatency(m.shop, throughMirror), medianLatency(own, throughDeltas))
	if err != nil {
		return r, err
	}
	return result{
		Measure: "Mirror: topic to searchable, p50", Unit: "ms", Ours: ours[warmUps:], Baseline: deltaPath[warmUps:], Goal: differenceAtMost(30),
	}, nil
}

// arrivals consumes the mirror's source topic, to learn when each change arrives there.
type arrivals struct {
	client  *kgo.Client
	awaited sync.Map // maps a change's token to a channel that is closed when the change arrives
}

var probeToken = regexp.MustCompile(tokenPrefix + `\d+`)

func (m *mirrored) watchArrivals(ctx context.Context) (*arrivals, error) {
	end, err := m.topicEnd(ctx)
	if err != nil {
		return nil, err
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(brokers()...),
		kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{m.topic: {0: kgo.NewOffset().At(end)}}))
	if err != nil {
		return nil, err
	}
	a := &arrivals{client: client}
	go func() {
		for fetches := client.PollFetches(ctx); ctx.Err() == nil && !fetches.IsClientClosed(); fetches = client.PollFetches(ctx) {
			for record := range fetches.RecordsAll() {
				for _, token := range probeToken.FindAll(record.Value, -1) {
					if came, ok := a.awaited.LoadAndDelete(string(token)); ok {
						close(came.(chan struct{}))
					}
				}
			}
		}
	}()
	return a, nil
}

// commit makes a change in MySQL, and returns when the connector has published the change to Kafka.
func (a *arrivals) commit(ctx context.Context, mysql io.Writer, c change) error {
	came := make(chan struct{})
	a.awaited.Store(c.token, came)
	if _, err := fmt.Fprintf(mysql, "UPDATE catentry SET mfpartnumber = '%s' WHERE catentry_id = %d;\n", c.token, c.entry); err != nil {
		return err
	}
	select {
	case <-came:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Minute):
		return fmt.Errorf("the connector has not sent a change to entry %d", c.entry)
	}
}
