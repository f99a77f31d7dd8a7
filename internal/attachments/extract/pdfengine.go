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
	// pdfsAtOnce lets other PDFs pass a slow one. Each may take a core and the memory limit.
	pdfsAtOnce = 2
)

// pdfEngine runs PDFium in WebAssembly. The module is compiled for the first
// PDF and dropped after a quiet spell, so a shop pays for it only in use. Each
// document gets a new instance, and leaves no memory or damage to the next.
type pdfEngine struct {
	limits    Limits
	idleAfter time.Duration
	runtime   wazero.RuntimeConfig

	// turns guards the fields below. A reader holds one and takes starting to
	// touch them; whoever holds all the turns is alone.
	turns    *semaphore.Weighted
	starting sync.Mutex
	pool     pdfium.Pool
	idle     *time.Timer
	closed   bool
}

func newPDFEngine(limits Limits) *pdfEngine {
	return &pdfEngine{
		limits:    limits,
		idleAfter: 5 * time.Minute,
		turns:     semaphore.NewWeighted(pdfsAtOnce),
		runtime:   wazero.NewRuntimeConfig(),
	}
}

func (e *pdfEngine) read(ctx context.Context, data []byte, out *textBuffer) error {
	if err := e.turns.Acquire(ctx, 1); err != nil {
		return err
	}
	defer e.turns.Release(1)
	if e.closed {
		return fail(Unreachable, "the PDF engine is closed")
	}
	defer e.releaseLater()
	instance, err := e.newInstance(ctx)
	if err != nil {
		return fail(Unreachable, "the PDF engine does not start: %v", err)
	}

	// The clock starts here: queueing and compiling are not this document's fault.
	return timed(ctx, e.limits.ParseTime, func(ctx context.Context) error {
		ctx, cancel := context.WithCancel(ctx)
		killed := make(chan struct{})
		context.AfterFunc(ctx, func() {
			defer close(killed)
			_ = instance.Kill() // it is discarded, whatever state it is in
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
				WithCloseOnContextDone(true), // or Kill could not stop a busy page
			FSConfig: wazero.NewFSConfig(), // the default mounts the whole disk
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
	timer = time.AfterFunc(e.idleAfter, func() {
		if !e.turns.TryAcquire(pdfsAtOnce) {
			return // a document is being read, and will set the timer again
		}
		defer e.turns.Release(pdfsAtOnce)
		if e.idle == timer { // else one has come and gone since this fired
			_ = e.release()
		}
	})
	e.idle = timer
}

func (e *pdfEngine) release() error {
	pool := e.pool
	if pool == nil {
		return nil
	}
	e.pool = nil
	return pool.Close()
}

func (e *pdfEngine) close() error {
	_ = e.turns.Acquire(context.Background(), pdfsAtOnce) // fails only with its context
	defer e.turns.Release(pdfsAtOnce)
	e.closed = true
	if e.idle != nil {
		e.idle.Stop()
	}
	return e.release()
}
