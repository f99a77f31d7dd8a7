package report

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"time"

	"tidelta/internal/control/rebuild"
	"tidelta/internal/index"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

// headStart is the longest that a rebuild waits for the row totals to be recorded. A small rebuild could otherwise finish first.
const headStart = 2 * time.Second

type settings struct {
	Stores     string            `json:"stores"`
	Attributes map[string]string `json:"attributes"`
	Workers    int               `json:"workers"`
	BatchSize  int               `json:"batch_size"`
	IDPage     int               `json:"id_page"`
}

// Replay has the settings that consumers use during a rebuild.
type Replay struct{ Workers, BatchSize, RoundSize int }

// Recorder saves the settings and the database's row totals when a rebuild starts, since both may change afterwards.
type Recorder struct {
	DB      *sql.DB
	Builder *index.Builder
	Version string
	Replay  Replay

	run      string // the id of the run that is being recorded, or was recorded last
	stop     context.CancelFunc
	finished chan struct{}
}

// Record saves a run's settings and row totals in the background, unless they are already saved. The leader calls it before every
// phase, so that a new leader also records a run that it took over. A failure only leaves the report incomplete.
func (r *Recorder) Record(ctx context.Context, run state.Run) {
	if r.run == run.ID {
		select {
		case <-r.finished:
		default:
			return
		}
	}
	if facts, err := state.ReadRunFacts(ctx, r.DB, run.ID); err != nil || facts.Totals != nil {
		return
	}
	if r.stop != nil {
		r.stop()
	}
	ctx, stop := context.WithCancel(ctx)
	finished := make(chan struct{})
	r.run, r.stop, r.finished = run.ID, stop, finished
	go func() {
		defer close(finished)
		defer stop()
		if err := r.record(ctx, run); err != nil && ctx.Err() == nil {
			slog.Warn("could not yet record the totals for a run's report", "run", run.ID, "error", err)
		}
	}()
	select {
	case <-finished:
	case <-time.After(headStart):
	}
}

func (r *Recorder) record(ctx context.Context, run state.Run) error {
	s, err := r.settings(ctx, run)
	if err != nil {
		return err
	}
	if err := state.SetRunSettings(ctx, r.DB, run.ID, s); err != nil {
		return err
	}
	totals := map[string]int64{}
	for _, table := range shop.TotalledTables() {
		counted, err := shop.Totals(ctx, r.DB, table)
		if err != nil {
			// If the whole database is down, saving this note fails too. Recorder.Record then tries again before the next phase.
			note := state.RunNote{Code: state.CodeNotMeasured, Location: state.Elsewhere, Subject: "the totals of " + table, Detail: err.Error()}
			if err := state.NoteRun(ctx, r.DB, run.ID, note); err != nil {
				return err
			}
		}
		maps.Copy(totals, counted)
	}
	return state.SetRunTotals(ctx, r.DB, run.ID, totals)
}

func (r *Recorder) settings(ctx context.Context, run state.Run) (settings, error) {
	var stores, catalogs, languages, masters, defaultCatalogs, defaultLanguages, contracts []int64
	var currencies []string
	err := r.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) error {
		indexed, err := r.Builder.Stores(ctx, snap)
		for _, store := range indexed {
			if run.Stores != nil && !slices.Contains(run.Stores, store.ID) {
				continue
			}
			for _, catalog := range store.Catalogs {
				catalogs = append(catalogs, catalog.ID)
			}
			for _, language := range store.Languages {
				languages = append(languages, language.ID)
			}
			stores = append(stores, store.ID)
			masters = append(masters, store.MasterCatalogs()...)
			defaultCatalogs = append(defaultCatalogs, store.DefaultCatalog)
			defaultLanguages = append(defaultLanguages, store.DefaultLanguage)
			contracts = append(contracts, store.DefaultContract)
			currencies = append(currencies, store.DefaultCurrency)
		}
		return err
	})
	return settings{
		Stores: list(append(stores, run.Stores...)), Workers: r.Replay.Workers, BatchSize: r.Replay.BatchSize, IDPage: rebuild.IDPage,
		Attributes: map[string]string{
			"supported.catalog":      list(catalogs),
			"supported.language":     list(languages),
			"master.catalog":         list(masters),
			"default.catalog":        list(defaultCatalogs),
			"default.language":       list(defaultLanguages),
			"default.contract":       list(contracts),
			"default.currency":       list(currencies),
			"flow.database.listagg":  "false", // always false: tidelta aggregates rows in Go, and never uses SQL's LISTAGG
			"flow.language.fallback": strconv.FormatBool(r.Builder.FallsBack()),
			"flow.round.size":        strconv.Itoa(r.Replay.RoundSize),
			"flow.version":           r.Version,
		},
	}, err
}
