package status

import (
	"context"

	"tidelta/sql/state"
)

// The text shows fewer failures than the JSON, to stay on one screen.
const listedAttachments, printedAttachments = 1000, 20

func (p Pipeline) readAttachments(ctx context.Context, r *Report) (err error) {
	r.AttachmentFailures, r.AttachmentFailureCount, err = state.AttachmentFailures(ctx, p.DB, listedAttachments)
	return err
}

// printAttachments quotes paths, which are the shop's text.
func (r Report) printAttachments(line func(format string, args ...any)) {
	if r.AttachmentFailureCount == 0 {
		return
	}
	shown := r.AttachmentFailures[:min(len(r.AttachmentFailures), printedAttachments)]
	line("\nUNREAD ATTACHMENT\tPATH\tFAILURE\tCAUSE")
	for _, f := range shown {
		if f.KeptText {
			f.Cause += " (its last text is kept)"
		}
		line("%d\t%q\t%s\t%s", f.Asset, f.Path, f.Kind, f.Cause)
	}
	if more := r.AttachmentFailureCount - int64(len(shown)); more > 0 {
		line("and %d more: see `tidelta status --json`", more)
	}
}
