package extract

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/klippa-app/go-pdfium"
)

// pdfOf makes a PDF whose pages all draw the same content stream. The PDF has no cross-reference table, so PDFium has to
// rebuild one.
func pdfOf(pages int, content string, filters ...string) []byte {
	var pdf bytes.Buffer
	pdf.WriteString("%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n")
	fmt.Fprintf(&pdf, "3 0 obj <</Length %d/Filter%v>> stream\n%s\nendstream endobj\n", len(content), filters, content)
	pdf.WriteString("4 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 3 0 R" +
		"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj\n")
	fmt.Fprintf(&pdf, "2 0 obj <</Type/Pages/Count %d/Kids[%s]>> endobj\n", pages, strings.Repeat("4 0 R ", pages))
	pdf.WriteString("trailer <</Root 1 0 R>>\n%%EOF\n")
	return pdf.Bytes()
}

// The subtests share a PDF engine, which is slow to start under -race.
func TestPDF(t *testing.T) {
	e := newExtractor(t, Options{Limits: Limits{PDFMemoryBytes: 32 << 20, TextBytes: 300}})
	stillWorks := func(t *testing.T) {
		wantPhrases(t, textOf(t, e, fixture(t, "french.pdf")), "Dévissez le brumélier")
	}

	t.Run("other scripts come in reading order", func(t *testing.T) {
		wantPhrases(t, textOf(t, e, fixture(t, "scripts.pdf")), "zephyrloom", scripts, "הוראות", "تعليمات")
	})
	t.Run("Arabic that a browser printed comes in reading order", func(t *testing.T) {
		wantPhrases(t, textOf(t, e, fixture(t, "rtl.pdf")), "نظف الغلاية كل شهر", "נקו את הקומקום", "غلاية Emberkiln جديدة", "Efficient")
	})
	t.Run("a filled field is read, unless a viewer hides it", func(t *testing.T) {
		form := fixture(t, "form.pdf")
		for flags, want := range map[string]string{"/F 4": "Model:\nEmberkiln", "/F 2": "Model:", "/Ff 8192": "Model:"} {
			if got := textOf(t, e, bytes.Replace(form, []byte("/F 4"), []byte(flags), 1)); got != want {
				t.Errorf("%s: got %q, want %q", flags, got, want)
			}
		}
	})
	t.Run("columns come one after the other", func(t *testing.T) {
		wantPhrases(t, textOf(t, e, fixture(t, "columns.pdf")),
			"begins with the marlowick valve and runs on over several lines until it ends here. The right column", "recommissioning")
	})
	t.Run("a hyphen at a line end is dropped from words and kept in model numbers", func(t *testing.T) {
		pdf := pdfOf(1, "BT /F 12 Tf 14 TL 50 700 Td (Regular mainte-) Tj (nance of the XR-) ' (200 is self-evident) ' ET")
		wantPhrases(t, textOf(t, e, pdf), "Regular maintenance of the XR-200 is self-evident")
	})
	t.Run("one that only forbids copying is read", func(t *testing.T) {
		wantPhrases(t, textOf(t, e, fixture(t, "restricted.pdf")), "fennowisp")
	})
	t.Run("one without text is empty and no failure", func(t *testing.T) {
		if got := textOf(t, e, pdfOf(2, "0 0 9 9 re f")); got != "" {
			t.Errorf("got %q", got)
		}
	})
	t.Run("encrypted and damaged are told apart", func(t *testing.T) {
		wantTextFailure(t, e, fixture(t, "encrypted.pdf"), Encrypted, "password")
		wantTextFailure(t, e, fixture(t, "manual.pdf")[:2000], Corrupt, "damaged")
	})
	t.Run("long text is cut", func(t *testing.T) {
		text, err := e.Text(t.Context(), Content{Data: pdfOf(20, "BT /F 12 Tf 50 700 Td (the same page over again) Tj ET")})
		if err != nil || !text.Truncated {
			t.Errorf("got %+v, %v", text, err)
		}
	})
	t.Run("the memory limit stops one document and not the next", func(t *testing.T) {
		wantTextFailure(t, e, pdfOf(1, strings.Repeat(" ", 24<<20)), Oversized, "32 MiB of memory")
		if !underRace() { // under -race, PDFium runs in an interpreter, which takes minutes to unpack this stream
			var packed bytes.Buffer
			z := zlib.NewWriter(&packed)
			_, _ = z.Write(bytes.Repeat([]byte(" "), 40<<20))
			must(t, z.Close())
			wantTextFailure(t, e, pdfOf(1, packed.String(), "/FlateDecode"), Oversized, "32 MiB of memory")
		}
		stillWorks(t)
	})
	t.Run("the time limit stops one document and not the next", func(t *testing.T) {
		usual := e.pdf.limits.ParseTime
		e.pdf.limits.ParseTime = 100 * time.Millisecond
		wantTextFailure(t, e, pdfOf(50_000, strings.Repeat("q Q ", 200_000)), Oversized, "takes longer")
		e.pdf.limits.ParseTime = usual
		stillWorks(t)
	})
	t.Run("a slow document lets another pass", func(t *testing.T) {
		ctx, giveUp := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() {
			_, err := e.Text(ctx, Content{Data: pdfOf(50_000, strings.Repeat("q Q ", 200_000))})
			ended <- err
		}()
		for e.pdf.turns.TryAcquire(pdfsAtOnce) { // waits until the slow PDF is being read
			e.pdf.turns.Release(pdfsAtOnce)
			runtime.Gosched()
		}
		stillWorks(t)
		giveUp()
		wantFailure(t, <-ended, Unreachable, "interrupted")
	})
	t.Run("callers may share the engine", func(t *testing.T) {
		var callers sync.WaitGroup
		for range 2 {
			callers.Go(func() { t.Run("caller", stillWorks) })
		}
		callers.Wait()
	})
}

func TestPDFEngineRunsOnlyWhileItIsNeeded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newExtractor(t, Options{})
		running := func() bool {
			must(t, e.pdf.turns.Acquire(t.Context(), pdfsAtOnce))
			defer e.pdf.turns.Release(pdfsAtOnce)
			return e.pdf.pool != nil
		}
		textOf(t, e, fixture(t, "manual.docx"))
		if running() {
			t.Fatal("it runs before the first PDF")
		}
		for range 2 {
			wantPhrases(t, textOf(t, e, fixture(t, "manual.pdf")), "quillfrost")
			if !running() {
				t.Fatal("it is not kept for the next PDF")
			}
			<-time.After(pdfIdleTime) // passes at once on synctest's fake clock
			synctest.Wait()
			if running() {
				t.Fatal("it is kept when idle")
			}
		}
	})
}

// brokenPool is a PDF engine that fails to start an instance.
type brokenPool struct{ pdfium.Pool }

func (brokenPool) GetInstanceWithContext(context.Context) (pdfium.Pdfium, error) {
	return nil, errors.New("broken")
}

func (brokenPool) Close() error { return nil }

func TestAPDFEngineThatDoesNotStartIsNotBlamedOnTheDocument(t *testing.T) {
	e := newExtractor(t, Options{})
	e.pdf.pool = brokenPool{}
	wantTextFailure(t, e, fixture(t, "manual.pdf"), Unreachable, "does not start")
}
