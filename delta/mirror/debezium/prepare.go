package debezium

import (
	_ "embed"
	"io"
	"strings"
	"text/template"
)

//go:embed prepare.sql
var prepareScripts string

// WriteSQL writes the statements that a DBA runs to prepare the source database.
func (s Setup) WriteSQL(out io.Writer) error {
	type table struct {
		Schema, Name, Full string
		Optional           bool
	}
	var tables []table
	for _, t := range s.followed() {
		full := s.qualify(t.Name)
		schema, name, _ := strings.Cut(full, ".")
		tables = append(tables, table{schema, name, full, t.Optional})
	}
	return template.Must(template.New("").Parse(prepareScripts)).ExecuteTemplate(out, s.Source, struct {
		Setup
		Followed          []table
		Signal, Heartbeat string
	}{s, tables, s.qualify(SignalTable), s.qualify(heartbeatTable)})
}
