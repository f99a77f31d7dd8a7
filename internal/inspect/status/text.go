package status

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"tidelta/sql/changes"
	"tidelta/sql/state"
)

// A page collects lines of text, and aligns their tab-separated columns.
type page struct{ lines strings.Builder }

func (p *page) line(format string, args ...any) { fmt.Fprintf(&p.lines, format+"\n", args...) }

func (p *page) aligned() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = w.Write([]byte(p.lines.String())) // a strings.Builder never fails
	_ = w.Flush()
	return text.String()
}

// Text formats the report for a terminal, with its problems first.
func (r Report) Text() string {
	var p page
	if r.OK {
		p.line("%s: all is well", r.Env)
	} else {
		p.line("%s: needs attention", r.Env)
	}
	for _, problem := range r.Problems {
		p.line("  ! %s", problem)
	}
	for _, notice := range r.Notices {
		if !isProblem(notice) {
			p.line("  note: %s", notice.Message)
		}
	}
	r.printContracts(&p)

	p.line("")
	for _, instance := range r.Instances {
		p.line("Instance\t%s, version %s, roles %s", instance.ID, instance.Version, instance.Roles)
	}
	if r.Mirror != nil {
		p.line("Mirror\t%s", r.Mirror.Summary)
	} else {
		p.line("Capture\t%s", r.Capture)
		p.line("Sweep\t%s", r.sweep())
	}
	p.line("Backlog\t%s in the delta tables, %s in the outbox, %d waiting for a second look",
		r.waiting(r.Backlog.Deltas), r.waiting(r.Backlog.Outbox), r.Backlog.SecondLook)
	if summary := r.Brake.summary(); summary != "" {
		p.line("Brake\t%s", summary)
	}
	p.line("Lag\t%s", r.lag())
	p.line("Healing\t%s", r.healing())

	r.printAttachments(&p)

	p.line("\nALIAS\tSTATE\tDOCUMENTS\tINDEX")
	for _, index := range r.Indexes {
		documents := "-"
		if index.Documents != nil {
			documents = fmt.Sprint(*index.Documents)
		}
		if index.Stale != "" {
			index.Name += " (to be rebuilt: " + index.Stale + ")"
		}
		p.line("%s\t%s\t%s\t%s", index.Alias, index.State, documents, index.Name)
	}

	p.line("\nRUN\tOPERATION\tPHASE\tIDS\tREQUESTED\tWHY")
	for _, run := range r.Runs {
		why := run.Reason
		if run.Failure != "" {
			why += "; " + run.Failure
		}
		if advice := run.Advice(); advice != "" {
			why += "; " + advice
		}
		phase := string(run.Phase)
		if run.Failed > 0 {
			phase += fmt.Sprintf(", %d failed", run.Failed)
		}
		p.line("%s\t%s\t%s\t%d/%d\t%s ago\t%s", run.ID, run.Operation, phase, run.Done, run.Total, r.age(run.RequestedAt), why)
	}
	if len(r.DeadLetters) == 0 {
		return p.aligned()
	}
	return p.aligned() + "\n" + DeadLetterTable(r.DeadLetters)
}

// DeadLetterTable formats dead letters. It quotes the shop's text, which may contain control characters.
func DeadLetterTable(letters []state.DeadLetter) string {
	var p page
	p.line("DEAD LETTER\tKIND\tID\tNAME\tATTEMPTS\tREASON")
	for _, letter := range letters {
		id := "-"
		if letter.SourceID != nil {
			id = fmt.Sprint(*letter.SourceID)
		}
		p.line("#%d\t%s\t%s\t%q\t%d\t%q", letter.Number, letter.Kind, id, letter.Name, letter.Attempts, letter.Reason)
	}
	return p.aligned()
}

func (r Report) age(t time.Time) time.Duration { return max(0, r.Now.Sub(t)).Round(time.Second) }

func (r Report) waiting(w changes.Waiting) string {
	if w.Oldest == nil {
		return fmt.Sprint(w.Count)
	}
	return fmt.Sprintf("%d (oldest %s)", w.Count, r.age(*w.Oldest))
}

func (r Report) sweep() string {
	if len(r.Sweep.Due) == 0 {
		return fmt.Sprintf("%d tables, up to date", r.Sweep.Tables)
	}
	return fmt.Sprintf("%d tables, %.0f s behind on %s", r.Sweep.Tables, r.Sweep.Seconds, strings.Join(r.Sweep.Due, ", "))
}

func (r Report) lag() string {
	if len(r.Lag) == 0 {
		return "unknown"
	}
	var behind []string
	for _, lag := range r.Lag {
		about := ""
		if lag.Estimated {
			about = "about "
		}
		if lag.Oldest != nil {
			behind = append(behind, fmt.Sprintf("%s%d changes (oldest %s) in %s", about, lag.Changes, r.age(*lag.Oldest), lag.Topic))
		} else if lag.Events > 0 {
			behind = append(behind, fmt.Sprintf("%d events in %s", lag.Events, lag.Topic))
		}
	}
	return cmp.Or(strings.Join(behind, ", "), "none")
}

func (r Report) healing() string {
	h := r.Healing
	text := "no pass has ended yet"
	if h.PassedAt != nil {
		text = fmt.Sprintf("pass %d ended %s ago", h.Passes, r.age(*h.PassedAt))
	}
	if h.Kind != "" {
		text += fmt.Sprintf("; now at the %s index, %d documents in", h.Kind, h.Checked)
	}
	return fmt.Sprintf("%s; %d documents healed in all", text, h.Healed)
}

func (r Report) printAttachments(p *page) {
	if r.AttachmentFailureCount == 0 {
		return
	}
	const maxShown = 20 // keeps the text on one screen
	shown := r.AttachmentFailures[:min(len(r.AttachmentFailures), maxShown)]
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
