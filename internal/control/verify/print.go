package verify

import (
	"fmt"
	"io"

	"github.com/goccy/go-json"
)

// Printer writes each finding as it arrives, to bound memory. Its JSON is one object: {"findings": [...], "ok": ...}.
type Printer struct {
	Out  io.Writer
	JSON bool

	listOpened bool
}

// Finding writes one finding.
func (p *Printer) Finding(f Finding) {
	if !p.JSON {
		p.print("%s\n", f)
		return
	}
	before := ",\n"
	if !p.listOpened {
		p.listOpened = true
		before = "{\"findings\":[\n"
	}
	text, _ := json.Marshal(f) // plain values always encode
	p.print("%s%s", before, text)
}

// End writes the summary. err is the error that ended the comparison, if any.
func (p *Printer) End(s Summary, err error) {
	if !p.JSON {
		p.print("Checked %d documents: %d wrong, %d repaired.\n", s.Checked, s.Wrong, s.Repaired)
		return
	}
	if !p.listOpened {
		p.print(`{"findings":[`)
	}
	p.print("],\"checked\":%d,\"wrong\":%d,\"repaired\":%d,\"ok\":%t}\n", s.Checked, s.Wrong, s.Repaired, err == nil && s.Wrong == s.Repaired)
}

func (p *Printer) print(format string, args ...any) {
	_, _ = fmt.Fprintf(p.Out, format, args...) // if the output fails, the exit code still gives the result
}
