package status

import (
	"context"

	"tidelta/sql/state"
)

const (
	listedAttachments  = 1000 // keeps the JSON small when a whole file server is down
	printedAttachments = 20   // keeps the text on one screen
)

func (p Pipeline) readAttachments(ctx context.Context, r *Report) (err error) {
	r.AttachmentFailures, r.AttachmentFailureCount, err = state.AttachmentFailures(ctx, p.DB, listedAttachments)
	return err
}

// printAttachments quotes each path, since a shop's text may contain control characters.
func (r Report) printAttachments(p *page) {
	if r.AttachmentFailureCount == 0 {
		return
	}
	shown := r.AttachmentFailures[:min(len(r.AttachmentFailures), printedAttachments)]
	p.line("\nUNREAD ATTACHMENT\tPATH\tFAILURE\tCAUSE")
	for _, f := range shown {
		if f.KeptText {
			f.Cause += " (its last text is kept)"
		}
		p.line("%d\t%q\t%s\t%s", f.Asset, f.Path, f.Kind, f.Cause)
	}
	if more := r.AttachmentFailureCount - int64(len(shown)); more > 0 {
		p.line("and %d more: see `tidelta status --json`", more)
	}
}
