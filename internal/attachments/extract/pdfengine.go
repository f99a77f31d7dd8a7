package extract

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sync/semaphore"
)

const (
	wasmPageBytes = 64 << 10
	// pdfsAtOnce is above 1, so that a slow PDF does not block the rest. Each PDF may use a core and Limits.PDFMemoryBytes.
	pdfsAtOnce = 2
	// pdfIdleTime is how long the compiled PDFium module is kept after the last PDF. Compiling it again takes about 5 s of CPU.
	pdfIdleTime = 5 * time.Minute
)

// pdfEngine runs PDFium in WebAssembly. The module is compiled for the first PDF and dropped when idle, to free its memory.
// Each document gets a new instance, so a damaged document cannot affect the next.
type pdfEngine struct {
	limits  Limits
	runtime wazero.RuntimeConfig

	// The semaphore `turns` has pdfsAtOnce slots, one for each PDF being read. To change the fields `pool` and `idle`,
	// either acquire one slot and lock the mutex `starting`, or acquire all the slots.
	turns    *semaphore.Weighted
	starting sync.Mutex
	pool     pdfium.Pool
	idle     *time.Timer
}

func newPDFEngine(limits Limits) *pdfEngine {
	return &pdfEngine{limits: limits, turns: semaphore.NewWeighted(pdfsAtOnce), runtime: wazero.NewRuntimeConfig()}
}

func (e *pdfEngine) read(ctx context.Context, data []byte, out *textBuffer) error {
	if err := e.turns.Acquire(ctx, 1); err != nil {
		return err
	}
	defer e.turns.Release(1)
	defer e.releaseLater()
	instance, err := e.newInstance(ctx)
	if err != nil {
		return fail(Unreachable, "the PDF engine does not start: %v", err)
	}

	// The timeout starts only here, so it does not include the wait for a slot or the time to compile PDFium.
	return timed(ctx, e.limits.ParseTime, func(ctx context.Context) error {
		ctx, cancel := context.WithCancel(ctx)
		killed := make(chan struct{})
		context.AfterFunc(ctx, func() {
			defer close(killed)
			_ = instance.Kill() // the instance is never used again
		})
		defer func() { cancel(); <-killed }()
		return pdfFailure(readPDF(instance, data, out), e.limits)
	})
}

func (e *pdfEngine) newInstance(ctx context.Context) (pdfium.Pdfium, error) {
	e.starting.Lock()
	defer e.starting.Unlock()
	if e.pool == nil {
		pool, err := webassembly.Init(webassembly.Config{
			MaxTotal: pdfsAtOnce,
			RuntimeConfig: e.runtime.
				WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
				WithMemoryLimitPages(uint32(e.limits.PDFMemoryBytes / wasmPageBytes)).
				WithCloseOnContextDone(true), // lets instance.Kill interrupt PDFium in the middle of a page
			FSConfig: wazero.NewFSConfig(), // no file access; by default, PDFium could read the whole disk
			Stdout:   io.Discard,
			Stderr:   io.Discard,
		})
		if err != nil {
			return nil, err
		}
		e.pool = pool
	}
	return e.pool.GetInstanceWithContext(ctx)
}

func (e *pdfEngine) releaseLater() {
	e.starting.Lock()
	defer e.starting.Unlock()
	if e.idle != nil {
		e.idle.Stop()
	}
	var timer *time.Timer
	timer = time.AfterFunc(pdfIdleTime, func() {
		if !e.turns.TryAcquire(pdfsAtOnce) {
			return // a PDF is being read; the timer is set again after that read
		}
		defer e.turns.Release(pdfsAtOnce)
		if e.idle == timer && e.pool != nil { // a later PDF may have replaced this timer
			_ = e.pool.Close()
			e.pool = nil
		}
	})
	e.idle = timer
}
