package status

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"tidelta/sql/changes"
	"tidelta/sql/state"
)

// Print writes the report for a person, with its problems first.
func (r Report) Print(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	line := func(format string, args ...any) { _, _ = fmt.Fprintf(w, format+"\n", args...) } // Flush reports errors

	if r.OK {
		line("%s: all is well", r.Env)
	} else {
		line("%s: needs attention", r.Env)
	}
	for _, problem := range r.Problems {
		line("  ! %s", problem)
	}
	for _, notice := range r.Notices {
		if !isProblem(notice) {
			line("  note: %s", notice.Message)
		}
	}
	r.printContracts(line)

	line("")
	for _, instance := range r.Instances {
		line("Instance\t%s, version %s, roles %s", instance.ID, instance.Version, instance.Roles)
	}
	if r.Mirror != nil {
		line("Mirror\t%s", r.Mirror.Summary)
	} else {
		line("Capture\t%s", r.Capture)
		line("Sweep\t%s", r.sweep())
	}
	line("Backlog\t%s in the delta tables, %s in the outbox, %d held for a second look",
		r.waiting(r.Backlog.Deltas), r.waiting(r.Backlog.Outbox), r.Backlog.SecondLook)
	if summary := r.Brake.summary(); summary != "" {
		line("Brake\t%s", summary)
	}
	line("Lag\t%s", r.lag())
	line("Healing\t%s", r.healing())

	r.printAttachments(line)

	line("\nALIAS\tSTATE\tDOCUMENTS\tINDEX")
	for _, index := range r.Indexes {
		documents := "-"
		if index.Documents != nil {
			documents = fmt.Sprint(*index.Documents)
		}
		if index.Stale != "" {
			index.Name += " (to be rebuilt: " + index.Stale + ")"
		}
		line("%s\t%s\t%s\t%s", index.Alias, index.State, documents, index.Name)
	}

	line("\nRUN\tOPERATION\tPHASE\tIDS\tREQUESTED\tWHY")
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
		line("%s\t%s\t%s\t%d/%d\t%s ago\t%s", run.ID, run.Operation, phase, run.Done, run.Total, r.age(run.RequestedAt), why)
	}
	if err := w.Flush(); err != nil || len(r.DeadLetters) == 0 {
		return err
	}
	line("")
	return PrintDeadLetters(w, r.DeadLetters)
}

// PrintDeadLetters writes a table. Names and reasons hold the shop's text, so they are quoted.
func PrintDeadLetters(out io.Writer, letters []state.DeadLetter) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(w, "DEAD LETTER\tKIND\tID\tNAME\tATTEMPTS\tREASON")
	for _, letter := range letters {
		id := "-"
		if letter.SourceID != nil {
			id = fmt.Sprint(*letter.SourceID)
		}
		_, _ = fmt.Fprintf(w, "#%d\t%s\t%s\t%q\t%d\t%q\n", letter.Number, letter.Kind, id, letter.Name, letter.Attempts, letter.Reason)
	}
	return w.Flush()
}

func (r Report) age(t time.Time) time.Duration { return max(0, r.Now.Sub(t)).Round(time.Second) }

func (r Report) waiting(w changes.Waiting) string {
	if w.Oldest == nil {
		return fmt.Sprint(w.Count)
	}
	return fmt.Sprintf("%d (oldest %s)", w.Count, r.age(*w.Oldest))
}

func (r Report) lag() string {
	var behind []string
	for _, lag := range r.Lag {
		switch {
		case lag.Oldest != nil && lag.Estimated:
			behind = append(behind, fmt.Sprintf("about %d changes (oldest %s) in %s", lag.Changes, r.age(*lag.Oldest), lag.Topic))
		case lag.Oldest != nil:
			behind = append(behind, fmt.Sprintf("%d changes (oldest %s) in %s", lag.Changes, r.age(*lag.Oldest), lag.Topic))
		case lag.Events > 0:
			behind = append(behind, fmt.Sprintf("%d events in %s", lag.Events, lag.Topic))
		}
	}
	switch {
	case len(r.Lag) == 0:
		return "unknown"
	case len(behind) == 0:
		return "none"
	}
	return strings.Join(behind, ", ")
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
