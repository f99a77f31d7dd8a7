package history

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/sql/state"
)

// barWidth is the width of a chart's bar, in columns. With the stage's name and time, a line then fits in 80 columns.
const barWidth = 40

// bounds has the prefix to print before a latency that is only an upper or a lower bound.
var bounds = map[event.Basis]string{event.FromLastScan: "at most ", event.FromTaking: "at least "}

// Trails lists the recent and pending changes of each entry or category that matches a name.
type Trails []Trail

// Text draws the trails for a terminal, with one waterfall chart of the stages of each change.
func (trails Trails) Text() string {
	var out strings.Builder
	for i, t := range trails {
		if i > 0 {
			out.WriteString("\n")
		}
		fmt.Fprintln(&out, label(t.Thing))
		for _, pending := range t.Pending {
			fmt.Fprintf(&out, "  %s\n", pending)
		}
		if len(t.Changes) == 0 {
			fmt.Fprintf(&out, "  No change is on record. The history reaches back %.0f hours at most, and leaves out rebuilds.\n", Age.Hours())
		}
		for _, c := range t.Changes {
			c.draw(&out)
		}
	}
	return out.String()
}

func (c Change) draw(out *strings.Builder) {
	outcome := "searchable after"
	switch {
	case c.Failed > 0:
		outcome = "became a dead letter after"
	case c.Withheld > 0:
		outcome = "stopped by the brake after"
	case c.Unwritten > 0:
		outcome = "needed no write, found unchanged after"
	}
	fmt.Fprintf(out, "\n%s  %s %s%s\n", c.SearchableAt.Format("2006-01-02 15:04:05.000 MST"), outcome, bounds[c.Basis], formatMillis(c.Latency))
	fmt.Fprintf(out, "  %s\n  counted from %s\n", c.why(), c.CountedFrom)
	var slowest Bar
	for _, bar := range c.Stages {
		if bar.Stage == c.Slowest {
			slowest = bar
		}
		from := min(int(bar.Start/c.Latency*barWidth), barWidth-1)
		drawn := strings.Repeat("█", min(int(math.Round(bar.Duration/c.Latency*barWidth)), barWidth-from))
		if drawn == "" {
			drawn = "▏"
		}
		fmt.Fprintf(out, "  %-9s %9s  %*s%s\n", bar.Stage, formatMillis(bar.Duration), from, "", drawn)
	}
	if slowest.Duration > 0 {
		fmt.Fprintf(out, "  slowest: %s (%s), %.0f%% of the time\n", slowest.Stage, slowest.About, 100*slowest.Duration/c.Latency)
	}
	if c.TraceID != "" {
		fmt.Fprintf(out, "  trace %s\n", c.TraceID)
	}
}

func (c Change) why() string {
	why := "reported by " + c.Cause.Traits().Words
	switch {
	case c.Origin != nil && c.OriginCount > 1:
		why = fmt.Sprintf("a dependent of %d ids %s", c.OriginCount, why)
	case c.Origin != nil:
		why = fmt.Sprintf("a dependent of %s, %s", label(*c.Origin), why)
	case c.Count > 1:
		why = fmt.Sprintf("one of %d ids %s", c.Count, why)
	}
	return fmt.Sprintf("%s; %s lane, on %s", why, c.Lane, c.Instance)
}

// label quotes the name, because the name may contain terminal control characters.
func label(t state.Thing) string {
	noun := string(t.Kind)
	if known := index.Of(t.Kind); known != nil {
		noun = cmp.Or(known.Noun, noun)
	}
	if t.Name == "" {
		return fmt.Sprintf("%s %d", noun, t.ID)
	}
	return fmt.Sprintf("%s %d %q", noun, t.ID, t.Name)
}

func formatMillis(ms float64) string {
	switch {
	case ms < 1000:
		return fmt.Sprintf("%.1f ms", ms)
	case ms < 60_000:
		return fmt.Sprintf("%.2f s", ms/1000)
	}
	return (time.Duration(ms) * time.Millisecond).Round(time.Second).String()
}
