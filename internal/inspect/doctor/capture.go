package doctor

import (
	"context"
	"strings"

	"tidelta/sql/changes"
)

// checkCapture says nothing while capture is off, which is a choice.
func (d Doctor) checkCapture(ctx context.Context, n *notes) {
	state, err := changes.Capture{DB: d.DB, Custom: d.Custom}.State(ctx)
	switch problem, advice, _ := strings.Cut(state.Problem(), ": "); {
	case err != nil:
		n.add(Warning, err.Error(), "mend this, and run doctor again")
	case problem != "":
		n.add(Warning, problem, advice)
	case state == changes.CaptureOn:
		n.ok("capture is on")
	}
}
