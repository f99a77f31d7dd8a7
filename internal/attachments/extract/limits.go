package extract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// Limits bound the memory and time that reading one attachment may use. A field that is zero gets its default.
type Limits struct {
	FileBytes      int64         // the size of a file or a download
	UnpackedBytes  int64         // the total unpacked size of a ZIP-based document, such as a .docx
	PDFMemoryBytes int64         // the PDF engine's memory, including the file
	TextBytes      int           // the size at which the text is cut off
	FetchTime      time.Duration // the time to read a file, or to download it with redirects
	ParseTime      time.Duration // the time to parse a document
}

func (l Limits) withDefaults() (Limits, error) {
	if min(l.FileBytes, l.UnpackedBytes, l.PDFMemoryBytes, int64(l.TextBytes), int64(l.FetchTime), int64(l.ParseTime)) < 0 {
		return l, errors.New("an attachment limit is negative; use zero for the default")
	}
	if l.PDFMemoryBytes > 4<<30 {
		return l, errors.New("the PDF memory limit is over 4 GiB, the most that WebAssembly can address")
	}
	return Limits{
		FileBytes:      cmp.Or(l.FileBytes, 256<<20),       // bounds memory, since the whole file is loaded at once
		UnpackedBytes:  cmp.Or(l.UnpackedBytes, 512<<20),   // stops a ZIP bomb
		PDFMemoryBytes: cmp.Or(l.PDFMemoryBytes, 1<<30),    // enough for the largest file allowed; a 2,415-page manual used 350 MiB
		TextBytes:      cmp.Or(l.TextBytes, 8<<20),         // the text is copied into every entry that has the file
		FetchTime:      cmp.Or(l.FetchTime, 2*time.Minute), // stops a stalled download from tying up a worker
		ParseTime:      cmp.Or(l.ParseTime, 5*time.Minute), // stops a slow document from tying up a worker
	}, nil
}

// timed runs a parser with a timeout. A timeout is a permanent failure, since a retry would take just as long.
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
