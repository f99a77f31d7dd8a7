package main

import (
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/goccy/go-json"
)

type series []float64

func (s series) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

// percentile uses the nearest-rank method. share is from 0 to 1.
func (s series) percentile(share float64) float64 {
	return slices.Sorted(slices.Values(s))[int(math.Ceil(share*float64(len(s))))-1]
}

func (s series) rates(amount int) (rates series) {
	for _, seconds := range s {
		rates = append(rates, float64(amount)/seconds)
	}
	return rates
}

// A goal is the limit that a result's median must meet. A result with no goal is printed, but cannot fail.
type goal struct {
	Compare string  `json:"compare"` // "ratio" or "difference" compares with the baseline; "value" ignores the baseline
	AtMost  bool    `json:"at_most"`
	Limit   float64 `json:"limit"`
}

func ratioAtLeast(limit float64) goal     { return goal{"ratio", false, limit} }
func ratioAtMost(limit float64) goal      { return goal{"ratio", true, limit} }
func differenceAtMost(limit float64) goal { return goal{"difference", true, limit} }
func valueAtMost(limit float64) goal      { return goal{"value", true, limit} }

func (g goal) String() string {
	if g.Compare == "" {
		return ""
	}
	if g.AtMost {
		return fmt.Sprintf("%s <= %g", g.Compare, g.Limit)
	}
	return fmt.Sprintf("%s >= %g", g.Compare, g.Limit)
}

type result struct {
	Measure  string  `json:"measure"`
	Unit     string  `json:"unit"`
	Ours     series  `json:"tidelta"`
	Baseline series  `json:"baseline,omitempty"`
	Goal     goal    `json:"goal"`
	Figure   float64 `json:"figure"`
	Reached  bool    `json:"reached"`
	Note     string  `json:"note,omitempty"`
}

func (r result) judged() result {
	r.Figure = r.Ours.median()
	switch r.Goal.Compare {
	case "ratio":
		r.Figure /= r.Baseline.median()
	case "difference":
		r.Figure -= r.Baseline.median()
	}
	r.Reached = r.Goal == goal{} || r.Figure == r.Goal.Limit || r.Goal.AtMost == (r.Figure < r.Goal.Limit)
	return r
}

type report struct {
	Machine string   `json:"machine"`
	Options options  `json:"options"`
	Results []result `json:"results"`
}

func (r *report) add(results ...result) {
	for _, measured := range results {
		judged := measured.judged()
		log.Printf("%s: %.1f against %.1f %s: %.2f. %s", judged.Measure, judged.Ours, judged.Baseline, judged.Unit, judged.Figure, judged.Note)
		r.Results = append(r.Results, judged)
	}
}

func (r *report) save(path string) error {
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o644)
}

func (r *report) print(out io.Writer) {
	fmt.Fprintf(out, "%s\n\n", r.Machine)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "MEASURE\tTIDELTA\tBASELINE\tUNIT\tFIGURE\tGOAL\tRESULT\tNOTE")
	for _, line := range r.Results {
		baseline, verdict := "", "missed"
		if len(line.Baseline) > 0 {
			baseline = fmt.Sprintf("%.1f", line.Baseline.median())
		}
		if line.Goal.Compare == "" {
			verdict = ""
		} else if line.Reached {
			verdict = "reached"
		}
		fmt.Fprintf(table, "%s\t%.1f\t%s\t%s\t%.2f\t%s\t%s\t%s\n",
			line.Measure, line.Ours.median(), baseline, line.Unit, line.Figure, line.Goal, verdict, line.Note)
	}
	_ = table.Flush() // a failed write loses nothing, since the results are also saved as JSON
}
