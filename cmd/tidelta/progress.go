package main

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"tidelta/sql/state"
)

// lineInterval keeps the progress lines from flooding a log file.
const lineInterval = 2 * time.Second

// progress draws a run as a bar on a terminal, and as plain lines elsewhere.
type progress struct {
	bar      *progressbar.ProgressBar
	phase    state.Phase
	lastLine time.Time
	// The speed and the time left are measured from when this command first saw the phase. The phase may have begun long before.
	firstSeen time.Time
	firstDone int64
}

func (p *progress) show(run state.Run) {
	if run.Phase != p.phase {
		p.enterPhase(run)
	}
	switch {
	case p.bar != nil:
		_ = p.bar.Set64(run.Done)
	case run.Phase == state.Replaying && time.Since(p.lastLine) > lineInterval && run.Done > p.firstDone:
		rate := float64(run.Done-p.firstDone) / time.Since(p.firstSeen).Seconds()
		left := time.Duration(float64(run.Total-run.Done) / rate * float64(time.Second))
		p.line("replaying: %d of %d ids, %.0f a second, %s left", run.Done, run.Total, rate, left.Round(time.Second))
	}
}

func (p *progress) enterPhase(run state.Run) {
	if p.bar != nil {
		_ = p.bar.Set64(run.Done)
		p.bar = nil
		p.line("")
	}
	p.phase, p.firstSeen, p.firstDone = run.Phase, time.Now(), run.Done
	switch {
	case run.Phase == state.Replaying && run.Total > 0 && term.IsTerminal(int(os.Stdout.Fd())):
		p.bar = progressbar.NewOptions64(run.Total,
			progressbar.OptionSetWriter(os.Stdout), progressbar.OptionSetDescription("replaying"),
			progressbar.OptionShowCount(), progressbar.OptionShowIts(), progressbar.OptionSetItsString("ids"),
			progressbar.OptionSetWidth(25), progressbar.OptionSetRenderBlankState(true))
	case run.Phase == state.Done && run.Operation == state.Rebuild:
		p.line("done: %d documents in %s", run.Documents, run.EndedAt.Sub(*run.StartedAt).Round(100*time.Millisecond))
		if run.Failed > 0 {
			p.line("%d failed; %s", run.Failed, run.Advice())
		}
	default:
		p.line("%s", run.Phase)
	}
}

func (p *progress) line(format string, args ...any) {
	p.lastLine = time.Now()
	fmt.Printf(format+"\n", args...)
}
