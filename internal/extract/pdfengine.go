package extract

import (
	"context"
	"io"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const wasmPageBytes = 64 << 10

// pdfEngine runs PDFium in WebAssembly. The module is compiled for the first
// PDF and dropped after a quiet spell, so a shop pays for it only in use. Each
// document gets a new instance, and leaves no memory or damage to the next.
type pdfEngine struct {
	limits    Limits
	idleAfter time.Duration
	runtime   wazero.RuntimeConfig

	// turn is a lock that can be waited for with a context. It guards the
	// fields below, and holds PDFs to one core and one memory limit in all.
	turn   chan struct{}
	pool   pdfium.Pool
	idle   *time.Timer
	closed bool
}

func newPDFEngine(limits Limits) *pdfEngine {
	return &pdfEngine{
		limits:    limits,
		idleAfter: 5 * time.Minute,
		turn:      make(chan struct{}, 1),
		runtime:   wazero.NewRuntimeConfig(),
	}
}

func (e *pdfEngine) read(ctx context.Context, data []byte, out *textBuffer) error {
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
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
	if e.pool == nil {
		pool, err := webassembly.Init(webassembly.Config{
			MaxTotal: 1,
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
	if e.idle != nil {
		e.idle.Stop()
	}
	var timer *time.Timer
	timer = time.AfterFunc(e.idleAfter, func() {
		e.turn <- struct{}{}
		defer func() { <-e.turn }()
		if e.idle == timer { // else a document came while this waited its turn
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
	e.turn <- struct{}{}
	defer func() { <-e.turn }()
	e.closed = true
	if e.idle != nil {
		e.idle.Stop()
	}
	return e.release()
}
