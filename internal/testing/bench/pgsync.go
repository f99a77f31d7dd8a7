package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"tidelta/internal/retry"
	"tidelta/internal/sample"
)

// pgsyncSchema tells PGSync to join the tables that a product document comes from. PGSync cannot follow the hierarchy,
// inherit a product's placements or choose a price, so its documents have fewer fields than tidelta's.
//
//go:embed pgsync.json
var pgsyncSchema string

// backlogSpacing is the step between the entry ids that are changed to create a backlog.
const backlogSpacing = 5

// changeBacklog is SQL that updates CATENTRY. That is the cheapest change for PGSync, as CATENTRY is its root table.
const changeBacklog = `
	WITH changed AS (UPDATE catentry SET mfpartnumber = $1 WHERE catentry_id % $2 = 0 RETURNING catentry_id)
	INSERT INTO ti_delta_catentry SELECT $3, catentry_id, 'U' FROM changed ON CONFLICT DO NOTHING`

func (b *bench) againstPGSync(ctx context.Context) error {
	s, err := b.indexed(ctx, plainShape(b.Entries))
	if err != nil {
		return err
	}
	rebuilds, err := s.rebuildRates(ctx, b.Repeats)
	if err != nil {
		return err
	}
	backlogs, err := repeat(b.Repeats, func() (float64, error) {
		token, before := s.nextChange().token, s.cpu()
		took, err := seconds(func() error { return s.report(ctx, changeBacklog, token, backlogSpacing, sample.MasterCatalog) })
		log.Printf("the backlog took %.1f s; %s", took, s.cpu().since(before).percentOf(took))
		return took, err
	})
	if err != nil {
		return err
	}
	entries := int(b.Fraction * float64(b.Entries))
	var theirBuilds, theirBacklogs series
	err = s.paused(ctx, func() error {
		for range b.Repeats {
			build, backlog, err := b.runPGSync(ctx, entries)
			if err != nil {
				return err
			}
			log.Printf("PGSync built %d entries in %.1f s, and took %.1f s for a backlog", entries, build, backlog)
			theirBuilds, theirBacklogs = append(theirBuilds, build), append(theirBacklogs, backlog)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return b.conclude(ctx, result{
		Measure: "Rebuild against PGSync", Unit: "entries/s", Ours: rebuilds, Baseline: theirBuilds.rates(entries), Goal: ratioAtLeast(5),
		Note: fmt.Sprintf("PGSync had %d entries", entries),
	}, result{
		Measure: "Backlog against PGSync", Unit: "changes/s", Goal: ratioAtLeast(2.5),
		Ours: backlogs.rates(b.Entries / backlogSpacing), Baseline: theirBacklogs.rates(entries / backlogSpacing),
		Note: fmt.Sprintf("PGSync had %d changes", entries/backlogSpacing),
	})
}

type pgsync struct {
	*shop
	folder string
}

// runPGSync returns the seconds that PGSync takes for a first build, and for a backlog of changes.
func (b *bench) runPGSync(ctx context.Context, entries int) (build, backlog float64, err error) {
	var p pgsync
	p.shop, err = b.newShop(ctx, plainShape(entries))
	if err != nil {
		return 0, 0, err
	}
	defer func() { err = errors.Join(err, p.close()) }()
	p.folder, err = os.MkdirTemp("", "pgsync")
	if err != nil {
		return 0, 0, err
	}
	defer os.RemoveAll(p.folder)
	if err := os.WriteFile(filepath.Join(p.folder, "schema.json"), []byte(strings.ReplaceAll(pgsyncSchema, "SHOP", p.name)), 0o600); err != nil {
		return 0, 0, err
	}
	if err := runQuietly(p.program(ctx, "bootstrap")); err != nil {
		return 0, 0, err
	}
	build, err = p.timeBuild(ctx)
	if err != nil {
		return 0, 0, err
	}
	backlog, err = p.timeBacklog(ctx)
	return build, backlog, err
}

func (p pgsync) program(ctx context.Context, name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, filepath.Join(os.Getenv("BENCH_PGSYNC"), name), append(args, "--config", "schema.json")...)
	command.Dir = p.folder
	command.Env = append(os.Environ(),
		"PG_HOST="+p.postgresURL.Hostname(), "PG_PORT="+p.postgresURL.Port(), "PG_USER="+p.postgresURL.User.Username(),
		"REDIS_URL="+os.Getenv("BENCH_REDIS_URL"), "OPENSEARCH=true", "ELASTICSEARCH_URL="+p.engine.url,
		// Compression and PostgreSQL's JIT would only slow PGSync, and its default timeout is too short for a build.
		"ELASTICSEARCH_HTTP_COMPRESS=false", "PGOPTIONS=-c jit=off", "ELASTICSEARCH_TIMEOUT=300")
	return command
}

// timeBuild times PGSync's first build, minus its start-up time. The start-up time is measured by a second run with no work.
// PGSync's parallel_sync is not used: it is slower with threads, and hangs with processes.
func (p pgsync) timeBuild(ctx context.Context) (float64, error) {
	took, err := seconds(func() error { return runQuietly(p.program(ctx, "pgsync")) })
	if err != nil {
		return 0, err
	}
	built, err := p.count(ctx, `{"match_all":{}}`)
	if err != nil || built != p.shape.Entries {
		return 0, errors.Join(err, fmt.Errorf("PGSync built %d documents for %d entries", built, p.shape.Entries))
	}
	starting, err := seconds(func() error { return runQuietly(p.program(ctx, "pgsync")) })
	return took - starting, err
}

// timeBacklog times how long PGSync's daemon takes to index a backlog of changes, minus the latency of a single change.
func (p pgsync) timeBacklog(ctx context.Context) (float64, error) {
	ctx, stop := context.WithCancelCause(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		stop(errors.Join(errors.New("PGSync's daemon has ended"), runQuietly(p.program(ctx, "pgsync", "--daemon"))))
	}()
	defer func() { stop(nil); <-ended }()

	arrived := func(token string, want int) (bool, error) {
		found, err := p.count(ctx, `{"match":{"mfpartnumber":"`+token+`"}}`)
		return found >= want, err
	}
	// Wait until the daemon is listening. Its initial sync may pick up the first change, so only a second change proves
	// that its triggers work.
	for _, token := range []string{"started", "listening"} {
		err := retry.Poll(ctx, 500*time.Millisecond, func() (bool, error) {
			if _, err := p.db.Exec(ctx, "UPDATE catentry SET mfpartnumber = $1, mfname = random() WHERE catentry_id = $2", token, sample.FirstEntry); err != nil {
				return false, err
			}
			return arrived(token, 1)
		})
		if err != nil {
			return 0, errors.Join(err, context.Cause(ctx))
		}
	}
	backlog := func(token string, spacing int) (float64, error) {
		return seconds(func() error {
			changed, err := p.db.Exec(ctx, "UPDATE catentry SET mfpartnumber = $1 WHERE catentry_id % $2 = 0", token, spacing)
			if err != nil {
				return err
			}
			return retry.Poll(ctx, 250*time.Millisecond, func() (bool, error) { return arrived(token, int(changed.RowsAffected())) })
		})
	}
	delay, err := backlog("single", p.shape.Entries)
	if err != nil {
		return 0, errors.Join(err, context.Cause(ctx))
	}
	took, err := backlog("backlog", backlogSpacing)
	return took - delay, errors.Join(err, context.Cause(ctx))
}

func (p pgsync) count(ctx context.Context, query string) (int, error) {
	if err := p.engine.Refresh(ctx, p.name); err != nil {
		return 0, err
	}
	var reply struct{ Count int }
	err := p.engine.call(ctx, http.MethodPost, "/"+p.name+"/_count", []byte(`{"query":`+query+`}`), &reply)
	return reply.Count, err
}
