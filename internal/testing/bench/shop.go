package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"tidelta/internal/event"
	"tidelta/internal/retry"
	"tidelta/internal/sample"
)

// shop is a benchmark's copy of a catalog database. It has its own env, and at most one `tidelta run` process.
type shop struct {
	*servers
	name    string
	binary  string       // the path of a tidelta binary; empty means the binary under test
	shape   sample.Shape // the size and content of a generated catalog; zero for the Luma demo catalog
	db      *pgxpool.Pool
	running *exec.Cmd

	// These fields cache the results of one measurement, for later measurements to reuse.
	firstBuild  build
	rebuilds    []build
	corpora     []*corpus
	idleLatency latencies
	changes     int // the number of timed edits made so far; used to number the next edit
}

type build struct {
	seconds   float64
	documents int
	cpu       cpuSeconds
	phases    string
}

func (s *servers) newShop(ctx context.Context, shape sample.Shape) (*shop, error) {
	template, err := s.sampleTemplate(ctx, shape)
	if err != nil {
		return nil, err
	}
	copied, err := s.copyOf(ctx, template)
	if err == nil {
		copied.shape = shape
	}
	return copied, err
}

func (s *servers) copyOf(ctx context.Context, template string) (*shop, error) {
	name := "bench" + strings.ToLower(rand.Text()[:8])
	if err := s.exec(ctx, "CREATE DATABASE "+name+" TEMPLATE "+template+" STRATEGY file_copy"); err != nil {
		return nil, err
	}
	db, err := pgxpool.New(ctx, s.databaseURL(name))
	return &shop{servers: s, name: name, db: db}, err
}

func (s *shop) close() error {
	err := s.stop()
	s.db.Close()
	return errors.Join(err, s.remove(context.Background(), s.name))
}

func (s *shop) products() string { return fmt.Sprintf("%s.%d.product", s.name, sample.Store) }

type servingIndex struct {
	Name string
	Kind event.Kind
}

func (s *shop) servingIndexes(ctx context.Context) ([]servingIndex, error) {
	rows, _ := s.db.Query(ctx, "SELECT name, kind FROM tidelta.target WHERE state = 'serving' ORDER BY store_id, kind") // CollectRows returns the error
	return pgx.CollectRows(rows, pgx.RowToStructByName[servingIndex])
}

// The command method prepares a tidelta command. It sets only the servers, the env, the delta mode and a free port.
func (s *shop) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, cmp.Or(s.binary, os.Getenv("BENCH_TIDELTA")), args...)
	command.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "TIDELTA_") }),
		"TIDELTA_DATABASE_URL="+s.databaseURL(s.name), "TIDELTA_KAFKA_BROKERS="+os.Getenv("TIDELTA_KAFKA_BROKERS"),
		"TIDELTA_SEARCH_URL="+s.engine.url, "TIDELTA_DELTAS=own", "TIDELTA_ENV="+s.name, "TIDELTA_LISTEN=127.0.0.1:0")
	return command
}

// If the command fails, the error includes its output.
func (s *shop) tidelta(ctx context.Context, args ...string) error {
	return runQuietly(s.command(ctx, args...))
}

func runQuietly(command *exec.Cmd) error {
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, output[max(0, len(output)-2000):])
	}
	return nil
}

func (s *shop) wait(ctx context.Context) error { return s.tidelta(ctx, "wait", "--timeout", "1h") }

// conclude runs `tidelta verify`, and adds the results to the report only if the indexes are right.
func (b *bench) conclude(ctx context.Context, results ...result) error {
	took, err := seconds(func() error { return b.shop.tidelta(ctx, "verify") })
	if err == nil {
		log.Printf("verify is clean, in %.0f s", took)
		b.report.add(results...)
	}
	return err
}

// start starts `tidelta run`, after stopping the shop's running instance if there is one.
func (s *shop) start(args ...string) error {
	if err := s.stop(); err != nil {
		return err
	}
	command := s.command(context.Background(), append([]string{"run"}, args...)...)
	command.Stderr = os.Stderr
	if err := command.Start(); err != nil {
		return err
	}
	s.running = command
	return nil
}

func (s *shop) stop() error {
	running := s.running
	s.running = nil
	if running == nil {
		return nil
	}
	return errors.Join(running.Process.Signal(os.Interrupt), running.Wait())
}

// The paused method runs the baseline measurement while tidelta's indexing and healing are paused.
func (s *shop) paused(ctx context.Context, baseline func() error) error {
	// Let indexing finish first. A batch that was paused halfway would keep polling the database during the baseline.
	if err := s.wait(ctx); err != nil {
		return err
	}
	if err := s.tidelta(ctx, "pause"); err != nil {
		return err
	}
	return errors.Join(baseline(), s.tidelta(ctx, "resume"))
}

func (s *shop) buildFirst(ctx context.Context) (err error) {
	if err := s.start(); err != nil {
		return err
	}
	s.firstBuild, err = s.measureBuild(ctx, func() error {
		return retry.Poll(ctx, 100*time.Millisecond, func() (bool, error) {
			if !alive(s.running.Process.Pid) {
				return false, errors.New("`tidelta run` has ended")
			}
			// Polling tidelta.run costs less than running `tidelta wait`. Errors are ignored, because the query fails until
			// tidelta has created the table.
			var ended bool
			return s.db.QueryRow(ctx, "SELECT count(ended_at) > 0 FROM tidelta.run").Scan(&ended) == nil && ended, nil
		})
	})
	if err != nil {
		return err
	}
	return s.wait(ctx)
}

func (s *shop) measureBuild(ctx context.Context, work func() error) (b build, err error) {
	before := s.cpu()
	b.seconds, err = seconds(work)
	if err != nil {
		return b, err
	}
	b.cpu = s.cpu().since(before)
	documents, err := s.engine.Count(ctx, s.products())
	b.documents = int(documents)
	log.Printf("built %d documents in %.1f s; %s", b.documents, b.seconds, b.cpu.perDocument(b.documents))
	return b, err
}
