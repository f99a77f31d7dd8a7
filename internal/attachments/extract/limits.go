package extract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// Limits bound what one attachment may cost. A zero field takes its default.
type Limits struct {
	FileBytes      int64         // a file or download; 256 MiB
	UnpackedBytes  int64         // all parts of a ZIP-based document; 512 MiB
	PDFMemoryBytes int64         // the PDF engine's memory, the file included; 1 GiB
	TextBytes      int           // text kept, the rest being cut off; 8 MiB
	FetchTime      time.Duration // reading one file, or one download with its redirects; 2 minutes
	ParseTime      time.Duration // parsing one document; 5 minutes
}

func (l Limits) withDefaults() (Limits, error) {
	if min(l.FileBytes, l.UnpackedBytes, l.PDFMemoryBytes, int64(l.TextBytes), int64(l.FetchTime), int64(l.ParseTime)) < 0 {
		return l, errors.New("an attachment limit is negative; use zero for the default")
	}
	if l.PDFMemoryBytes > 4<<30 {
		return l, errors.New("the PDF memory limit is over 4 GiB, the most that WebAssembly can address")
	}
	return Limits{
		FileBytes:      cmp.Or(l.FileBytes, 256<<20),
		UnpackedBytes:  cmp.Or(l.UnpackedBytes, 512<<20),
		PDFMemoryBytes: cmp.Or(l.PDFMemoryBytes, 1<<30),
		TextBytes:      cmp.Or(l.TextBytes, 8<<20),
		FetchTime:      cmp.Or(l.FetchTime, 2*time.Minute),
		ParseTime:      cmp.Or(l.ParseTime, 5*time.Minute),
	}, nil
}

// timed runs a parser that stops when its context ends. Overrunning is
// permanent, because a retry would only burn the same time again.
func timed(ctx context.Context, limit time.Duration, parse func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := parse(ctx)
	if err != nil && ctx.Err() != nil {
		return fail(Oversized, "reading it takes longer than the limit of %s", limit)
	}
	return err
}

func tooLarge(limit int64) error {
	return fail(Oversized, "it is larger than the limit of %s", byteSize(limit))
}

func byteSize(n int64) string {
	if n%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", n>>20)
	}
	return fmt.Sprintf("%d bytes", n)
}
