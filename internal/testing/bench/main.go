// Command bench measures tidelta against baselines that it measures in the same run. `make bench` starts it. The README in
// this folder describes each measurement.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"tidelta/internal/sample"
)

// options are the command's flags. They are copied into the benchmark's report.
type options struct {
	Rows          []string      `json:"rows"`
	Entries       int           `json:"entries"`
	LargeEntries  int           `json:"large_entries"`
	LumaCopies    int           `json:"luma_copies"`
	Fraction      float64       `json:"fraction"`
	Repeats       int           `json:"repeats"`
	LongRepeats   int           `json:"long_repeats"`
	Window        time.Duration `json:"window_ns"`
	ChangeRate    int           `json:"change_rate"`
	Older         string        `json:"older,omitempty"`
	keepTemplates bool
	lumaFile      string
	output        string
}

type bench struct {
	options
	servers
	report report
	// shop is the shop being measured. The next measurement reuses it if it needs the same sample.Shape.
	shop *shop
}

type row struct {
	name    string
	measure func(*bench, context.Context) error
}

// rows lists the measurements. Measurements that need the same shop are adjacent, so that few shops are built.
var rows = []row{
	{"rebuild", (*bench).rebuildAgainstCeiling},
	{"staged", (*bench).rebuildAgainstStages},
	{"listing", (*bench).listingCost},
	{"query", (*bench).queryAgainstEngine},
	{"nightly-feed", (*bench).feedAgainstRelease},
	{"latency", (*bench).latencyAgainstFloor},
	{"during-rebuild", latencyDuring("a rebuild", (*shop).rebuildUntimed)},
	{"during-feed", (*bench).latencyDuringFeed},
	{"during-rename", latencyDuring("a root's rename", (*shop).renameRoot)},
	{"idle", (*bench).idleCPU},
	{"idle-reads", (*bench).idleReads},
	{"capture", (*bench).captureCost},
	{"equal-feed", (*bench).equalFeed},
	{"pgsync", (*bench).againstPGSync},
	{"mirror", (*bench).mirrorAgainstDebezium},
	{"writes", (*bench).writtenAgainstChanged},
	{"luma-rebuild", (*bench).lumaAgainstCeiling},
	{"memory", (*bench).memory},
	{"query-memory", (*bench).queryMemory},
	{"scale", (*bench).scale},
	{"sweep", (*bench).sweep},
	{"contracts", (*bench).contractPages},
}

func main() {
	var b bench
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	pflag.StringSliceVar(&b.Rows, "rows", names, "what to measure")
	pflag.IntVar(&b.Entries, "entries", 100_000, "entries in the catalog; the feed and the backlog grow with it")
	pflag.IntVar(&b.LargeEntries, "large-entries", 1_000_000, "entries in the scale row's large catalog, and rows in the mirror row's large transaction")
	pflag.StringVar(&b.lumaFile, "luma", "../shared/catalogs/luma/luma.sql", "the Luma catalog, for the rows writes, luma-rebuild and query-memory")
	pflag.IntVar(&b.LumaCopies, "luma-copies", 20, "how many times luma-rebuild has each of its entries")
	pflag.Float64Var(&b.Fraction, "fraction", 0.1, "the share of the work that the slow baselines, staged and pgsync, are given")
	pflag.IntVar(&b.Repeats, "repeats", 3, "runs behind each median")
	pflag.IntVar(&b.LongRepeats, "long-repeats", 3, "the same for the during-* rows, the first release's feeds and the large catalog")
	pflag.DurationVar(&b.Window, "window", 15*time.Second, "the length of one run of the query, latency, idle and capture rows")
	pflag.IntVar(&b.ChangeRate, "change-rate", 50, "commits a second in the latency and during-* rows")
	pflag.StringVar(&b.Older, "older", "", "another tidelta binary, whose rebuild the row listing compares with this one's")
	pflag.BoolVar(&b.keepTemplates, "keep-templates", false, "leave the generated databases for the next run")
	pflag.StringVar(&b.output, "json", "bin/bench.json", "where the results are written")
	pflag.Parse()
	for _, name := range b.Rows {
		if !slices.Contains(names, name) {
			log.Fatalf("--rows has %q, which is none of %v", name, names)
		}
	}
	if b.Entries < 1000 || b.Repeats < 1 || b.LongRepeats < 1 || b.ChangeRate < 1 || b.Window < time.Second || b.Fraction < 0.01 || b.Fraction > 1 {
		log.Fatal("a run needs 1000 entries, one repeat, one commit a second and a window of 1s at least, and a fraction from 0.01 to 1")
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := b.run(ctx)
	stop()
	b.report.print(os.Stdout)
	if err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(ctx context.Context) (err error) {
	b.servers, err = connect(ctx)
	if err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, b.closeShop())
		if !b.keepTemplates {
			err = errors.Join(err, b.dropTemplates(context.WithoutCancel(ctx)))
		}
	}()
	b.report.Options = b.options
	b.report.Machine, err = b.describe(ctx)
	if err != nil {
		return err
	}
	for _, r := range rows {
		if !slices.Contains(b.Rows, r.name) {
			continue
		}
		log.Printf("row %s", r.name)
		if err := r.measure(b, ctx); err != nil {
			return fmt.Errorf("row %s: %w", r.name, err)
		}
		if err := b.report.save(b.output); err != nil {
			return err
		}
	}
	return nil
}

// usualShape returns the catalog shape that `tidelta sample` makes by default: two languages and two catalogs.
func usualShape(entries int) sample.Shape {
	shape := sample.Default
	shape.Entries = entries
	return shape
}

// plainShape returns a catalog shape with one language and one catalog, so each entry has one document.
func plainShape(entries int) sample.Shape {
	shape := usualShape(entries)
	shape.Languages, shape.Catalogs = 1, 1
	return shape
}

// The indexed method returns a shop of the given shape, with its indexes built. The build also warms up the servers' JVMs.
func (b *bench) indexed(ctx context.Context, shape sample.Shape) (*shop, error) {
	if b.shop != nil && b.shop.shape == shape {
		return b.shop, nil
	}
	if err := b.closeShop(); err != nil {
		return nil, err
	}
	var err error
	b.shop, err = b.newShop(ctx, shape)
	if err != nil {
		return nil, err
	}
	return b.shop, b.shop.buildFirst(ctx)
}

func (b *bench) closeShop() error {
	open := b.shop
	b.shop = nil
	if open == nil {
		return nil
	}
	return open.close()
}

func repeat(times int, run func() (float64, error)) (values series, err error) {
	for range times {
		value, err := run()
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

type contender struct {
	shop    *shop
	measure func() (float64, error)
}

// takeTurns measures two shops alternately, so that a drift in the machine's speed favours neither.
// While one shop is measured, the other is paused.
func takeTurns(ctx context.Context, times int, first, second contender) (ofFirst, ofSecond series, err error) {
	turn := func(working, resting contender, values *series) error {
		return resting.shop.paused(ctx, func() error {
			value, err := working.measure()
			*values = append(*values, value)
			return err
		})
	}
	for range times {
		if err := errors.Join(turn(first, second, &ofFirst), turn(second, first, &ofSecond)); err != nil {
			return nil, nil, err
		}
	}
	return ofFirst, ofSecond, nil
}

func seconds(work func() error) (float64, error) {
	begun := time.Now()
	err := work()
	return time.Since(begun).Seconds(), err
}
